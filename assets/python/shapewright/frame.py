"""Pictures, with or without their labels."""

from __future__ import annotations

import pathlib
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Path, absolute
from .errors import InputError

PARTS: tuple[str, ...] = tuple(_native.PARTS)
"""The name of each number in `LabeledFrame.part`."""

KEYPOINTS: tuple[str, ...] = tuple(_native.KEYPOINTS)
"""The names of COCO's 17 keypoints, in order."""


@dataclass(eq=False, repr=False)
class Frame:
    """A picture. A notebook shows it."""

    rgba: NDArray[np.uint8]
    """H × W × 4: sRGB and straight alpha."""

    @cached_property
    def rgb(self) -> NDArray[np.uint8]:
        """H × W × 3, in one block of memory, as OpenCV and others need it."""
        return np.stack([self.rgba[..., channel] for channel in range(3)], axis=-1)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Returns its arrays by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def save(self, path: Path) -> None:
        """Writes it as a .png file, and any labels beside that as .npz."""
        picture = pathlib.Path(absolute("path", path))
        labels: dict[str, Any] = self.arrays()
        if picture.suffix.lower() != ".png":
            raise InputError(f"path: only .png can be written here; end {picture.name} in that")
        picture.write_bytes(self._repr_png_())
        del labels["rgba"]
        if labels:
            np.savez_compressed(picture.with_suffix(".npz"), **labels)

    def _repr_png_(self) -> bytes:
        return _native.png(self.arrays())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.rgba.shape[1]} × {self.rgba.shape[0]} pixels>"


@dataclass(eq=False, repr=False)
class LabeledFrame(Frame):
    """A picture with what each pixel's centre shows, and with the N people who show in it.

    The camera is OpenCV's: X is right, Y is down, Z is forward, and pixel centres are at whole numbers.
    """

    depth: NDArray[np.float32]
    """H × W: Z in metres, and infinite where there is nothing."""
    normal: NDArray[np.float32]
    """H × W × 3: unit normals in the camera's space, and zero where there is nothing."""
    person: NDArray[np.uint32]
    """H × W: 1 + the index in `Scene.people`, or 0."""
    part: NDArray[np.uint8]
    """H × W: an index into `PARTS`."""
    flow: NDArray[np.float32]
    """H × W × 2: the pixels to the same point one frame later."""
    ids: NDArray[np.uint32]
    """N: the values of `person` that show, which order the next three."""
    boxes: NDArray[np.int32]
    """N × 4: the x, y, width and height of what shows."""
    keypoints: NDArray[np.float32]
    """N × 17 × 3: x, y and visibility, which is 2 if it shows, 1 if it is hidden and 0 outside the picture."""
    keypoints_3d: NDArray[np.float32]
    """N × 17 × 3: the same points in the world."""
    intrinsics: NDArray[np.float32]
    """3 × 3: from the camera's space to pixels."""
    camera_from_world: NDArray[np.float32]
    """4 × 4: from the world to the camera's space."""

    def overlay(self) -> Frame:
        """Returns the picture with its body parts, boxes and keypoints drawn over it."""
        return Frame(**_native.overlay(self.arrays()))
