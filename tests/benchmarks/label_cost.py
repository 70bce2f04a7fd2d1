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
from pathlib import Path

import shapewright as sw

ROUNDS = 9
FILE_ROUNDS = 3
WARMUP_FRAMES = 2
FPS = 30


def seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def in_memory(scene: sw.Scene) -> list[list[float]]:
    scene.render(labels=True)
    return [
        [seconds(functools.partial(scene.render, frame / FPS, labels=labels)) for labels in (False, True)]
        for frame in range(1, ROUNDS + 1)
    ]


def to_files(arguments: list[str], frames: int) -> list[list[float]]:
    """The files' own times leave out the loading and the contact sheet, which a run has once."""

    def run(flags: list[str]) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "shapewright", "render", *arguments, *flags, "-o", f"{folder}/a.png"]
            subprocess.run([*command, "--duration", str((WARMUP_FRAMES + frames + 2) / FPS)], check=True)
            written = sorted(picture.stat().st_mtime for picture in Path(folder).glob("a_*.png"))
            return (written[WARMUP_FRAMES + frames] - written[WARMUP_FRAMES]) / frames

    return [[run([]), run(["--labels"])] for _ in range(FILE_ROUNDS)]


def cells(rounds: list[list[float]]) -> str:
    ratios = [labeled / plain for plain, labeled in rounds]
    plain = 1000 * statistics.median(plain for plain, _ in rounds)
    return f"{plain:.0f} ms | {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    scenes = [
        ("One human", lambda: sw.Model.open("builtin:human").scene(clip="walk"), "builtin:human --clip walk", 30),
        ("100 figures", lambda: sw.Model.open("builtin:figure").scene(crowd=100), "--crowd 100", 10),
        ("The plaza", lambda: sw.Scene.open("builtin:plaza"), "builtin:plaza", 5),
        ("The square", lambda: sw.Scene.open("builtin:square"), "builtin:square", 5),
    ]
    for name, scene, arguments, frames in scenes:
        print(f"| {name} | {cells(in_memory(scene()))} | {cells(to_files(arguments.split(), frames))} |", flush=True)


if __name__ == "__main__":
    main()
