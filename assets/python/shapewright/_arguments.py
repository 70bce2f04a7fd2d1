"""Turning arguments into what the native module takes."""

import json
import os
from collections.abc import Mapping

import numpy as np

from .errors import ArgumentTypeError, InputError

Path = str | os.PathLike[str]


def absolute(name: str, path: Path) -> str:
    """Returns a path that means the same after a change of folder, or in another process."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"{name}: it must be a path, and not {type(path).__name__}")
    text = os.fsdecode(path)
    return text if text.lower().startswith("builtin:") else os.path.join(os.getcwd(), text)


def json_text(name: str, keys: Mapping[str, object]) -> str:
    """Returns a mapping as the text of a file. It may hold paths, shapes, and NumPy's arrays and numbers."""

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(value)
        if hasattr(value, "to_dict"):
            return value.to_dict()
        raise TypeError(f"a file cannot hold {type(value).__name__}")

    try:
        return json.dumps(keys, default=plain, allow_nan=False)
    except TypeError as error:
        raise ArgumentTypeError(f"{name}: {error}") from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
