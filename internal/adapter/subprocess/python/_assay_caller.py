"""Serves functions within the program that started assay, such as a notebook or a test.

The program goes on afterwards, so nothing here ends the process or touches its streams.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import functools
import sys
import threading
from concurrent.futures import Future

import _assay_labels
from _assay_calls import Call, Replies, Served, encode
from _assay_failures import describe
from _assay_hooks import install, reachable, report_unrelayed
from _assay_interference import thread_error
from _assay_loading import prepare
from _assay_loop import waiter
from _assay_parameters import SetupError
from _assay_shared import Threads
from _assay_watched import Watched, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine, Iterable
    from types import CodeType
    from typing import Any, BinaryIO

STRAY = "it came from a thread or task that belongs to no running case"

threads = Threads()


class Cancelled(BaseException):
    """Ends a call that assay no longer waits for. A function's own `except Exception` lets it through."""


@functools.cache
def background_loop() -> asyncio.AbstractEventLoop:
    """Return one loop for the life of the program, since async clients are bound to their first."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="assay-loop", daemon=True).start()
    return loop


@functools.cache
def hook_clients(relay_paths: str) -> None:
    """Hook the HTTP clients, once. Outside a case the hooks leave every request alone."""
    _assay_labels.among_other_code(lambda execution: report_unrelayed(execution, STRAY))
    install({"relay_paths": relay_paths}, lambda _: None)


class Function:
    """One of the program's functions, in one role."""

    def __init__(self, found: object, code: Iterable[CodeType], settings: dict[str, Any], replies: Replies) -> None:
        self.found, self.settings, self.replies = found, settings, replies
        self.watched_names = {name for part in code for name in names_in(part)}
        self.overlaps: bool = settings["shared"]
        self.served: Served | None = None
        self.preparing = threading.Lock()

    def serve(self) -> Served:
        """Return the function, ready to be called. A class is instantiated once."""
        with self.preparing:
            if self.served is None:
                function = prepare(self.found, self.settings["options"] or {})
                self.served = Served(function, self.settings, self.replies)
        return self.served


class Job:
    """A request, from its arrival to its reply."""

    def __init__(self, server: Server, function: Function, request: dict[str, Any]) -> None:
        self.server, self.function, self.request = server, function, request
        self.context = server.context.copy()
        self.cancelled = False
        # True while the function itself runs, and an exception may be raised in its thread.
        self.in_function = False
        self.execution: _assay_labels.Execution | None = None
        self.awaited: Future[Any] | None = None

    def run(self) -> None:
        """Make the call in this thread, and reply."""
        try:
            self.context.run(self.call)
        finally:
            del self.server.jobs[self.request["id"]]

    def start(self) -> None:
        """Make the call in another thread."""
        threads.run(self.run)

    def call(self) -> None:
        """Make the call, in the job's context."""
        waiter.set(self.wait_for)
        try:
            served = self.function.serve()
        except Exception as error:
            self.refuse(str(error) if isinstance(error, SetupError) else describe(error))
            return
        with Call(served, self.request) as call:
            self.execution = call.execution
            call.execution.alone = not self.function.overlaps
            if call.args and isinstance(call.args[0], Watched):
                call.args[0].named = self.function.watched_names
            try:
                self.in_function = True
                if self.cancelled:
                    raise Cancelled
                call.answer(call.start())
            except KeyboardInterrupt:
                self.server.stop()
                raise
            except Exception as error:
                self.check_failure(error)
                raise
            finally:
                self.in_function = False

    def check_failure(self, error: Exception) -> None:
        """Keep an exception that comes of where the function was run from counting against it."""
        report = describe(error)
        reason = thread_error(report)
        if "cannot be called from a running event loop" in report and not self.function.overlaps:
            reason = "starts an event loop where one is running"
        if reason:
            advice = (
                "A plain function runs in your own thread with concurrency=1, and in other threads with more. "
                "An async one runs on your own event loop with evaluate_async"
            )
            raise SetupError(f"it {reason}. {advice}.\n{report}") from None

    def refuse(self, message: str) -> None:
        """Reply with a fault that every call would meet."""
        line = encode({"id": self.request["id"], "error": message, "fatal": True})
        self.server.replies.send(line, check_variables=True)

    def wait_for(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """Run a coroutine on the loop, where cancel can reach it."""

        async def contained() -> tuple[Any, BaseException | None]:
            try:
                return await coroutine, None
            except (SystemExit, KeyboardInterrupt) as error:  # these would stop the loop
                return None, error

        self.awaited = asyncio.run_coroutine_threadsafe(contained(), self.server.loop or background_loop())
        try:
            if self.cancelled:
                raise Cancelled
            value, error = self.awaited.result()
        finally:
            self.awaited.cancel()
        if error is not None:
            raise error
        return value

    def cancel(self) -> None:
        """Stop the call where that can be done. Plain code in a thread runs on, and its answer is ignored."""
        self.cancelled = True
        if self.execution is not None:
            self.execution.abandoned = True
        if self.awaited is not None:
            self.awaited.cancel()


class StoppableReplies(Replies):
    """The way back to assay, until the work is stopped."""

    stopped = False

    def send(self, line: str, *, check_variables: bool) -> None:
        """Send a reply, unless it may be what a function made of being interrupted."""
        if not self.stopped:
            with contextlib.suppress(OSError, ValueError):  # assay has ended, or its input has been closed
                super().send(line, check_variables=check_variables)


class Server:
    """Takes the requests of one assay command."""

    def __init__(
        self,
        responses: BinaryIO,
        find: Callable[[str], tuple[object, Iterable[CodeType]]],
        loop: asyncio.AbstractEventLoop | None,
    ) -> None:
        """Find returns a function with all its code. Coroutines run on loop, or else on one in another thread."""
        self.replies, self.find, self.loop = StoppableReplies(responses), find, loop
        self.context = contextvars.copy_context()
        self.functions: dict[int, Function] = {}
        self.jobs: dict[int, Job] = {}
        # An earlier command's relay may have had the same port.
        reachable.clear()
        if "_assay_relay" in sys.modules:
            sys.modules["_assay_relay"].delivered.clear()

    def load(self, number: int, settings: dict[str, Any]) -> None:
        """Get ready for the calls of a function."""
        if settings["relay_paths"]:
            hook_clients(settings["relay_paths"])
        found, code = self.find(f"{settings['source']}:{settings['name']}")
        self.functions[number] = Function(found, code, settings, self.replies)

    def accept(self, number: int, request: dict[str, Any]) -> Job:
        """Return the job that answers a request."""
        job = self.jobs[request["id"]] = Job(self, self.functions[number], request)
        return job

    def stop(self) -> None:
        """Send no more replies. A signal handler may call this."""
        self.replies.stopped = True
