"""A character's shape."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from . import _native
from ._arguments import Path, absolute, json_text
from .errors import ArgumentTypeError


class Shape:
    """Slider values, joint proportions, colours and parts, by name. It never changes.

    `sliders` go from -1 to 1, and `colors` are in CSS notation. Each of `proportions` is a joint's scale, or its scale
    and the metres that it gains in length. Any other keyword is a key of a shape file, such as `hide` or `wear`.

    A name that a model lacks raises `UnknownNameError` when the two meet. In a shape from a file it only warns.

    >>> Shape(sliders={"weight": 0.8}, colors={"skin": "#a46a44"}, proportions={"head": 1.1}).sliders
    {'weight': 0.8}
    """

    def __init__(
        self,
        *,
        sliders: Mapping[str, float] | None = None,
        colors: Mapping[str, str] | None = None,
        proportions: Mapping[str, float | tuple[float, float]] | None = None,
        **keys: object,
    ) -> None:
        for name, value in keys.items():
            json_text(name, {name: value})
        self._native = _made(json_text("shape", keys), sliders=sliders, colors=colors, proportions=proportions)

    @classmethod
    def _of(cls, native: _native.Shape) -> Shape:
        shape = cls.__new__(cls)
        shape._native = native
        return shape

    @classmethod
    def open(cls, path: Path) -> Shape:
        """Reads a shape file."""
        return cls._of(_native.Shape.open(absolute("path", path)))

    def save(self, path: Path, model: Path | None = None) -> None:
        """Writes a shape file. `model` is the path of the model that it is for, if not its own or the figure."""
        self._native.save(absolute("path", path), None if model is None else absolute("model", model))

    def to_dict(self) -> dict[str, Any]:
        """Returns what its file would hold, with absolute paths."""
        keys: dict[str, Any] = json.loads(self._native.to_json())
        return keys

    @property
    def sliders(self) -> dict[str, float]:
        """The value of each slider that it sets."""
        return {slider["name"]: slider["value"] for slider in self.to_dict()["sliders"]}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self._native.to_json() == other._native.to_json()

    def __hash__(self) -> int:
        return hash(self._native.to_json())

    def __repr__(self) -> str:
        return f"<Shape {self._native.to_json()}>"

    def __getstate__(self) -> tuple[str, bool]:
        return self._native.to_json(), self._native.is_from_file

    def __setstate__(self, state: tuple[str, bool]) -> None:
        self._native = _made(state[0], is_from_file=state[1])


def _made(text: str, **arguments: object) -> _native.Shape:
    defaults = {"sliders": None, "colors": None, "proportions": None, "is_from_file": False, "folder": os.getcwd()}
    return _native.Shape(text, defaults | arguments)


def native_shape(shape: Shape | None) -> _native.Shape | None:
    """Returns what the native module takes for the argument `shape`."""
    if shape is not None and not isinstance(shape, Shape):
        raise ArgumentTypeError(f"shape: it must be a Shape or None, and not {type(shape).__name__}")
    return None if shape is None else shape._native
