"""The exception for whatever makes the command exit with 2."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Report


class AssayError(Exception):
    """assay could not evaluate. Failing cases, WORSE and Reject are results, and raise nothing."""

    code: str
    """What went wrong, such as "not_found". The codes are in docs/errors.md, and are never renamed."""
    command: str | None
    """The command that the message advises first, if any."""
    report: Report | None = None
    """What was done, if a run is incomplete or was stopped."""

    def __init__(self, code: str, message: str, command: str | None = None) -> None:
        super().__init__(code, message, command)
        self.code, self.message, self.command = code, message, command

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"
