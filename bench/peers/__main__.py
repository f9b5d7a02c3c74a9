"""Times Throng beside Blender and LAMMPS, one thread each, on scenes that it generates.

Throng's time is the processor time of the whole process with default settings, files included: the least of three
runs. Quality is that of the worst frame for cloth and of the last for beads. The hash is of Throng's frames, so that a
change meant only for speed cannot hide a change in the result.
"""
import argparse
import json
from pathlib import Path

import scenes
import shots
import with_blender
import with_lammps


def compare(name: str, folder: Path, frames: int | None, with_peer: bool, other_build: str | None) -> None:
    scene = scenes.make(name, folder, frames)
    group, peer, run_peer = (("particles", "LAMMPS", with_lammps.simulate) if "particles" in scene
                             else ("cloth", "Blender", with_blender.simulate))
    ours, theirs, file = folder / "throng", folder / peer.lower(), scenes.save(scene, folder / "scene.yaml")
    builds = {ours: shots.THRONG} | ({folder / "other": other_build} if other_build else {})
    turns = [[shots.simulate(file, shot, program) for shot, program in builds.items()] for _ in range(3)]
    our_seconds, *other_seconds = (min(turn[k] for turn in turns) for k in range(len(builds)))
    points = len(shots.read(shots.frame_files(ours)[0], f"{group}/position"))
    simd = json.loads((ours / "run.json").read_text())["simd"]
    print(f"\n{name}: {points:,} points, {scene['frames']} frames, {simd}, hash {shots.digest(ours, group)}")
    print(f"  {'Throng':8}{our_seconds:8.2f} s   {shots.quality(ours, group)}", flush=True)
    for seconds in other_seconds:
        print(f"  {'other':8}{seconds:8.2f} s   {shots.quality(folder / 'other', group)}")
        print(f"  {'ratio':8}{seconds / our_seconds:8.2f}", flush=True)
    if with_peer:
        their_seconds = run_peer(scene, ours, theirs)
        print(f"  {peer:8}{their_seconds:8.2f} s   {shots.quality(theirs, group)}")
        print(f"  {'ratio':8}{their_seconds / our_seconds:8.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/peers/compare", description=__doc__)
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--beside", metavar="PROGRAM", help="also time another build of Throng, turn by turn")
    options = scenes.parse_choice(parser, Path("out/peers"))
    for name in options.scenes:
        compare(name, options.out / name, options.frames, not options.alone, options.beside)


main()
