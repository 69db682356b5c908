"""Tells the user's code from Python's and that of installed packages."""

from __future__ import annotations

import os
import sys
import types

PROJECT = os.getcwd()
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
STANDARD_PATH = sys.path[:]


class StandardImports:
    """Keeps the project's files from standing in for the modules imported within."""

    def __enter__(self) -> None:
        self.path, sys.path = sys.path, STANDARD_PATH

    def __exit__(self, *_: object) -> None:
        sys.path = self.path


def is_library(path: str) -> bool:
    """Report whether a file belongs to Python or to an installed package."""
    return path.startswith(STANDARD_LIBRARY) or "site-packages" in path or "dist-packages" in path


def is_own(frame: types.FrameType) -> bool:
    """Report whether a frame runs the user's code, and not a library's."""
    path = frame.f_code.co_filename
    return not (path.startswith("<") or is_library(path))
