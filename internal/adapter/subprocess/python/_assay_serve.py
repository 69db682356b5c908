"""Serves one function to assay, as JSON lines."""

from __future__ import annotations

import _thread
import faulthandler
import json
import os
import signal
import sys
import time

from _assay_failures import describe, facts_of
from _assay_files import OpenedFiles, follow_imports
from _assay_hooks import install
from _assay_labels import Execution
from _assay_loading import load
from _assay_parameters import SetupError, adapt
from _assay_pipes import send_line, take_pipes
from _assay_results import settle, to_json
from _assay_watched import WATCHED, Watched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GREETING = 0


def guard_process() -> None:
    """Show the stack on a crash or a timeout, and never outlive assay."""
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)
        parent = os.getppid()

        def watch_parent() -> None:
            while os.getppid() == parent:
                time.sleep(1)
            os.killpg(0, signal.SIGKILL)

        _thread.start_new_thread(watch_parent, ())


def main(settings: dict[str, Any]) -> None:
    """Load the function, say so, and answer requests until the input ends."""
    requests, responses = take_pipes()
    encode = json.JSONEncoder(default=to_json).encode
    variables = dict(os.environ)

    def encoded(response: dict[str, object]) -> str:
        # assay scrubs the keys that the function loads. Comparing them all would slow every call.
        nonlocal variables
        now = variables
        if response["id"] == GREETING or "error" in response or len(os.environ) != len(variables):
            now = dict(os.environ)
            response["set_variables"] = dict(now.items() - variables.items())
        line = encode(response)
        variables = now
        return line

    def send(response: dict[str, object]) -> None:
        send_line(responses, encoded(response))

    guard_process()
    follow_imports(responses)
    opened = OpenedFiles(responses)
    opened.follow()
    install(settings, lambda reason: send_line(responses, encode({"unattributed": reason})))
    try:
        call = adapt(load(settings), settings["not_context"])
    except BaseException as error:
        message = str(error) if isinstance(error, SetupError) else describe(error)
        if isinstance(error, ImportError):
            message += f"The interpreter is {sys.executable}; the key interpreter names another."
        send({"id": GREETING, "error": message, "fatal": True})
        return
    send({"id": GREETING, "result": None})

    for line in requests:
        request = json.loads(line)
        args = request["args"]
        opened.command = ""
        if settings["role"] in ("judge", "metric"):
            args[0] = Watched(args[0])
        try:
            # Encoding reads the streams within a result, which may call a model.
            with Execution(request.get("relay")):
                response = {"id": request["id"], "result": settle(call(args))}
                if args and isinstance(args[0], Watched):
                    response["read"] = list(args[0].read & WATCHED)
                if settings["role"] == "target" and len(args) > 1:
                    response["state"] = args[1].get("state")
                answer = encoded(response)
            send_line(responses, answer)
        except SetupError as error:
            send({"id": request["id"], "error": str(error), "fatal": True})
        except BaseException as error:
            send({"id": request["id"], "error": describe(error), "exception": facts_of(error, set())})
