"""Shape rigged characters, stage crowds, and draw pictures of people with exact labels.

>>> import shapewright as sw
>>> scene = sw.Model.open("builtin:figure").scene(clip="walk")
>>> scene.render(time=0.25, size=(320, 240), labels=True).keypoints.shape
(1, 17, 3)

Space is glTF's: metres, Y up, and a character who faces +Z. Only pictures need a graphics device.
"""

import atexit

from . import _native
from .errors import (
    ArgumentTypeError,
    DeviceError,
    Error,
    FileError,
    InputError,
    LimitError,
    MissingFileError,
    RepairWarning,
    UnknownNameError,
)
from .frame import KEYPOINTS, PARTS, Frame, LabeledFrame
from .model import CustomData, MeshLayout, Model, Submesh
from .scene import Camera, Person, Scene
from .shape import Shape

__version__: str = _native.VERSION
__all__ = [
    "KEYPOINTS",
    "PARTS",
    "ArgumentTypeError",
    "Camera",
    "CustomData",
    "DeviceError",
    "Error",
    "FileError",
    "Frame",
    "InputError",
    "LabeledFrame",
    "LimitError",
    "MeshLayout",
    "MissingFileError",
    "Model",
    "Person",
    "RepairWarning",
    "Scene",
    "Shape",
    "Submesh",
    "UnknownNameError",
]

atexit.register(_native.finish_tasks)
