"""The benchmark's scenes. Each is generated into a folder and described once, for Throng and for the peer alike."""
import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

import numpy as np

Scene = dict[str, Any]

FPS = 24
BEAD = 0.01  # diameter
JAR = (0.25, 0.6, 0.25)
FLOOR = {"name": "floor", "plane": {}, "friction": 0.5}


def write_grid(path: Path, points: np.ndarray) -> str:
    """A mesh of quads through points given by row and column."""
    index = 1 + np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    with path.open("w") as file:
        np.savetxt(file, points.reshape(-1, 3), fmt="v %.6f %.6f %.6f")
        np.savetxt(file, quads.reshape(-1, 4), fmt="f %d %d %d %d")
    return path.name


def drape(folder: Path) -> Scene:
    """Three sheets of 3,600 vertices fall on a ball."""
    x, z = np.meshgrid(np.linspace(-0.6, 0.6, 60), np.linspace(-0.6, 0.6, 60), indexing="ij")
    sheet = write_grid(folder / "sheet.obj", np.stack([x, 0 * x, z], axis=-1))
    ball = {"name": "ball", "sphere": {"radius": 0.24}, "position": [0, 0.5, 0], "friction": 0.8}
    sheets = [{"name": f"sheet{i}", "mesh": sheet, "position": [0, 0.8 + 0.04 * i, 0], "rotation": [0, 25 * i, 0]}
              for i in range(3)]
    return {"frames": 48, "colliders": [FLOOR, ball], "garments": sheets, "self_collision": {"friction": 0.3}}


def pile(folder: Path) -> Scene:
    """A ribbon of 5,000 vertices, hanging in a slight wave, falls on its end and folds."""
    y, x = np.meshgrid(np.linspace(0.05, 3.05, 200), np.linspace(-0.18, 0.18, 25), indexing="ij")
    ribbon = write_grid(folder / "ribbon.obj", np.stack([x, y, 0.015 * np.sin(9 * y)], axis=-1))
    return {"frames": 72, "colliders": [FLOOR], "garments": [{"name": "ribbon", "mesh": ribbon}],
            "self_collision": {"friction": 0.3}}


def rest(folder: Path) -> Scene:
    """A sheet that lies on the floor."""
    x, z = 0.02 * np.mgrid[0:100, 0:100]
    sheet = {"name": "sheet", "mesh": write_grid(folder / "sheet.obj", np.stack([x, 0 * x + 0.004, z], axis=-1))}
    return {"frames": 72, "colliders": [FLOOR], "garments": [sheet], "self_collision": {"friction": 0.3}}


def mannequin_of(folder: Path, edge: float) -> Scene:
    """With `edge` metres between the vertices of its clothes."""
    generator = Path(__file__).resolve().parents[2] / "jobs/mannequin"
    subprocess.run([sys.executable, generator, folder, "--edge", str(edge)], check=True)

    def above(height: float, half_width: float = 1) -> list[Scene]:
        return [{"box": [[-half_width, height, -1], [half_width, 2, 1]]}]
    wears = [{"name": "skirt", "mesh": "skirt.obj", "pins": above(1.05)}, {"name": "shirt", "mesh": "shirt.obj"},
             {"name": "cape", "mesh": "cape.obj", "pins": above(1.47, 0.08)}]
    walker = {"name": "walk", "character": "mannequin", "clip": "walk", "speed": 1.1,
              "agents": [{"position": [0, 0, 0]}]}
    return {"frames": 36, "preroll": 0.5, "output": {"bodies": True}, "crowds": [walker],
            "characters": [{"name": "mannequin", "body": "mannequin.glb", "wears": wears}],
            "self_collision": {"thickness": 0.002, "friction": 0.3, "layer_ordering": True}}


def mannequin(folder: Path) -> Scene:
    """The mannequin walks in a skirt, a shirt and a cape."""
    return mannequin_of(folder, 0.02)


def beads(folder: Path) -> Scene:
    """20,000 beads drop from a shaken lattice and settle in a jar."""
    lattice = np.mgrid[0:20, 0:50, 0:20].reshape(3, -1).T - [9.5, -0.7, 9.5]
    shaken = (lattice * 1.18 + np.random.default_rng(0).uniform(-0.08, 0.08, lattice.shape)) * BEAD
    np.savetxt(folder / "beads.csv", shaken, fmt="%.6f", delimiter=",", header="x,y,z", comments="")
    jar = {"name": "jar", "box": {"size": JAR}, "position": [0, JAR[1] / 2, 0], "faces": "inner", "friction": 0.5}
    system = {"name": "beads", "size": BEAD, "emitters": [{"points": "beads.csv"}], "packing": {"enabled": True}}
    return {"frames": 24, "colliders": [jar], "particles": [system]}


MAKERS: dict[str, Callable[[Path], Scene]] = {each.__name__: each for each in (drape, pile, rest, mannequin, beads)}


def parse_choice(parser: argparse.ArgumentParser, out: Path) -> argparse.Namespace:
    """Adds the options that say which scenes to run and where, and reads the command line."""
    parser.add_argument("scenes", nargs="*", metavar="SCENE", default=list(MAKERS), help=f"of {', '.join(MAKERS)}")
    parser.add_argument("--out", type=Path, default=out, help=f"for scenes, logs and shots ({out})")
    parser.add_argument("--frames", type=int, help="cut each scene short, to try the benchmark itself")
    options = parser.parse_args()
    if unknown := set(options.scenes) - set(MAKERS):
        parser.error(f"no scene {unknown.pop()}; choose from {', '.join(MAKERS)}")
    return options


def make(name: str, folder: Path, frames: int | None) -> Scene:
    folder.mkdir(parents=True, exist_ok=True)
    scene = MAKERS[name](folder)
    return scene | {"frames": frames or scene["frames"]}


def save(scene: Scene, path: Path) -> Path:
    path.write_text(json.dumps(scene, indent=1))  # JSON is YAML
    return path
