"""Decides whether forks of this process would be as independent as processes started afresh. Linux only."""

from __future__ import annotations

import os
import random
import sys

from _assay_paths import is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# Each seeds a generator of its own as it is imported, and every fork would draw the same numbers.
SEEDED_ON_IMPORT = ("numpy.random", "torch", "tensorflow")


def has_one_thread() -> bool:
    """Report whether there is no other thread, be it Python's or a C library's. A fork would lose it."""
    return len(os.listdir("/proc/self/task")) == 1


def held_resources() -> set[str]:
    """Return what forks would have in common: open files and sockets, shared memory, and random generators."""
    with open("/proc/self/maps", errors="replace") as maps:
        memory = [line for line in maps if " rw-s " in line]
    return {*os.listdir("/proc/self/fd"), *memory, *(name for name in SEEDED_ON_IMPORT if name in sys.modules)}


def has_children() -> bool:
    """Report whether a process that this one started is still to be waited for."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def is_in_own_module(frame: FrameType | None) -> bool:
    """Report whether the innermost module being imported is the user's, or there is none."""
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame is None or frame.f_code.co_filename == "<string>" or is_own(frame)


class ImportWatch:
    """Watches the user's imports for whatever is meant to be one process's own."""

    def __init__(self) -> None:
        self.resources = held_resources()
        self.random_state = random.getstate()
        self.watching = True
        # True once the code has made a name or a generator that should differ between processes.
        self.individual = False
        self.watch(os, "getpid", is_own)
        self.watch(os, "urandom", is_in_own_module)
        self.watch(random, "_urandom", is_in_own_module)
        self.watch(random.Random, "seed", is_in_own_module)

    def watch(self, owner: object, name: str, is_the_users: Callable[[FrameType], bool]) -> None:
        """Note the calls of a function that are made for the user's code."""
        original = getattr(owner, name)

        def watched(*args: Any, **named: Any) -> object:
            if self.watching and is_the_users(sys._getframe(1)):
                self.individual = True
            return original(*args, **named)

        setattr(owner, name, watched)

    def finish(self) -> bool:
        """Stop watching, and report whether the process may be forked."""
        self.watching = False
        return (
            not self.individual
            # Python seeds the module's generator anew in a fork, which would undo random.seed.
            and random.getstate() == self.random_state
            and has_one_thread()
            and held_resources() == self.resources
            and not has_children()
        )
