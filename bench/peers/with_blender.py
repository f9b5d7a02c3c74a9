"""Gives Blender the cloth, the pins and the body that Throng had, and stores what comes back."""
from pathlib import Path
from typing import Any

import numpy as np
import scenes
import shots

DEFAULT_THICKNESS = 0.15 * 0.0254


def with_preroll(scene: scenes.Scene, bind: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Eases from the bind pose into the first frame, while gathering the agent's speed."""
    share = np.linspace(0, 1, round(scene["preroll"] * scenes.FPS), endpoint=False)[:, None, None]
    behind = scene["crowds"][0]["speed"] * scene["preroll"] * (1 - share ** 2) / 2
    eased = bind + (3 - 2 * share) * share ** 2 * (frames[0] - bind)
    return np.concatenate([eased - behind * [0, 0, 1], frames])


def character_job(scene: scenes.Scene, ours: Path, rest: np.ndarray) -> dict[str, Any]:
    standing = {key: value for key, value in scene["crowds"][0].items() if key not in ("clip", "speed")}
    still = ours.with_name("bind")
    shots.simulate(scenes.save(scene | {"frames": 1, "preroll": 0, "crowds": [standing]}, still.with_suffix(".yaml")),
                   still)
    counts = shots.read(ours / "scene.h5", "garments/count")
    owner, pinned = np.repeat(np.arange(len(counts)), counts), np.zeros(len(rest), bool)
    for index, garment in enumerate(scene["characters"][0]["wears"]):
        for low, high in (pin["box"] for pin in garment.get("pins", [])):
            pinned |= (owner == index) & (rest >= low).all(axis=1) & (rest <= high).all(axis=1)
    targets = with_preroll(scene, rest, shots.read_frames(ours, "cloth/position"))
    skin = with_preroll(scene, shots.read_frames(still, "bodies/position")[0],
                        shots.read_frames(ours, "bodies/position"))
    return {"start": targets[0], "pinned": np.flatnonzero(pinned), "targets": targets, "steps": len(skin) - 1,
            "skin": skin, "skin_triangles": shots.read(ours / "scene.h5", "bodies/triangles")}


def simulate(scene: scenes.Scene, ours: Path, theirs: Path) -> float:
    """The seconds are those of stepping alone, without start-up or files."""
    rest = shots.read(ours / "scene.h5", "cloth/rest")
    colliders = scene.get("colliders", [])
    job = {"start": rest, "triangles": shots.read(ours / "scene.h5", "cloth/triangles"), "steps": scene["frames"],
           "fps": scenes.FPS, "thickness": scene["self_collision"].get("thickness", DEFAULT_THICKNESS),
           "floor": scenes.FLOOR in colliders,
           "balls": [[*each["position"], each["sphere"]["radius"]] for each in colliders if "sphere" in each]}
    if "characters" in scene:
        job |= character_job(scene, ours, rest)
    work = theirs.with_suffix(".npz")
    np.savez(work, **job)
    command = ["blender", "--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1",
               "--python", Path(__file__).with_name("inside_blender.py"), "--", work]
    shots.processor_seconds(command, theirs.with_suffix(".log"))
    with np.load(work) as result:
        positions, kept = result["positions"], scene["frames"] + 1
        velocities = np.gradient(positions, 1 / scenes.FPS, axis=0)
        shots.store_like(ours, theirs, "cloth", positions[-kept:], velocities[-kept:])
        return float(result["seconds"])
