"""Makes processes by forking one that has imported the function, which spares each the imports.

The process that is forked, the template, serves no call. assay sends it the three pipes
of a new process over a socket, and it answers "forked PID", and later "ended PID STATUS".
"""

from __future__ import annotations

import _socket
import contextlib
import gc
import importlib
import importlib.util
import os
import select
import signal
import struct
import sys

from _assay_forkable import has_one_thread, held_resources
from _assay_paths import is_library, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

CONTROL = 3
PIPES = struct.Struct("3i")


def take_control(process_id: int) -> _socket.socket | None:
    """Return assay's socket, unless the interpreter is a wrapper that started Python elsewhere."""
    if os.getpid() != process_id:
        return None
    try:
        control = _socket.socket(fileno=CONTROL)
    except OSError:
        return None
    os.set_inheritable(CONTROL, False)
    return control


class LateImports:
    """A finder that tells the template what libraries import during calls, so that later forks have it.

    It falls silent once the user's code has had a say in what an import would do.
    """

    def __init__(self, pipe: int) -> None:
        self.pipe = pipe
        self.silent = False
        self.surroundings = self.present_surroundings()

    @staticmethod
    def present_surroundings() -> object:
        """Return what a module may read as it is imported."""
        return dict(os.environ), sys.path[:]

    def find_spec(self, name: str, *_: object) -> None:
        """Find nothing."""
        if self.silent:
            return
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
            if frame.f_code.co_name == "find_spec":  # this only asks whether the module is there
                return
            frame = frame.f_back
        if frame.f_code.co_name == "<module>" and not is_own(frame):  # it comes with the library's module
            return
        self.silent = is_own(frame) or self.present_surroundings() != self.surroundings
        if not self.silent:
            with contextlib.suppress(OSError):  # the template is behind, or gone
                os.write(self.pipe, f"{name}\n".encode())


def import_library(name: str) -> None:
    """Import a module if it is a library's. One that fails is left to fail in the call that needs it."""
    with contextlib.suppress(BaseException):
        package = importlib.util.find_spec(name.partition(".")[0])
        if package and package.origin and is_library(package.origin):
            importlib.import_module(name)


class Template:
    """Forks on request, and reports how each fork ended."""

    def __init__(self, control: _socket.socket) -> None:
        self.control = control
        self.forks: set[int] = set()
        self.imports, self.imports_end = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.signals, self.signals_end = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.handler = signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self.signals_end)
        self.safe = True

    def serve(self) -> Sequence[int]:
        """Return only in a fork, with its pipes. The template exits after assay and the last fork are done."""
        sources = [self.signals, self.control.fileno()]
        while self.forks or len(sources) > 1:
            ready = select.select(sources, [], [])[0]
            if self.signals in ready:
                os.read(self.signals, 1 << 16)
                self.reap()
            if self.control.fileno() not in ready:
                continue
            _, attached, _, _ = self.control.recvmsg(1, _socket.CMSG_SPACE(PIPES.size))
            if not attached:
                sources.pop()
                continue
            pipes = PIPES.unpack(attached[0][2])
            if self.fork():
                return pipes
            for pipe in pipes:
                os.close(pipe)
        os._exit(0)  # the exit handlers of the user's code have run in the forks

    def reap(self) -> None:
        """Report the forks that have ended."""
        for fork in list(self.forks):
            ended, status = os.waitpid(fork, os.WNOHANG)
            if ended:
                self.forks.remove(fork)
                self.control.send(b"ended %d %d" % (fork, status))

    def catch_up(self) -> None:
        """Import what the forks have had to import."""
        while self.safe and select.select([self.imports], [], [], 0)[0]:
            resources = held_resources()
            for name in os.read(self.imports, 1 << 20).decode().split():
                import_library(name)
            self.safe = has_one_thread() and held_resources() == resources

    def fork(self) -> bool:
        """Fork if that is still safe, and report whether this is the fork."""
        self.catch_up()
        gc.freeze()  # or the collector would write to every object, and so copy all memory
        try:
            fork = os.fork() if self.safe else None
        except OSError:
            fork = None
        if fork is None:
            self.control.send(b"refused 0 0")
            return False
        if fork:
            os.setpgid(fork, fork)
            self.forks.add(fork)
            self.control.send(b"forked %d 0" % fork)
            return False
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, self.handler)
        self.control.close()
        for pipe in (self.imports, self.signals, self.signals_end):
            os.close(pipe)
        sys.meta_path.insert(0, LateImports(self.imports_end))
        return True


def serve_forks(control: _socket.socket, requests: int, responses: int) -> None:
    """Become the template. This returns in each fork, where the descriptors lead to its own pipes."""
    its_requests, its_responses, its_prints = Template(control).serve()
    os.dup2(its_requests, requests, inheritable=False)
    os.dup2(its_responses, responses, inheritable=False)
    os.dup2(its_prints, 1)
    os.dup2(its_prints, 2)
    for pipe in (its_requests, its_responses, its_prints):
        os.close(pipe)
