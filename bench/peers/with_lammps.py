"""Gives LAMMPS the beads and the jar that Throng had, and stores its last frame.

Its time is its step count, which the contacts' stiffness sets. So the Hertz contacts are about the softest that keep
the largest overlap under 5 %, and the step about the longest at which the pile still comes to rest.
"""
from pathlib import Path

import numpy as np
import scenes
import shots

STIFFNESS = 3.2e6  # Pa
DAMPING = 1e6  # 1/(m s)
STEPS_A_SECOND = 2800


def script(start: Path, end: Path, seconds: float) -> str:
    contact = f"{STIFFNESS} {0.15 * STIFFNESS} {DAMPING} 0 0.5 1"
    walls = "\n".join(f"fix wall_{axis} all wall/gran hertz/history {contact} {axis}plane $({axis}lo) $({axis}hi)"
                      for axis in "xyz")
    return f"""units si
boundary f f f
atom_style sphere
atom_modify sort 120 {1.2 * scenes.BEAD}
comm_modify vel yes
read_data "{start}"
pair_style gran/hertz/history {contact}
pair_coeff * *
neighbor {0.15 * scenes.BEAD} bin
neigh_modify delay 0 binsize {1.16 * scenes.BEAD}
fix weight all gravity 9.81 vector 0 -1 0
fix motion all nve/sphere
{walls}
timestep {1 / STEPS_A_SECOND}
run {round(seconds * STEPS_A_SECOND)}
write_dump all custom "{end}" x y z vx vy vz modify sort id header no
"""


def write_start(path: Path, points: np.ndarray) -> None:
    width, height, depth = scenes.JAR
    heading = (f"beads\n\n{len(points)} atoms\n1 atom types\n{-width / 2} {width / 2} xlo xhi\n0 {height} ylo yhi\n"
               f"{-depth / 2} {depth / 2} zlo zhi\n\nAtoms # sphere\n")
    rows = np.column_stack([1 + np.arange(len(points)), points])
    np.savetxt(path, rows, fmt=f"%d 1 {scenes.BEAD} 2500 %.6f %.6f %.6f", header=heading, comments="")


def simulate(scene: scenes.Scene, ours: Path, theirs: Path) -> float:
    """The seconds are those of the whole process, which writes one frame."""
    start, end, commands = (theirs.with_suffix(suffix) for suffix in (".data", ".dump", ".in"))
    write_start(start, shots.read(shots.frame_files(ours)[0], "particles/position"))
    commands.write_text(script(start, end, scene["frames"] / scenes.FPS))
    seconds = shots.processor_seconds(["lmp", "-in", commands, "-log", "none"], theirs.with_suffix(".log"))
    state = np.loadtxt(end)[None]
    shots.store_like(ours, theirs, "particles", state[..., :3], state[..., 3:])
    return seconds
