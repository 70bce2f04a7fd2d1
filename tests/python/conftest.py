"""What the module's tests share. `.ci/test-python` installs the module and the realistic human first."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
import shapewright as sw

Command = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture(scope="session")
def figure() -> sw.Model:
    return sw.Model.open("builtin:figure")


@pytest.fixture
def command(tmp_path: Path) -> Command:
    """Runs the command that the wheel installed, in the test's folder."""
    program = Path(sys.executable).with_name("shapewright")
    return lambda *words: subprocess.run(
        [program, *map(str, words)], cwd=tmp_path, check=True, text=True, capture_output=True
    )
