"""Feeds PyTorch with pictures that are drawn as they are needed, and never written.

python data_loader.py street.json
"""

import sys

import shapewright as sw
import torch
from torch.utils.data import DataLoader, Dataset

Sample = dict[str, torch.Tensor]


class ShuffledPeople(Dataset[Sample]):
    """Sample K is the same picture in every worker and every epoch. Change `seed` for new ones."""

    def __init__(self, scene: sw.Scene, count: int, size: tuple[int, int] = (256, 256), seed: int = 1) -> None:
        self.scene, self.count, self.size, self.seed = scene, count, size, seed

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Sample:
        frame = self.scene.shuffled(index, self.size, seed=self.seed)
        return {
            "image": torch.from_numpy(frame.rgb).permute(2, 0, 1),
            "part": torch.from_numpy(frame.part),
            "depth": torch.from_numpy(frame.depth),
        }


def loader(samples: ShuffledPeople, start_method: str = "spawn") -> DataLoader[Sample]:
    """Each worker opens its own device. "fork" works too, unless this process has drawn a picture."""
    return DataLoader(
        samples, batch_size=4, num_workers=2, persistent_workers=True, multiprocessing_context=start_method
    )


if __name__ == "__main__":
    for batch in loader(ShuffledPeople(sw.Scene.open(sys.argv[1]), 16)):
        print(tuple(batch["image"].shape), f"{(batch['part'] > 0).float().mean():.0%} of the pixels are people")
