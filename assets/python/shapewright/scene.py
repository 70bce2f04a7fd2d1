"""Scenes: their people, their pictures and their data sets."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Path, absolute, json_text
from .errors import ArgumentTypeError
from .frame import Frame, LabeledFrame

Size = tuple[int, int]
_Recipe = tuple[Callable[..., "Scene"], tuple[Any, ...]]


class Camera(NamedTuple):
    """An upright camera. Its field of view is the degrees from the top of the picture to the bottom."""

    eye: Sequence[float]
    target: Sequence[float] = (0.0, 1.0, 0.0)
    field_of_view: float = 35.0


class Person(NamedTuple):
    """Where someone is at one time. Their heading is in degrees from +Z toward +X."""

    group: int
    position: list[float]
    heading: float
    clip: str | None
    clip_time: float
    present: bool


class Scene:
    """A set, groups of people, a camera and a light. Any order of times gives the same results.

    It opens the graphics device for its first picture. A pickle holds only how it was made, so it can be sent to
    workers that have the same files.
    """

    def __init__(self, description: Mapping[str, object], folder: Path = ".") -> None:
        """Loads what a scene file would hold. Its paths start from `folder`, and a `Shape` may stand for a shape."""
        if not isinstance(description, Mapping):
            raise ArgumentTypeError("description: it must be a mapping; Scene.open reads a file")
        text, folder = json_text("description", description), absolute("folder", folder)
        self._native = _native.Scene(text, folder)
        self._recipe: _Recipe = (type(self), (json.loads(text), folder))

    @classmethod
    def _of(cls, native: _native.Scene, recipe: _Recipe) -> Scene:
        scene = cls.__new__(cls)
        scene._native, scene._recipe = native, recipe
        return scene

    @classmethod
    def open(cls, path: Path) -> Scene:
        """Reads a scene file, "builtin:square" or "builtin:plaza"."""
        path = absolute("path", path)
        return cls._of(_native.Scene.open(path), (cls.open, (path,)))

    @property
    def duration(self) -> float:
        """Its length in seconds."""
        return self._native.duration

    def people(self, time: float = 0.0) -> list[Person]:
        """Returns everyone, in the same order at every time."""
        return [Person(*person) for person in self._native.people({"time": time})]

    def vertices(self, time: float = 0.0) -> list[NDArray[np.float32]]:
        """Returns N × 3 positions in the world for each of `people`. Those who are absent have none."""
        return self._native.vertices({"time": time})

    @overload
    def render(
        self,
        time: float = ...,
        size: Size = ...,
        *,
        labels: Literal[True],
        camera: Camera | None = ...,
        transparent: bool = ...,
        fps: int = ...,
    ) -> LabeledFrame: ...
    @overload
    def render(
        self,
        time: float = ...,
        size: Size = ...,
        *,
        labels: bool = ...,
        camera: Camera | None = ...,
        transparent: bool = ...,
        fps: int = ...,
    ) -> Frame: ...
    def render(
        self,
        time: float = 0.0,
        size: Size = (1280, 720),
        *,
        labels: bool = False,
        camera: Camera | None = None,
        transparent: bool = False,
        fps: int = 30,
    ) -> Frame:
        """Draws it at a time, at a width and a height, through its own camera or yours.

        With `labels` the result is a `LabeledFrame`, whose flow leads 1 / `fps` seconds on.
        """
        arguments = dict(time=time, size=size, labels=labels, camera=camera, transparent=transparent, fps=fps)
        arrays = self._native.render(arguments)
        return LabeledFrame(**arrays) if labels else Frame(**arrays)

    def shuffled(
        self, index: int, size: Size = (1280, 720), *, seed: int | None = None, transparent: bool = False, fps: int = 30
    ) -> LabeledFrame:
        """Draws one of countless unrelated pictures, with new people, time, camera and light.

        It depends only on `seed` and `index`, and is the picture that `write_dataset` gives that number.
        """
        arguments = dict(index=index, size=size, seed=seed, labels=True, transparent=transparent, fps=fps)
        return LabeledFrame(**self._native.shuffled(arguments))

    def write_dataset(
        self,
        path: Path,
        count: int,
        size: Size = (1280, 720),
        *,
        seed: int | None = None,
        shard: tuple[int, int] | None = None,
        labels: bool = True,
        transparent: bool = False,
        fps: int = 30,
    ) -> int:
        """Writes `count` shuffled pictures with their labels, and returns how many it had to draw.

        A path with no extension is a folder. For "data/a.png" they are data/a_0000.png, data/a_0000.npz and so on, with
        data/a.coco.json, data/a.mot.txt and the contact sheet data/a.sheet.png. Pictures that are there already are
        kept, so a run that was stopped goes on. With `shard=(i, n)` it draws every nth picture, and whichever shard
        ends last merges them.
        """
        path = absolute("path", path)
        if not os.path.splitext(path)[1] or os.path.isdir(path):
            path = os.path.join(path, "picture.png")
        arguments = dict(
            count=count, size=size, seed=seed, shard=shard, labels=labels, transparent=transparent, fps=fps
        )
        return self._native.write_dataset(dict(arguments, path=path))

    def bake(
        self,
        path: Path,
        *,
        time: float = 0.0,
        duration: float | None = None,
        fps: int = 30,
        keep: Sequence[str] = (),
        atlas: int | None = None,
        lods: bool = False,
        instanceable: bool = False,
        include_from: Sequence[Path] = (),
    ) -> None:
        """Writes it with its motion, camera and sun as .glb, .usdz or .usda, from `time` on.

        With `lods`, distant people get coarser meshes, and with `instanceable` each body is a USD instance. The other
        options are those of `Model.bake`.
        """
        span = dict(path=absolute("path", path), time=time, duration=duration, fps=fps)
        self._native.bake(
            dict(span, keep=keep, atlas=atlas, lods=lods, instanceable=instanceable, include_from=include_from)
        )

    def __reduce__(self) -> _Recipe:
        return self._recipe
