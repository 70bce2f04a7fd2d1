"""The exceptions and the warning. Each message names the cause, and the argument if one is at fault."""

import sys
import warnings
from types import FrameType


class Error(Exception):
    """Anything that Shapewright refuses or fails to do."""


class InputError(Error, ValueError):
    """A file or an argument that breaks a rule."""


class ArgumentTypeError(Error, TypeError):
    """An argument of the wrong type."""


class UnknownNameError(InputError, LookupError):
    """A slider, a clip, a material or the like that is not there. The message suggests the nearest."""


class LimitError(InputError):
    """More than Shapewright, a format or the graphics device can hold."""


class FileError(Error, OSError):
    """A file that cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file that is not there, or the realistic human before it is installed."""


class DeviceError(Error, RuntimeError):
    """There is no graphics device, or it failed."""


class RepairWarning(UserWarning):
    """Something was repaired or left out on the way to a result."""


def _warn(message: str) -> None:
    """Warns at the nearest line that is outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RepairWarning, stacklevel=level)
