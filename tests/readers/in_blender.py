"""Imports a scene into Blender, and saves its people's vertices at some frames, or renders its camera's view.

Blender brings its own build of USD, so this runs in a process of its own.
"""

import argparse
import os
from pathlib import Path

import bpy
import numpy as np


def open_scene(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    # A USD file's sky needs a world to go into, which a new Blender file has.
    bpy.context.scene.world = bpy.data.worlds.new("World")
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    else:
        bpy.ops.wm.usd_import(filepath=str(path))


def skinned_vertices() -> np.ndarray:
    """Returns them with Y up, and leaves out people who have no size."""
    graph, points = bpy.context.evaluated_depsgraph_get(), []
    for each in bpy.context.scene.objects:
        if any(modifier.type == "ARMATURE" for modifier in each.modifiers):
            evaluated = each.evaluated_get(graph)
            local = np.empty(3 * len(evaluated.data.vertices), np.float32)
            evaluated.data.vertices.foreach_get("co", local)
            matrix = np.array(evaluated.matrix_world)
            if np.abs(matrix[:3, :3]).max() > 1e-3:
                points.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(points)[:, [0, 2, 1]] * [1, 1, -1]


def render(path: Path, width: int) -> None:
    scene = bpy.context.scene
    scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 12, 3
    scene.cycles.transparent_max_bounces = 32
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("output", type=Path, help="a .npz file of vertices, or a .png picture of the last frame")
    parser.add_argument("frames", type=int, nargs="+")
    parser.add_argument("--width", type=int, default=960)
    arguments = parser.parse_args()
    open_scene(arguments.scene)
    vertices = []
    for frame in arguments.frames:
        bpy.context.scene.frame_set(frame)
        vertices.append(skinned_vertices())
    if arguments.output.suffix == ".png":
        render(arguments.output, arguments.width)
    else:
        np.savez(arguments.output, *vertices)


if __name__ == "__main__":
    main()
    # Blender as a module can hang while it shuts down.
    os._exit(0)
