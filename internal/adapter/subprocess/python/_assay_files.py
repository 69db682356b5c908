"""Tells assay of the modules that the code loads, and the files that it uses."""

from __future__ import annotations

import collections
import hashlib
import importlib.machinery
import json
import os
import stat
import sys
import time
import types

from _assay_paths import PROJECT, is_library, is_own
from _assay_pipes import send_line
from _assay_watched import note_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, BinaryIO

MOST_COMMANDS = 256
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# These list every folder on sys.path, to find modules and packages.
FINDERS = ("importlib._bootstrap", "_frozen_importlib", "importlib.metadata", "importlib_metadata", "pkg_resources")


class MissingModules:
    """The last finder of modules. It reports where the user's code looked for one in vain."""

    def __init__(self, report: Callable[[str, bytes | None], None]) -> None:
        self.report = report

    def find_spec(self, name: str, folders: Iterable[str] | None, _target: object = None) -> None:
        """Find nothing."""
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
            frame = frame.f_back
        if not is_own(frame):
            return
        for folder in folders or sys.path:
            stem = os.path.join(folder, name.rpartition(".")[2])
            for path in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                if os.path.isdir(folder) and not is_library(path) and not os.path.exists(path):
                    self.report(path, None)


def follow_imports(responses: BinaryIO) -> None:
    """Compile the user's own modules from source, and tell assay of each before it runs.

    Cached bytecode is checked by size and whole seconds, so it can hide a quick edit.
    """
    loader = importlib.machinery.SourceFileLoader
    cached = loader.get_code

    def report(path: str, source: bytes | None) -> None:
        loaded = {"path": os.path.abspath(path)}
        if source is not None:
            loaded["digest"] = f"sha256:{hashlib.sha256(source).hexdigest()}"
        send_line(responses, json.dumps({"loaded": loaded}))

    def get_code(self: importlib.machinery.SourceFileLoader, name: str) -> types.CodeType | None:
        path = self.path
        if is_library(path):
            return cached(self, name)
        source = self.get_data(path)
        report(path, source)
        code = compile(source, path, "exec", dont_inherit=True)
        note_names(code)
        return code

    loader.get_code = get_code  # type: ignore[method-assign,assignment]
    sys.meta_path.append(MissingModules(report))


class OpenedFiles:
    """Tells assay of each file that the code reads or writes, and each folder that it lists."""

    def __init__(self, responses: BinaryIO) -> None:
        self.responses = responses
        # Each path is reported again only when it has changed.
        self.reported: dict[tuple[str, str], str] = {}
        self.python = () if PROJECT.startswith(sys.prefix) else (sys.prefix + os.sep,)
        # The latest commands that the code ran in the calls under way, and when.
        self.commands: collections.deque[tuple[str, float]] = collections.deque(maxlen=MOST_COMMANDS)

    def has_written(self) -> bool:
        """Report whether the code has written a file or made a folder."""
        return any(use == "write" for use, _ in self.reported)

    def report(self, use: str, name: Any) -> None:
        """Report the use of a path, unless it is not the user's."""
        if not isinstance(name, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(name))
        if is_library(path + os.sep) or path.startswith(self.python):
            return
        stamp = ""
        if use != "write" and os.path.exists(path):
            found = os.stat(path)
            if use == "read" and not stat.S_ISREG(found.st_mode):
                return
            stamp = f"{found.st_size}:{found.st_mtime_ns}"
            name = os.path.basename(path)
            if any(name in command and found.st_mtime >= when for command, when in self.commands.copy()):
                use, stamp = "write", ""
        if self.reported.get((use, path)) != stamp:
            self.reported[use, path] = stamp
            send_line(self.responses, json.dumps({"opened": {"path": path, "use": use, "stamp": stamp}}))

    def note(self, event: str, args: tuple[Any, ...], caller: str) -> None:
        """Report what an audit event says of a file. A path that starts at a descriptor is unknown."""
        if event == "open" and args[2] & WRITE_FLAGS:
            self.report("write", args[0])
        elif event == "open":
            self.report("read", args[0] if caller != "shutil" or args[1] else None)
        elif event in ("os.listdir", "os.scandir"):
            if not caller.startswith(FINDERS):
                self.report("list", args[0] or ".")
        elif event in ("subprocess.Popen", "os.system"):
            # The clock of files lags by up to a tick.
            self.commands.append((str(args[:2]), time.time() - 0.01))
        elif args[-1] in (-1, None) and (event != "os.mkdir" or not os.path.exists(args[0])):
            for path in args[: 2 if event == "os.rename" else 1]:
                self.report("write", path)

    def follow(self) -> None:
        """Begin to watch."""
        events = {"open", "subprocess.Popen"}
        events |= {f"os.{name}" for name in ("listdir", "scandir", "rename", "remove", "mkdir", "system")}

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event not in events:
                return
            try:
                self.note(event, args, sys._getframe(1).f_globals.get("__name__") or "")
            except (OSError, ValueError, RuntimeError):  # to watch the code must never break it
                return

        sys.addaudithook(hook)
