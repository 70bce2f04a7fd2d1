"""Models: their meshes, measures and poses, and baking them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Path, absolute
from .scene import Scene
from .shape import Shape, native_shape

Floats = NDArray[np.float32]


class CustomData(TypedDict):
    """Your own data, with an element for each corner, vertex or polygon of the whole mesh."""

    DATA: ArrayLike | bytes
    MAPPING: Literal["LOOP", "VERTEX", "POLYGON"]


class Submesh(TypedDict, total=False):
    """One material's geometry as flat arrays. It has the first three keys, and those that were asked for."""

    FORMAT: Literal["TRIANGLES", "POLYGONS"]
    POSITION: Floats
    INDICES: NDArray[np.uint32]
    POLYLEN: NDArray[np.uint32]
    NORMAL: Floats
    TEXCO: list[dict[str, Floats]]
    TANGENT: list[dict[str, Floats]]
    VGROUPS: list[dict[str, Floats]]
    COLOR: list[dict[str, Floats]]
    CUSTOM: dict[str, dict[str, Any]]
    LICENSE: str


class MeshLayout(NamedTuple):
    """What `Model.get_submesh` can be asked for."""

    materials: list[str]
    uv_sets: list[str]
    counts: dict[str, int]
    """How many elements custom data has for "LOOP", "VERTEX" and "POLYGON"."""


class Model:
    """A character as its file describes it. It never changes; a `Shape` is given to each call instead."""

    def __init__(self, path: Path) -> None:
        """Does as `open`."""
        self.path = absolute("path", path)
        self._native = _native.Model(self.path)

    @classmethod
    def open(cls, path: Path) -> Model:
        """Reads a .glb, .gltf, .vrm, .fbx or .obj file, "builtin:figure" or "builtin:human"."""
        return cls(path)

    @property
    def sliders(self) -> dict[str, tuple[float, float]]:
        """Each slider's least and greatest value."""
        return dict(self._native.sliders())

    @property
    def clips(self) -> dict[str, float]:
        """Each clip's length in seconds."""
        return dict(self._native.clips())

    @property
    def joints(self) -> list[str]:
        """The names of its joints."""
        return self._native.joints()

    @property
    def parts(self) -> list[str]:
        """The names that a shape can `show` and `hide`."""
        return self._native.parts()

    def layout(self, shape: Shape | None = None) -> MeshLayout:
        """Returns the materials, UV sets and sizes of its mesh, in the parts that the shape shows."""
        return MeshLayout(*self._native.layout({"shape": native_shape(shape)}))

    def measures(self, shape: Shape | None = None) -> dict[str, float]:
        """Returns its height, chest, waist, hips, shoulders, arm and inseam, in metres."""
        return dict(self._native.measures({"shape": native_shape(shape)}))

    def with_measures(self, shape: Shape | None = None, **measures: float) -> Shape:
        """Returns the shape nearest to `shape` that has these measures, and warns of any that is out of reach."""
        return Shape._of(self._native.with_measures({"shape": native_shape(shape), "measures": measures}))

    def get_submesh(
        self,
        format: Literal["TRIANGLES", "POLYGONS"] = "TRIANGLES",
        matid: int | str = 0,
        weld: bool = True,
        uv: Sequence[str] = (),
        request: Sequence[Literal["NORMAL", "TANGENT", "COLOR", "VGROUPS"]] = (),
        custom_in: Mapping[str, CustomData] | None = None,
        winding: Literal["CCW", "CW"] = "CCW",
        shape: Shape | None = None,
    ) -> Submesh:
        """Returns the faces of the material with this index or name, at rest.

        With `weld`, corners share a vertex exactly when they are equal in all that was asked for. There is a tangent
        for each UV set in `uv`. Custom data comes back flat and in its own type, with an element for each vertex.
        """
        arguments = dict(format=format, matid=matid, weld=weld, uv=uv, request=request, winding=winding)
        return cast(Submesh, self._native.get_submesh(dict(arguments, custom_in=custom_in, shape=native_shape(shape))))

    def vertices(self, shape: Shape | None = None, clip: str | int | None = None, time: float = 0.0) -> Floats:
        """Returns N × 3 positions, so many seconds into a clip or else at rest, in the order of "VERTEX" data."""
        return self._native.vertices({"shape": native_shape(shape), "clip": clip, "time": time})

    def bake(
        self,
        shape: Shape | None,
        path: Path,
        *,
        keep: Sequence[str] = (),
        lods: int = 1,
        atlas: int | None = None,
        title: str | None = None,
        author: str = "",
        include_from: Sequence[Path] = (),
    ) -> None:
        """Writes the shaped character as a plain .glb, or as a .vrm with this `title` and `author`.

        The sliders that match a pattern in `keep` stay live. Each of `lods` after the first is a file of its own. With
        `atlas`, it has one material, whose textures have at most that side. Images from outside the model's folders
        are refused, unless they are in one of `include_from`.
        """
        arguments = dict(keep=keep, lods=lods, atlas=atlas, title=title, author=author, include_from=include_from)
        self._native.bake(dict(arguments, shape=native_shape(shape), path=absolute("path", path)))

    def scene(
        self,
        shape: Shape | None = None,
        clip: str | int | None = None,
        *,
        crowd: int | None = None,
        seed: int | None = None,
    ) -> Scene:
        """Returns a scene of the character alone, or of a `crowd` of so many who are varied around it."""
        native = self._native.scene({"shape": native_shape(shape), "clip": clip, "crowd": crowd, "seed": seed})
        return Scene._of(native, (_scene_of, (self, shape, clip, crowd, seed)))

    def __repr__(self) -> str:
        return f"Model({self.path!r})"

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[str]]:
        return type(self), (self.path,)


def _scene_of(model: Model, shape: Shape | None, clip: str | int | None, crowd: int | None, seed: int | None) -> Scene:
    return model.scene(shape, clip, crowd=crowd, seed=seed)
