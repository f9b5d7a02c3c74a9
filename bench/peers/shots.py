"""Running programs for their processor time, and judging shots. A peer's result is stored as a shot and goes through
the same `throng check` as Throng's own."""
import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np

THRONG = os.environ.get("THRONG", "throng")


def processor_seconds(command: list, log: Path) -> float:
    """Of the whole process, on one thread."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    before = spent()
    with log.open("w") as sink:
        if subprocess.run(command, stdout=sink, stderr=sink, env=os.environ | {"OMP_NUM_THREADS": "1"}).returncode:
            sys.exit(f"{command[0]} failed; see {log}")
    return spent() - before


def simulate(scene: Path, shot: Path, program: str = THRONG) -> float:
    return processor_seconds([program, "run", scene, "-o", shot, "--force"], shot.with_suffix(".log"))


def frame_files(shot: Path) -> list[Path]:
    return sorted(shot.glob("frame_??????.h5"))


def read(path: Path, name: str) -> np.ndarray:
    with h5py.File(path) as file:
        return file[name][:]


def read_frames(shot: Path, name: str) -> np.ndarray:
    return np.array([read(path, name) for path in frame_files(shot)])


def digest(shot: Path, group: str) -> str:
    data = [read_frames(shot, f"{group}/{name}").tobytes() for name in ("position", "velocity")]
    return hashlib.sha256(b"".join(data)).hexdigest()[:12]


def store_like(ours: Path, theirs: Path, group: str, positions: np.ndarray, velocities: np.ndarray) -> None:
    """Copies our last frames, as many as there are positions, with the peer's points in place of ours."""
    shutil.rmtree(theirs, ignore_errors=True)
    theirs.mkdir()
    shutil.copy(ours / "scene.h5", theirs)
    for path, position, velocity in zip(frame_files(ours)[-len(positions):], positions, velocities):
        with h5py.File(shutil.copy(path, theirs), "r+") as file:
            for name, rows in (("position", position), ("velocity", velocity)):
                file[f"{group}/{name}"][...] = rows
                del file[f"{group}/{name}"].attrs["crc32"]


def quality(shot: Path, group: str) -> str:
    frames = json.loads(subprocess.check_output([THRONG, "check", shot, "--json"]))["frames"]
    if group == "particles":
        last = frame_files(shot)[-1]
        speed = np.sqrt(np.square(read(last, "particles/velocity")).sum(axis=1).mean())
        height = 2 * read(last, "particles/position")[:, 1].mean()
        return f"largest overlap {frames[-1]['overlap']:.1%}, {height:.3f} m deep, {1000 * speed:.1f} mm/s at the end"

    def worst(measure: str) -> float:
        return max(frame[measure] or 0 for frame in frames)
    depth = max(worst("body_depth"), worst("collider_depth"))
    return f"{worst('crossings')} crossings, stretch {worst('stretch'):.1%}, {1000 * depth:.1f} mm into solids"
