"""Makes one call of a function, and sends the reply. Any number may be under way, in any threads."""

from __future__ import annotations

import _thread
import json
import os
import time

from _assay_failures import describe, facts_of
from _assay_hooks import is_cut_off
from _assay_labels import Execution
from _assay_loop import is_async
from _assay_parameters import SetupError, adapt
from _assay_pipes import send_line
from _assay_results import settle, to_json
from _assay_watched import WATCHED, JudgeView, Watched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

encode = json.JSONEncoder(default=to_json).encode


class Replies:
    """The way back to assay."""

    def __init__(self, responses: BinaryIO) -> None:
        self.responses = responses
        self.variables = dict(os.environ)
        self.sending = _thread.allocate_lock()

    def tell(self, message: dict[str, object]) -> None:
        """Send a line that holds nothing of the user's."""
        send_line(self.responses, encode(message))

    def send(self, line: str, *, check_variables: bool) -> None:
        """Send a reply, after any variables that the function has set, so that assay can scrub keys from it.

        To compare them all would slow every call. So unless asked, it does that only if their number has changed.
        """
        with self.sending:
            if check_variables or len(os.environ) != len(self.variables):
                now = dict(os.environ)
                self.tell({"set_variables": dict(now.items() - self.variables.items())})
                self.variables = now
            send_line(self.responses, line)

    def stop_sharing(self, reason: str) -> None:
        """End a shared process at once, before its calls can do each other harm."""
        self.tell({"unshareable": reason})
        os._exit(1)


class Served:
    """A function, ready to be called."""

    def __init__(self, function: Callable[..., object], settings: dict[str, Any], replies: Replies) -> None:
        self.invoke = adapt(function, settings["not_context"], settings["not_view"])
        self.is_async = is_async(function)
        self.role: str = settings["role"]
        self.replies = replies
        # It is shown each traceback before that is sent.
        self.on_failure: Callable[[str], None] = lambda _: None


class Call:
    """A context in which to start a function and take its answer. Leaving it sends the answer or the exception."""

    def __init__(self, served: Served, request: dict[str, Any]) -> None:
        self.served, self.id, self.args = served, request["id"], request["args"]
        if served.role == "judge":
            self.args[0] = JudgeView(self.args[0])
        elif served.role == "metric":
            self.args[0] = Watched(self.args[0])
        self.execution = Execution(request.get("relay"))
        self.began = time.perf_counter()
        self.line = ""
        self.ended = False

    def __enter__(self) -> Call:
        self.execution.__enter__()
        return self

    def start(self) -> Any:
        """Call the function."""
        return self.served.invoke(self.args)

    def answer(self, value: object) -> None:
        """Read what the function returned to its end, which may call a model."""
        response = {"result": settle(value)}
        if self.args and isinstance(self.args[0], Watched):
            response["read"] = list(self.args[0].read & WATCHED)
        if self.served.role == "target" and len(self.args) > 1:
            response["state"] = self.args[1].get("state")
        self.line = encode({"id": self.id, **response})

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        took = time.perf_counter() - self.began
        self.execution.__exit__()
        if isinstance(error, SetupError):
            self.line = encode({"id": self.id, "error": str(error), "fatal": True})
        elif error is not None:
            report = describe(error)
            self.served.on_failure(report)
            self.line = encode({"id": self.id, "error": report, "exception": facts_of(error, set())})
        self.ended = True
        cut_off = ', "cut_off": true' if is_cut_off() else ""
        self.served.replies.send(f'{self.line[:-1]}, "took": {took}{cut_off}}}', check_variables=error is not None)
        return True
