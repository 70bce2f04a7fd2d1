"""Times `get_submesh` from Python and from Rust, turn about.

Run it with the module installed: python tests/benchmarks/submesh_cost.py [MODEL]
"""

import functools
import statistics
import subprocess
import sys
import timeit

import shapewright as sw

ROUNDS = 21
# The first call after the other process has run finds the caches cold, so a turn is several calls.
CALLS = 9


def main() -> None:
    path = sys.argv[1] if len(sys.argv) > 1 else "builtin:human"
    model = sw.Model.open(path)
    command = ["cargo", "run", "--quiet", "--release", "--example", "submesh_timer", path]
    everything = {"uv": model.layout().uv_sets, "request": ["NORMAL", "TANGENT", "VGROUPS"]}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rust:
        for name, options in [("positions", {}), ("all", everything)]:
            rounds = []
            for _ in range(ROUNDS):
                print(*[name] * CALLS, sep="\n", file=rust.stdin, flush=True)
                theirs = [float(rust.stdout.readline()) for _ in range(CALLS)]
                ours = timeit.repeat(functools.partial(model.get_submesh, **options), number=1, repeat=CALLS)
                rounds += zip(theirs, ours, strict=True)
            theirs, ours = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {1000 * theirs:.2f} ms | {1000 * ours:.2f} ms | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
