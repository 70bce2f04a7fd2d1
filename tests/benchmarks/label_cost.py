"""Times pictures with labels and without, turn about: in memory, and written to files by the command.

Run it with the module installed: python tests/benchmarks/label_cost.py
"""

import functools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import shapewright as sw

ROUNDS = 9
FPS = 30


def seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def in_memory(scene: sw.Scene) -> tuple[float, float]:
    scene.render(labels=True)
    rounds = [
        [seconds(functools.partial(scene.render, frame / FPS, labels=labels)) for labels in (False, True)]
        for frame in range(1, ROUNDS + 1)
    ]
    plain, labeled = map(statistics.median, zip(*rounds, strict=True))
    return plain, labeled


def to_files(arguments: list[str], frames: int) -> tuple[float, float]:
    """A run of 16 frames is taken off, since it has the same loading and the same contact sheet."""

    def run(count: int, flags: list[str]) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "shapewright", "render", *arguments, *flags, "-o", f"{folder}/a.png"]
            return seconds(lambda: subprocess.run([*command, "--duration", str(count / FPS)], check=True))

    plain, labeled = ((run(16 + frames, flags) - run(16, flags)) / frames for flags in ([], ["--labels"]))
    return plain, labeled


def main() -> None:
    scenes = [
        ("One human", lambda: sw.Model.open("builtin:human").scene(clip="walk"), "builtin:human --clip walk", 112),
        ("100 figures", lambda: sw.Model.open("builtin:figure").scene(crowd=100), "--crowd 100", 32),
        ("The plaza", lambda: sw.Scene.open("builtin:plaza"), "builtin:plaza", 16),
        ("The square", lambda: sw.Scene.open("builtin:square"), "builtin:square", 16),
    ]
    for name, scene, arguments, frames in scenes:
        pairs = [in_memory(scene())] + ([] if "--memory" in sys.argv else [to_files(arguments.split(), frames)])
        cells = [f"{1000 * plain:.0f} ms | {labeled / plain:.2f}" for plain, labeled in pairs]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
