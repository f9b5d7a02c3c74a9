"""The scenes that measure scaling: on a real cluster by jobs/sweep, and on a modelled one by bench/scaling.

Each grows with a count of tiles, and a rank is given one tile unless more are asked for.
"""
import itertools
import json
import math
import random
import subprocess
import sys
from pathlib import Path
from typing import Callable, NamedTuple

WALKERS_A_TILE, PARTIES_A_TILE, PAIRS_A_TILE = 8, 10, 50
SHEET_SIDE, SHEET_SPACING = 64, 0.02
PILE_SIDE, PILE_DEPTH, BEAD = 32, 8, 0.01
# Metres between agents side by side: at first, when their skirts are just apart, and once they have closed up.
APART, BRUSHING, CLOSING_SECONDS = 0.6, 0.48, 0.125
FAR_SECONDS = 1000


def rectangle(count: int) -> tuple[int, int]:
    """The squarest one of this area."""
    across = max(side for side in range(1, math.isqrt(count) + 1) if count % side == 0)
    return across, count // across


def dressed_mannequin(folder: Path) -> dict:
    subprocess.run([sys.executable, Path(__file__).resolve().parent / "mannequin", folder, "--edge=0.06",
                    "--skin-edge=0.04"], check=True)
    wears = [{"name": "skirt", "mesh": "skirt.obj", "pins": [{"box": [[-1, 1.05, -1], [1, 2, 1]]}]},
             {"name": "shirt", "mesh": "shirt.obj"}]
    return {"characters": [{"name": "mannequin", "body": "mannequin.glb", "wears": wears}], "preroll": 0.08}


def playing(name: str, clip: str) -> dict:
    return {"name": name, "character": "mannequin", "clip": clip, "phase": {"between": [0, 1]}}


def crowd(folder: Path, tiles: int) -> dict:
    """Dressed walkers, out of step and out of each other's reach."""
    grid = {"count": rectangle(WALKERS_A_TILE * tiles), "spacing": [2, 2.5]}
    return dressed_mannequin(folder) | {"crowds": [playing("walkers", "walk") | {"speed": 1.1, "grid": grid}]}


def closing_up(middle: float, place: float, start: float, speed: float) -> dict:
    """An agent so many places to the side of its party's middle."""
    return {"keys": [{"time": time, "position": [round(middle + place * gap, 4), 0, round(start + speed * time, 4)]}
                     for time, gap in [(0, APART), (CLOSING_SECONDS, BRUSHING), (FAR_SECONDS, BRUSHING)]]}


def street(folder: Path, tiles: int) -> dict:
    """Parties of one to five walk abreast, each skirt brushing the next, and joggers brush past two parties in five."""
    draw = random.Random(1)
    walkers: list[dict] = []
    joggers: list[dict] = []
    across, deep = rectangle(PARTIES_A_TILE * tiles)
    parties = [(1 + party % 5, party // 5 % 5 in (party % 5, (party + 2) % 5)) for party in range(across * deep)]
    draw.shuffle(parties)
    for party, (size, overtaken) in enumerate(parties):
        x, z = 5.0 * (party % across), 3.0 * (party // across)
        walkers += [closing_up(x, place - (size - 1) / 2, z + draw.uniform(-0.1, 0.1), 1.1) for place in range(size)]
        if overtaken:
            joggers.append(closing_up(x, (size + 1) / 2, z + draw.uniform(-0.9, 0.3), 2.6))
    crowds = [playing(name, clip) | {"wears": ["skirt"], "agents": agents}
              for name, clip, agents in [("walkers", "walk", walkers), ("joggers", "jog", joggers)] if agents]
    return dressed_mannequin(folder) | {"output": {"format": "compact"}, "crowds": crowds}


def multitude(folder: Path, tiles: int) -> dict:
    """As many agents as can be had: bodies of one triangle in a ribbon of one quad, in pairs from two crowds."""
    (folder / "body.obj").write_text("v -0.2 0 0\nv 0.2 0 0\nv 0 1.7 0\nf 1 2 3\n")
    (folder / "ribbon.obj").write_text("v 0 1 0.02\nv 0.05 1 0.02\nv 0.05 1.05 0.02\nv 0 1.05 0.02\nf 1 2 3 4\n")
    ribbon = {"name": "ribbon", "mesh": "ribbon.obj", "pins": [{"vertices": [2, 3]}]}
    grid = {"count": rectangle(PAIRS_A_TILE * tiles), "spacing": [1.5, 1.5]}
    return {"characters": [{"name": "peg", "body": "body.obj", "wears": [ribbon]}], "output": {"format": "compact"},
            "crowds": [{"name": name, "character": "peg", "speed": 1, "grid": grid, "position": [x, 0, 0]}
                       for name, x in [("left", 0), ("right", 0.06)]]}


def sheet(folder: Path, tiles: int) -> dict:
    """One sheet, sliding over a floor."""
    across, deep = (SHEET_SIDE * side for side in rectangle(tiles))
    with (folder / "sheet.obj").open("w") as file:
        file.writelines(f"v {column * SHEET_SPACING:.2f} 0 {row * SHEET_SPACING:.2f}\n"
                        for row in range(deep) for column in range(across))
        file.writelines(f"f {v} {v + across} {v + across + 1} {v + 1}\n"
                        for v in range(1, across * (deep - 1)) if v % across)
    return {"colliders": [{"name": "floor", "plane": {}, "friction": 0.05}],
            "garments": [{"name": "sheet", "mesh": "sheet.obj", "position": [0, 0.004, 0], "velocity": [1, 0, 0]}]}


def pile(folder: Path, tiles: int) -> dict:
    """One bed of packed beads, loosely stacked in a tray and settling."""
    across, deep = (PILE_SIDE * side for side in rectangle(tiles))
    spacing, draw = 1.05 * BEAD, random.Random(1).random
    with (folder / "beads.csv").open("w") as file:
        file.write("x,y,z\n")
        for cell in itertools.product(range(across), range(PILE_DEPTH), range(deep)):
            file.write("%.5f,%.5f,%.5f\n" % tuple([(index + 0.48 + 0.04 * draw()) * spacing for index in cell]))
    return {"colliders": [{"name": "tray", "box": {"size": [across * spacing, 1, deep * spacing]}, "faces": "inner",
                           "position": [across * spacing / 2, 0.5, deep * spacing / 2]}],
            "particles": [{"name": "beads", "size": BEAD, "packing": {"enabled": True},
                           "emitters": [{"points": "beads.csv"}]}]}


class Scene(NamedTuple):
    make: Callable[[Path, int], dict]
    warm_up: int  # frames that are not timed
    times_output: bool  # whether the writing of its frames counts


SCENES = {"street": Scene(street, 2, True), "crowd": Scene(crowd, 1, False), "sheet": Scene(sheet, 1, False),
          "pile": Scene(pile, 2, False), "multitude": Scene(multitude, 1, True)}
STANDARD = ["street", "crowd", "sheet", "pile"]


def write_scene(name: str, folder: Path, tiles: int, timed_frames: int) -> Path:
    """With its input files."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(SCENES[name].make(folder, tiles) | {"frames": SCENES[name].warm_up + timed_frames}))
    return path
