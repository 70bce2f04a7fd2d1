"""Draws a data set on a Ray cluster, or on this machine if there is none.

    python shards_on_ray.py street.json /shared/data/street.png 10000

Every machine needs the module, and must see the scene and the output at the same paths.
"""

import argparse
import os

import ray
import shapewright as sw


@ray.remote(max_retries=5)
def draw_shard(scene: str, output: str, count: int, size: tuple[int, int], shard: tuple[int, int]) -> int:
    """If its worker dies, Ray runs it again, and it goes on after the last picture that was written."""
    return sw.Scene.open(scene).write_dataset(output, count, size, shard=shard)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene")
    parser.add_argument("output", type=os.path.abspath)
    parser.add_argument("count", type=int)
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--cpus", type=float, default=1, help="the cores that each shard reserves")
    parser.add_argument("--gpus", type=float, default=0, help="the GPUs that each shard reserves")
    given = parser.parse_args()
    scene = given.scene if given.scene.startswith("builtin:") else os.path.abspath(given.scene)

    ray.init()
    task = draw_shard.options(num_cpus=given.cpus, num_gpus=given.gpus)
    run = (scene, given.output, given.count, tuple(given.size))
    drawn = ray.get([task.remote(*run, (shard, given.shards)) for shard in range(given.shards)])
    # A shared disk may show the last shards each other's files too late for either to merge them.
    ray.get(task.remote(*run, (0, 1)))
    print(f"The shards drew {drawn} pictures.")


if __name__ == "__main__":
    main()
