"""Knows which execution the running code belongs to, and raises an alarm when it cannot."""

from __future__ import annotations

import contextvars
import functools
import sys

from _assay_paths import StandardImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Execution:
    """One call of the user's function. Use it as a context, in the thread or task that makes the call.

    The label is the request's "relay". With none, the execution's model calls are left alone.
    """

    def __init__(self, label: str | None) -> None:
        port, _, self.token = (label or "0/").partition("/")
        self.port = int(port)
        # The threads and tasks that have made its model calls, besides its own.
        self.threads: set[Any] = set()
        self.tasks: set[Any] = set()
        # Among other code: whether its function has one call at a time, and whether assay has given up on it.
        self.alone = self.abandoned = False

    def __enter__(self) -> None:
        running.append(self)
        carried.set(self)

    def __exit__(self, *_: object) -> None:
        running.remove(self)
        for report in on_exit:
            report(self)
        own = current_task()
        tasks = [task for task in self.tasks if task is not own and not task.done() and not is_cancelled(task)]
        if tasks or any(thread.is_alive() for thread in self.threads):
            alarms[0]("a thread or task that calls a model outlived the case that started it")


running: list[Execution] = []
carried: contextvars.ContextVar[Execution | None] = contextvars.ContextVar("assay_execution")
# Holds what ends a process of assay's whose cases cannot be told apart.
alarms: list[Callable[[str], None]] = []
cases_overlap = False
# In a process that runs other code too, holds what is told of a model call that may be an execution's.
on_stray: list[Callable[[Execution], None]] = []
# What is called as each execution ends.
on_exit: list[Callable[[Execution], None]] = []


def current_task() -> Any:
    """Return the asyncio task that is running, or None."""
    try:
        return sys.modules["asyncio"].current_task()
    except (KeyError, RuntimeError):
        return None


def is_cancelled(task: Any) -> bool:
    """Report whether a task has been told to stop. Python says so from 3.11."""
    return bool(getattr(task, "cancelling", bool)())


def inherited() -> Execution | None:
    """Return the execution of this context, or else the one that started this thread."""
    started_by = getattr(sys.modules["threading"].current_thread(), "_assay_execution", None)
    return carried.get(started_by)


def caller() -> Execution | None:
    """Return the execution that a model call made here belongs to, or None outside all cases."""
    overlapping = running[:]
    if not overlapping:
        return None
    if on_stray:
        return caller_among_other_code(overlapping)
    execution = inherited()
    if not cases_overlap and execution in (None, overlapping[0]):
        return overlapping[0] if overlapping[0].port else None
    if execution is None or execution not in overlapping:
        alarms[0]("a model call came from a thread or task that belongs to no running case")
        # The relay refuses a call with no token, so it is not paid for in vain.
        return Execution(f"{overlapping[0].port}/") if overlapping[0].port else None
    if carried.get(None) is None:
        execution.threads.add(sys.modules["threading"].current_thread())
    task = current_task()
    if task is not None:
        execution.tasks.add(task)
    return execution if execution.port else None


def caller_among_other_code(overlapping: list[Execution]) -> Execution | None:
    """Do as caller does, where a call that belongs to no case must still go through."""
    execution = inherited()
    if execution is not None and execution in overlapping:
        return execution if execution.port else None
    awaited = [other for other in overlapping if not other.abandoned]
    if execution is None and len(awaited) == 1 and awaited[0].alone:
        return awaited[0] if awaited[0].port else None
    for other in awaited:
        on_stray[0](other)
    return None


def share() -> None:
    """Prepare for cases that overlap, in a process of assay's."""
    global cases_overlap
    cases_overlap = True
    label_threads()


def among_other_code(report_stray: Callable[[Execution], None]) -> None:
    """Prepare for cases that run within the program that started assay."""
    on_stray.append(report_stray)
    label_threads()


@functools.cache
def label_threads() -> None:
    """Have threads and pools take on the execution of the code that uses them. Only the first call acts."""
    with StandardImports():
        import threading
        from concurrent.futures import ThreadPoolExecutor

    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_labelled(self: Any) -> None:
        self._assay_execution = inherited()
        start(self)

    def submit_labelled(self: Any, function: Any, /, *args: Any, **named: Any) -> Any:
        execution = inherited()

        def run() -> Any:
            previous = carried.set(execution)
            try:
                return function(*args, **named)
            finally:
                carried.reset(previous)

        return submit(self, run)

    threading.Thread.start = start_labelled  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_labelled  # type: ignore[method-assign]
