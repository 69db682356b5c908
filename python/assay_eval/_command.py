"""Runs one command of the binary, and calls this program's functions for it."""

from __future__ import annotations

import contextlib
import contextvars
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _binary
from ._errors import AssayError

if TYPE_CHECKING:
    import asyncio

    from ._config import Config

# How often a waiting thread looks whether it is to stop, and how long stopped calls have to end, in seconds.
POLL = 0.1
GRACE = 1.0
# Calls that were made one at a time for this long are worth a word of advice.
LONG_IN_TURN = 20.0
IN_TURN = "Plain functions are called one at a time. If yours can run in several threads, pass concurrency=16.\n"
STOPPING = "\nStopping, and storing what is done. Interrupt again to stop at once.\n"


class Progress(NamedTuple):
    """How far an evaluation has come."""

    done: int
    total: int
    errors: int
    spent_usd: float
    text: str


class AsyncCaller(NamedTuple):
    """The event loop that awaits a command, and how it says that it was cancelled."""

    loop: asyncio.AbstractEventLoop
    cancelled: threading.Event


async_caller: contextvars.ContextVar[AsyncCaller | None] = contextvars.ContextVar("assay_async_caller", default=None)
loading_shim = threading.Lock()


def load_shim(shim: dict[str, Any]) -> Any:
    """Return the module that serves functions. It comes from the binary, which serves files with the same code."""
    with loading_shim:
        if "_assay_caller" not in sys.modules:
            start: dict[str, Any] = {"__name__": "_assay_start"}
            exec(shim["start"], start)
            sys.meta_path.insert(0, start["SentModules"](shim["modules"]))
        return __import__("_assay_caller")


def environment() -> dict[str, str]:
    """Return the variables under which a function in a file gets this program's Python."""
    variables = dict(os.environ)
    if sys.prefix != sys.base_prefix:
        variables["VIRTUAL_ENV"] = sys.prefix
    else:
        variables["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), variables.get("PATH", "")])
    return variables


class Command:
    """One run of the binary. A thread reads its lines, and hands this one all that must be done here."""

    def __init__(self, arguments: Sequence[str], config: Config | None, progress: Callable[[Progress], None]) -> None:
        self.arguments, self.config, self.progress = arguments, config, progress
        self.caller = async_caller.get()
        self.work: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        # The shim's source, its module and its server, each once it is needed.
        self.sources: dict[str, Any] = {}
        self.shim: Any = None
        self.server: Any = None
        # The call that this thread is making, and the time that such calls have taken.
        self.job: Any = None
        self.in_turn = 0.0
        # The reader works in this context, so that functions see its variables.
        self.context = contextvars.copy_context()
        self.takes_signals = threading.current_thread() is threading.main_thread()
        self.interrupted = False
        self.outcome: dict[str, Any] | None = None
        self.fault: Exception | None = None
        self.printed: list[str] = []
        self.ended = False

    def run(self) -> dict[str, Any]:
        """Return the outcome. However this ends, the binary has ended too."""
        # In a group of its own, the binary hears of Ctrl-C only from here.
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            flags = 0
        self.process = subprocess.Popen(
            ["assay", "--caller", *self.arguments],
            executable=_binary.find(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment(),
            start_new_session=sys.platform != "win32",
            creationflags=flags,
        )
        assert self.process.stdin is not None and self.process.stdout is not None
        self.input, self.output = self.process.stdin, self.process.stdout
        threading.Thread(target=self.context.run, args=(self.read,), name="assay-reader", daemon=True).start()
        try:
            with self.signals():
                self.open()
                self.serve()
        finally:
            self.stop()
        if self.fault is not None:
            raise self.fault
        if self.outcome is None:
            ending = f"assay ended with status {self.process.returncode} and no result"
            raise AssayError("failed", "\n".join([ending, *self.printed]))
        return self.outcome

    def open(self) -> None:
        """Send the first line."""
        opening = {"config": self.config.keys, "overlapping": self.config.overlapping} if self.config else {}
        with contextlib.suppress(BrokenPipeError):  # what the binary printed says why
            self.input.write(json.dumps(opening).encode() + b"\n")
            self.input.flush()

    def serve(self) -> None:
        """Do what the reader hands over, until the output ends."""
        while not self.ended:
            try:
                do = self.work.get(timeout=POLL)
            except queue.Empty:
                pass
            else:
                do()
            if self.interrupted or (self.server and self.server.replies.stopped):
                raise KeyboardInterrupt
            if self.caller and self.caller.cancelled.is_set():
                raise AssayError("stopped", "the evaluation was cancelled")

    def stop(self) -> None:
        """End the input, which has the binary store what is done and exit. A second Ctrl-C kills it."""
        try:
            if self.server:
                self.server.stop()
            with contextlib.suppress(OSError):
                self.input.close()
            for job in list(self.server.jobs.values()) if self.server else ():
                job.cancel()
            try:
                self.process.wait(GRACE)
            except subprocess.TimeoutExpired:
                sys.stderr.write(STOPPING)
                self.process.wait()
        finally:
            self.process.kill()
            self.process.wait()

    @contextlib.contextmanager
    def signals(self) -> Iterator[None]:
        """Have Ctrl-C and timeouts interrupt a function that runs in this thread."""
        handlers: dict[int, Any] = {}
        if self.takes_signals and callable(signal.getsignal(signal.SIGINT)):
            handlers[signal.SIGINT] = self.on_interrupt
        if self.takes_signals and sys.platform != "win32":
            handlers[signal.SIGURG] = self.on_timeout
        previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def on_interrupt(self, *_: object) -> None:
        """Stop, even if the function catches the exception."""
        self.interrupted = True
        if self.server:
            self.server.stop()
        raise KeyboardInterrupt

    def on_timeout(self, *_: object) -> None:
        """End the call in this thread, if it is the one that was cancelled."""
        if self.job and self.job.cancelled and self.job.in_function:
            raise self.shim.Cancelled

    def call_here(self, job: Any) -> None:
        """Make a call in this thread."""
        began, self.job = time.monotonic(), job
        job.run()
        before, self.in_turn, self.job = self.in_turn, self.in_turn + time.monotonic() - began, None
        if before < LONG_IN_TURN <= self.in_turn and self.config and not self.config.is_concurrency_chosen:
            sys.stderr.write(IN_TURN)

    def read(self) -> None:
        """Take each line of the output. It is read to its end whatever happens, or the binary could not exit."""
        with self.output:
            for line in self.output:
                try:
                    self.take(line)
                except Exception as error:
                    self.fault = error
                    self.work.put(self.end)
        self.work.put(self.end)

    def end(self) -> None:
        """Stop serving."""
        self.ended = True

    def take(self, line: bytes) -> None:
        """Act on one line, in the reader's thread."""
        if not line.startswith(b"{"):  # as when the binary crashes
            self.printed.append(line.decode(errors="replace").rstrip())
            return
        event = json.loads(line)
        if "call" in event:
            job = self.server.accept(event["function"], event["call"])
            if job.function.overlaps:
                job.start()
            else:
                self.work.put(lambda: self.call_here(job))
        elif "settings" in event:
            self.load(event["function"], event["settings"])
        elif "cancel" in event:
            self.cancel(event["cancel"])
        elif "progress" in event:
            self.work.put(lambda: self.progress(Progress(**event["progress"])))
        elif "message" in event:
            self.work.put(lambda: sys.stderr.write(event["message"]))
        elif "shim" in event:
            self.sources = event["shim"]
        else:
            self.outcome = event["outcome"]

    def load(self, number: int, settings: dict[str, Any]) -> None:
        """Get ready for the calls of a function."""
        if self.server is None:
            self.shim = load_shim(self.sources)
            functions = self.config.functions if self.config else {}
            self.server = self.shim.Server(self.input, functions.__getitem__, self.caller.loop if self.caller else None)
        self.server.load(number, settings)

    def cancel(self, call_id: int) -> None:
        """Stop a call that has run out of time."""
        job = self.server.jobs.get(call_id)
        if job is None:
            return
        job.cancel()
        if job is self.job and self.takes_signals and sys.platform != "win32":
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)
