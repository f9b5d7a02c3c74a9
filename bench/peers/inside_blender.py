"""Steps the job that with_blender.py saved, and replaces it by the result.

Blender is set up as its own users would for a quick result: the Cotton preset, the default 5 steps a frame and 2
collision passes, and coarse colliders. The garments are one object, since separate cloths push only one way.
"""
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

WORK = Path(sys.argv[-1]).resolve()


def mesh_object(name: str, points: np.ndarray, faces: np.ndarray) -> Any:
    made = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    made.data.from_pydata(points.tolist(), [], faces.tolist())
    bpy.context.collection.objects.link(made)
    return made


def play_poses(target: Any, poses: np.ndarray) -> None:
    """Through an MDD file, which costs Blender less than shape keys."""
    path = WORK.with_name(f"{target.name}.mdd")
    parts = np.array(poses.shape[:2], ">i4"), np.arange(len(poses), dtype=">f4"), poses.astype(">f4")
    path.write_bytes(b"".join(part.tobytes() for part in parts))
    player = target.modifiers.new("poses", "MESH_CACHE")
    player.cache_format, player.filepath, player.frame_start = "MDD", str(path), 1


def make_obstacle(target: Any, offset: float) -> None:
    target.modifiers.new("obstacle", "COLLISION")
    target.collision.thickness_outer = offset


def add_obstacles(job: dict[str, Any]) -> None:
    if job["floor"]:
        bpy.ops.mesh.primitive_plane_add(size=20, rotation=(-np.pi / 2, 0, 0))
        make_obstacle(bpy.context.object, 0.001)
    for *centre, radius in job["balls"]:
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=radius, location=centre)
        make_obstacle(bpy.context.object, 0.001)
    if "skin" in job:
        body = mesh_object("skin", job["skin"][0], job["skin_triangles"])
        play_poses(body, job["skin"])
        make_obstacle(body, 0.003)


def add_cloth(job: dict[str, Any]) -> Any:
    cloth = mesh_object("cloth", job["start"], job["triangles"])
    if "pinned" in job:
        play_poses(cloth, job["targets"])
    solver = cloth.modifiers.new("solver", "CLOTH")  # a new one has Cotton's values
    solver.point_cache.frame_end = bpy.context.scene.frame_end
    solver.collision_settings.use_self_collision = True
    solver.collision_settings.distance_min = solver.collision_settings.self_distance_min = float(job["thickness"])
    if "pinned" in job:
        cloth.vertex_groups.new(name="pinned").add(job["pinned"].tolist(), 1, "REPLACE")
        solver.settings.vertex_group_mass = "pinned"
    return cloth


def main() -> None:
    job = dict(np.load(WORK))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end, scene.gravity = int(job["fps"]), int(job["steps"]) + 1, (0, -9.81, 0)
    add_obstacles(job)
    cloth = add_cloth(job)
    positions, seconds = np.empty((scene.frame_end, *job["start"].shape), np.float32), 0.0
    for frame, points in enumerate(positions, start=1):
        before = time.process_time()
        scene.frame_set(frame)
        seconds += time.process_time() - before
        cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices.foreach_get("co", points.reshape(-1))
    np.savez(WORK, positions=positions, seconds=seconds)


main()
