"""Notices a call that changes what the whole process shares, or that cannot work beside others."""

from __future__ import annotations

import gc
import os
import random
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Parts of the messages with which Python refuses what would work in the main thread of a process.
THREAD_ERRORS = {
    "SQLite objects created in a thread": "uses an SQLite connection from another thread",
    "only works in main thread": "handles signals, which only the main thread can",
    "There is no current event loop in thread": "needs the main thread's event loop",
    "event loop is already running": "runs an event loop that another call is running",
    "a different event loop": "uses something that belongs to another call's event loop",
    "attached to a different loop": "uses something that belongs to another call's event loop",
}


def thread_error(report: str) -> str:
    """Return what a function does, if its traceback shows that it failed for being in a thread."""
    return next((reason for message, reason in THREAD_ERRORS.items() if message in report), "")


def check_connections() -> None:
    """Raise SQLite's own error if some connection refuses this thread. The function might hide it."""
    sqlite = sys.modules.get("sqlite3")
    for found in gc.get_objects() if sqlite else ():
        if sqlite and issubclass(type(found), sqlite.Connection):
            try:
                found.cursor().close()
            except sqlite.ProgrammingError as error:
                if thread_error(str(error)):
                    raise


class Interference:
    """Raises the alarm before a change takes effect. It must be made before the user's imports."""

    def __init__(self, alarm: Callable[[str], None]) -> None:
        self.alarm = alarm
        self.serving = False
        self.process = os.getpid()
        self.variables: dict[object, object] = {}
        self.watch_seed(random)

    def notice(self, reason: str) -> None:
        """Raise the alarm, unless this is the import, or a process that the function forked."""
        if self.serving and os.getpid() == self.process:
            self.alarm(f"it {reason}")

    def watch_seed(self, module: Any) -> None:
        """Watch the function that seeds a module's generator."""
        original = module.seed

        def seed(*args: Any, **named: Any) -> object:
            self.notice(f"calls {module.__name__}.seed")
            return original(*args, **named)

        module.seed = seed

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        """Watch the working directory and the environment."""
        if event == "os.chdir":
            if isinstance(args[0], int) or os.path.realpath(os.fsdecode(args[0])) != os.getcwd():
                self.notice("changes the working directory")
        elif event in ("os.putenv", "os.unsetenv"):
            # To give a variable one value for good, as load_dotenv does, is the same for every case.
            name, value = os.fsdecode(args[0]), args[1:]
            if self.variables.setdefault(name, value) != value:
                self.notice(f"changes the environment variable {name}")

    def begin(self) -> None:
        """Begin to watch, now that the imports are done."""
        notice = self.notice

        class WatchedSys(types.ModuleType):
            def __setattr__(self, name: str, value: object) -> None:
                if name in ("stdin", "stdout", "stderr") and value is not getattr(self, name):
                    notice(f"replaces sys.{name}")
                super().__setattr__(name, value)

        sys.modules["sys"].__class__ = WatchedSys
        if "numpy.random" in sys.modules:
            self.watch_seed(sys.modules["numpy.random"])
        sys.addaudithook(self.audit)
        self.serving, self.process = True, os.getpid()
