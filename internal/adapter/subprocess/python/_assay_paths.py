"""Tells the user's code from Python's and that of installed packages."""

from __future__ import annotations

import _thread
import os
import sys
import types
from importlib.machinery import ModuleSpec, PathFinder

PROJECT = os.getcwd()
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
STANDARD_PATH = sys.path[:]


class StandardImports:
    """Keeps the project's files from standing in for the modules imported within. Other threads are not affected."""

    # The threads that are within one.
    threads: list[int] = []

    def __enter__(self) -> None:
        self.threads.append(_thread.get_ident())

    def __exit__(self, *_: object) -> None:
        self.threads.remove(_thread.get_ident())

    @classmethod
    def find_spec(cls, name: str, path: object, _target: object = None) -> ModuleSpec | None:
        """Find a module for such a thread, ahead of the finder that reads sys.path."""
        is_ours = path is None and _thread.get_ident() in cls.threads
        return PathFinder.find_spec(name, STANDARD_PATH) if is_ours else None


sys.meta_path.insert(sys.meta_path.index(PathFinder), StandardImports)


def is_library(path: str) -> bool:
    """Report whether a file belongs to Python or to an installed package."""
    return path.startswith(STANDARD_LIBRARY) or "site-packages" in path or "dist-packages" in path


def is_own(frame: types.FrameType) -> bool:
    """Report whether a frame runs the user's code, and not a library's."""
    path = frame.f_code.co_filename
    return not (path.startswith("<") or is_library(path))
