"""These tests use the built program and the repository as a whole."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def as_a_user(tmp_path, monkeypatch):
    """Works in an empty folder that holds the examples, with the native program on the path."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(ROOT / "build/release/bin"), prepend=os.pathsep)
