"""Runs commands in one project, with one configuration."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ._command import Command, Progress
from ._errors import AssayError
from ._progress import ProgressLine

if TYPE_CHECKING:
    from ._config import Config

LOCK_WAIT = 0.5
WAITING = "Waiting for another assay, which is evaluating the same arm.\n"


def flags(options: Mapping[str, object]) -> list[str]:
    """Spell keyword arguments as flags. A list repeats its flag, and None or False leaves it out."""
    spelt = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, (list, tuple, set)) else [given]:
            if value is True:
                spelt.append(flag)
            elif value is not None and value is not False:
                spelt.append(f"{flag}={value}")
    return spelt


def error_in(outcome: Mapping[str, Any]) -> AssayError | None:
    """Return the exception for a command that could not evaluate."""
    problem = outcome.get("error")
    if problem is None:
        return None
    return AssayError(problem["code"], problem["message"], (problem["next"] or {}).get("command"))


class Session(NamedTuple):
    """A project's folder, and the keys that were given in place of its own."""

    folder: str
    config: Config | None = None

    def attempt(
        self, command: str, *subjects: str, progress: bool | Callable[[Progress], None] = False, **options: object
    ) -> dict[str, Any]:
        """Run a command, and return its outcome even if that is an error. It waits its turn for a locked arm."""
        folder = [] if self.folder == os.getcwd() else ["--dir", self.folder]
        arguments = [*folder, *command.split(), *flags(options), "--", *subjects]
        line, has_waited = ProgressLine(), False
        show = line if progress is True else progress or (lambda _: None)
        try:
            while True:
                outcome = Command(arguments, self.config, show).run()
                if outcome.get("error", {}).get("code") != "locked":
                    return self.reworded(outcome)
                if not has_waited:
                    sys.stderr.write(WAITING)
                has_waited = True
                time.sleep(LOCK_WAIT)
        finally:
            line.erase()

    def reworded(self, outcome: dict[str, Any]) -> dict[str, Any]:
        """Return an outcome whose error suits the keys that were given."""
        if self.config is None or "error" not in outcome:
            return outcome
        problem = outcome["error"]
        message = self.config.reword(problem["message"])
        command = (problem["next"] or {}).get("command") or ""
        advised = problem["next"] if self.config.reword(command) == command else None
        return {**outcome, "error": {**problem, "message": message, "next": advised}}

    def run(self, command: str, *subjects: str, **options: Any) -> dict[str, Any]:
        """Run a command, and raise its error."""
        outcome = self.attempt(command, *subjects, **options)
        error = error_in(outcome)
        if error is not None:
            raise error
        return outcome
