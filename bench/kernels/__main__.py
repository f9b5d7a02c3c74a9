"""Sets the time of each hot function beside the least that this machine could take for the same work.

The scenes are those of bench/peers. perf samples the time. Cachegrind counts the instructions, loads and cache misses,
which takes a few minutes a scene; it cannot run AVX-512, so both use AVX2. The arithmetic bound is the instructions at
the core's measured peak rate for vector arithmetic. The memory bound is the slowest of the loads, the lines fetched
from the outer caches and those fetched from memory, each at its measured peak. Both bound the code as it is written:
they say how much tuning could gain, not what a better method could. A core runs integer instructions beside
vector ones, so a well-mixed loop can come in a little under the arithmetic bound.
"""
import argparse
import json
import os
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import scenes
import shots

CACHE_LINE = 64
LEAST_SHARE = 0.02


def sampled_seconds(run: list, folder: Path) -> dict[str, float]:
    """By function, hottest first."""
    samples = folder / "perf.data"
    shots.processor_seconds(["perf", "record", "-e", "cpu-clock", "-o", samples, *run], folder / "perf.log")
    report = subprocess.run(["perf", "report", "-i", samples, "--stdio", "--sort", "sym", "-F", "period,sym"],
                            capture_output=True, text=True, check=True).stdout
    seconds: dict[str, float] = defaultdict(float)
    for words in map(str.split, report.splitlines()):
        if words and words[0].isdigit():
            seconds[words[2]] += int(words[0]) / 1e9
    return dict(sorted(seconds.items(), key=lambda item: -item[1]))


def counted_events(run: list, folder: Path) -> dict[str, Counter]:
    """By function, under Cachegrind's names."""
    counts = folder / "cachegrind.out"
    shots.processor_seconds(["valgrind", "--tool=cachegrind", "--cache-sim=yes", f"--cachegrind-out-file={counts}",
                             *run], folder / "cachegrind.log")
    events: dict[str, Counter] = defaultdict(Counter)
    for line in counts.read_text().splitlines():
        if line.startswith("events:"):
            names = line.split()[1:]
        elif line.startswith("fn="):
            function = events[line[3:]]
        elif line[:1].isdigit():
            function.update(dict(zip(names, map(int, line.split()[1:]))))
    return events


def bounds_of(events: Counter, machine: dict) -> tuple[float, float]:
    memory = max(events["Dr"] / machine["loads"],
                 CACHE_LINE * (events["D1mr"] + events["D1mw"]) / machine["cache_bytes"],
                 CACHE_LINE * (events["DLmr"] + events["DLmw"]) / machine["memory_bytes"])
    return events["Ir"] / machine["arithmetic"], memory


def measure(name: str, folder: Path, frames: int | None, machine: dict) -> None:
    scene = scenes.make(name, folder, frames)
    run = [shots.THRONG, "run", scenes.save(scene, folder / "scene.yaml"), "-o", folder / "shot", "--force"]
    seconds, events = sampled_seconds(run, folder), counted_events(run, folder)
    group = "particles" if "particles" in scene else "cloth"
    points = len(shots.read(shots.frame_files(folder / "shot")[0], f"{group}/position"))
    scale = 1e9 / (points * (scene["frames"] + scene.get("preroll", 0) * scenes.FPS))
    total = sum(seconds.values())
    print(f"\n{name}: {points:,} points, {total * scale:,.0f} ns for a point and a frame\n"
          f"  {'function':36}{'share':>7}{'ns':>9}{'arithmetic':>12}{'memory':>9}{'over bound':>12}")
    for function, spent in seconds.items():
        if spent >= LEAST_SHARE * total and function in events:
            arithmetic, memory = bounds_of(events[function], machine)
            print(f"  {function:36}{spent / total:7.0%}{spent * scale:9.1f}{arithmetic * scale:12.1f}"
                  f"{memory * scale:9.1f}{spent / max(arithmetic, memory):12.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/kernels/measure", description=__doc__)
    options = scenes.parse_choice(parser, Path("out/kernels"))
    os.environ.setdefault("THRONG_SIMD", "avx2")
    machine = json.loads(subprocess.check_output([os.environ["BOUNDS"]]))
    print(f"One core, {machine['simd']}: {machine['arithmetic'] / 1e9:.1f} G vector operations/s, "
          f"{machine['loads'] / 1e9:.1f} G loads/s, {machine['cache_bytes'] / 1e9:.0f} GB/s from the second cache, "
          f"{machine['memory_bytes'] / 1e9:.0f} GB/s from memory", flush=True)
    for name in options.scenes:
        measure(name, options.out / name, options.frames, machine)


main()
