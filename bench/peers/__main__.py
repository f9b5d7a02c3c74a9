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


def compare(name: str, folder: Path, frames: int | None, with_peer: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    scene = scenes.MAKERS[name](folder)
    scene["frames"] = frames or scene["frames"]
    group, peer, run_peer = (("particles", "LAMMPS", with_lammps.simulate) if "particles" in scene
                             else ("cloth", "Blender", with_blender.simulate))
    ours, theirs, file = folder / "throng", folder / peer.lower(), scenes.save(scene, folder / "scene.yaml")
    our_seconds = min(shots.simulate(file, ours) for _ in range(3))
    points = len(shots.read(shots.frame_files(ours)[0], f"{group}/position"))
    simd = json.loads((ours / "run.json").read_text())["simd"]
    print(f"\n{name}: {points:,} points, {scene['frames']} frames, {simd}, hash {shots.digest(ours, group)}")
    print(f"  {'Throng':8}{our_seconds:8.2f} s   {shots.quality(ours, group)}", flush=True)
    if with_peer:
        their_seconds = run_peer(scene, ours, theirs)
        print(f"  {peer:8}{their_seconds:8.2f} s   {shots.quality(theirs, group)}")
        print(f"  {'ratio':8}{their_seconds / our_seconds:8.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/peers/compare", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"of {', '.join(scenes.MAKERS)} (all)")
    parser.add_argument("--out", type=Path, default=Path("out/peers"), help="for scenes, logs and shots (out/peers)")
    parser.add_argument("--frames", type=int, help="cut each scene short, to try the benchmark itself")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    if unknown := set(options.scenes) - set(scenes.MAKERS):
        parser.error(f"no scene {unknown.pop()}; choose from {', '.join(scenes.MAKERS)}")
    for name in options.scenes or scenes.MAKERS:
        compare(name, options.out.resolve() / name, options.frames, not options.alone)


main()
