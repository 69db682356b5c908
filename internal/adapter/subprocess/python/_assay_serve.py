"""Serves one function to assay, as JSON lines."""

from __future__ import annotations

import _thread
import faulthandler
import json
import os
import signal
import sys
import time

from _assay_calls import Call, Replies, Served, encode
from _assay_failures import describe
from _assay_files import OpenedFiles, follow_imports
from _assay_hooks import install
from _assay_loading import load
from _assay_parameters import SetupError
from _assay_paths import StandardImports
from _assay_pipes import take_pipes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

GREETING = 0


def show_stacks() -> None:
    """Show the stack on a crash or a timeout."""
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)


def end_with_parent() -> None:
    """Never outlive assay, or the template. This takes a thread."""
    if sys.platform != "win32":
        parent = os.getppid()

        def watch_parent() -> None:
            while os.getppid() == parent:
                time.sleep(1)
            os.killpg(0, signal.SIGKILL)

        _thread.start_new_thread(watch_parent, ())


def serve_in_turn(served: Served, requests: BinaryIO, opened: OpenedFiles) -> None:
    """Answer one request at a time, in the main thread."""
    for line in requests:
        opened.commands.clear()
        with Call(served, json.loads(line)) as call:
            call.answer(call.start())


def main(settings: dict[str, Any]) -> None:
    """Load the function, say so, and answer requests until the input ends."""
    control = None
    if settings["may_fork"]:
        from _assay_fork import serve_forks, take_control
        from _assay_forkable import ImportWatch

        control = take_control(settings["process_id"])
    requests, responses = take_pipes()
    replies = Replies(responses)
    show_stacks()
    imports = ImportWatch() if control else None
    if not imports:
        end_with_parent()
    follow_imports(responses)
    opened = OpenedFiles(responses)
    opened.follow()
    install(settings, replies.stop_sharing)
    if settings["shared"]:
        from _assay_interference import Interference
        from _assay_shared import SharedServer

        interference = Interference(replies.stop_sharing)
    try:
        served = Served(load(settings), settings, replies)
    except BaseException as error:
        message = str(error) if isinstance(error, SetupError) else describe(error)
        if isinstance(error, ImportError):
            message += f"The interpreter is {sys.executable}; the key interpreter names another."
        replies.send(encode({"id": GREETING, "error": message, "fatal": True}), check_variables=True)
        return
    if served.is_async:
        with StandardImports():
            import asyncio  # noqa: F401  # or the first call's latency would include it

    forks = imports is not None and imports.finish() and not opened.has_written()
    replies.send(encode({"id": GREETING, "result": None, "forks": forks}), check_variables=True)
    if control:
        if forks:
            serve_forks(control, requests.fileno(), responses.fileno())
        control.close()
        end_with_parent()
    if settings["shared"]:
        SharedServer(served, interference).serve(requests)
    else:
        serve_in_turn(served, requests, opened)
