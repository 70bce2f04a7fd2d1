"""Times a long shuffled run and watches its memory, and then times Blender's engines on our export of its scene.

Run it on Linux with the module and bpy installed: python tests/benchmarks/shuffle_cost.py [PICTURES]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
SCENE = HERE / "shuffled.json"
WIDTH, HEIGHT = 640, 360
BLENDER_FRAMES = 6
COMMAND = [sys.executable, "-m", "shapewright"]


def time_ours(folder: Path, count: int) -> None:
    flags = ["--shuffle", str(count), "--size", f"{WIDTH}x{HEIGHT}", "--labels", "-o", f"{folder}/a.png"]
    begun, megabytes = time.perf_counter(), [0] * 10
    with subprocess.Popen([*COMMAND, "render", SCENE, *flags]) as process:
        while process.poll() is None:
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            tenth = min(10 * len(list(folder.glob("a_*.png"))) // count, 9)
            megabytes[tenth] = max(megabytes[tenth], pages * os.sysconf("SC_PAGE_SIZE") >> 20)
            time.sleep(1)
    print(f"Shapewright: {(time.perf_counter() - begun) / count:.2f} s a picture, loading and annotations included")
    print(f"The most megabytes in each tenth of the run: {megabytes}", flush=True)


def time_blender(engine: str, export: Path) -> None:
    sys.path.append(str(HERE.parent / "readers"))
    import bpy
    from in_blender import open_scene

    begun = time.perf_counter()
    open_scene(export)
    imported, scene, seconds = time.perf_counter() - begun, bpy.context.scene, []
    scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = engine, WIDTH, HEIGHT
    scene.render.use_persistent_data, scene.render.filepath = True, str(export.with_name(f"{engine}.png"))
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 4, False, 4
    scene.display.render_aa, scene.display.shading.color_type = "FXAA", "TEXTURE"
    for frame in range(BLENDER_FRAMES):
        begun = time.perf_counter()
        scene.frame_set(frame)
        bpy.ops.render.render(write_still=True)
        seconds.append(time.perf_counter() - begun)
    print(f"{engine}: {statistics.median(seconds[1:]):.2f} s a picture, after {imported:.1f} s to import", flush=True)


def main() -> None:
    if len(sys.argv) == 3:
        time_blender(sys.argv[1], Path(sys.argv[2]))
        # Blender as a module can hang while it shuts down.
        os._exit(0)
    with tempfile.TemporaryDirectory() as folder:
        time_ours(Path(folder), int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
        subprocess.run([*COMMAND, "bake", SCENE, "--duration", "0.2", "-o", f"{folder}/a.usdz"], check=True)
        for engine in ["BLENDER_WORKBENCH", "BLENDER_EEVEE", "CYCLES"]:
            subprocess.run([sys.executable, __file__, engine, f"{folder}/a.usdz"], check=False)


if __name__ == "__main__":
    main()
