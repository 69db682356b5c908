"""Describes an exception, in words and as the facts that tell an outage from a crash."""

from __future__ import annotations

import importlib
import os

from _assay_paths import PROJECT, StandardImports, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

LONGEST_FACT = 8192
MOST_CAUSES = 32


def describe(error: BaseException) -> str:
    """Format an exception with only the user's frames, and paths relative to the project."""
    with StandardImports():
        import traceback

    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if frame.filename not in ("<string>", importlib.__file__)
        and not frame.filename.startswith("<frozen ")
    ]
    return "".join(report.format()).replace(f'File "{PROJECT}{os.sep}', 'File "')


def first(kind: type, source: object, *paths: str) -> Any:
    """Return the first value of a type at some dotted paths, which may cross attributes and keys."""
    for path in paths:
        value: Any = source
        try:
            for name in path.split("."):
                value = value[name] if hasattr(value, "keys") and name in value else getattr(value, name)
        except Exception:  # a property may raise anything, as for a body that was never read
            continue
        if isinstance(value, kind):
            return value
    return None


def exchange_in(source: object) -> dict[str, object]:
    """Return the HTTP exchange that an exception or a response carries, under any client's names."""
    with StandardImports():
        import contextlib

    status = first(
        int, source, "status_code", "status", "code", "response.status_code", "response.ResponseMetadata.HTTPStatusCode"
    )
    if status is None or not 400 <= status < 600:
        status = 0
    body = first(str, source, "response.text", "text") or first(dict, source, "body", "details") or ""
    if status and not body and first(object, source, "fp.length"):
        with contextlib.suppress(Exception):  # urllib leaves the body on a connection that may be gone
            body = first(object, source, "read")(LONGEST_FACT).decode(errors="replace")
    url = first(object, source, "request.url", "request_info.url", "url", "kwargs.endpoint_url") or ""
    return {
        "status": int(status),
        "url": str(url),
        "body": str(body)[:LONGEST_FACT],
        "retry_after": first(str, source, "response.headers.retry-after", "headers.retry-after"),
    }


def is_accidental(error: BaseException) -> bool:
    """Report whether an exception came of an operation that failed, and not of a raise statement."""
    with StandardImports():
        import opcode

    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or isinstance(error, SystemExit):
        return False
    return opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] not in ("RAISE_VARARGS", "RERAISE")


def facts_of(error: BaseException, seen: set[int]) -> dict[str, object]:
    """Return what assay needs in order to tell an outage from a crash."""
    with StandardImports():
        import errno
        import traceback

    def chain(others: Iterable[object]) -> list[dict[str, object]]:
        return [
            facts_of(other, seen)
            for other in others
            if isinstance(other, BaseException) and id(other) not in seen and len(seen) < MOST_CAUSES
        ]

    seen.add(id(error))
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    replies = [
        exchange_in(value)
        for frame in filter(is_own, frames)
        for value in list(frame.f_locals.values())
        if type(value).__name__ in ("Response", "ClientResponse", "HTTPResponse")
    ]
    group = first(tuple, error, "exceptions") or ()
    return {
        "classes": [f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__],
        "message": "".join(traceback.format_exception_only(type(error), error))[:LONGEST_FACT],
        "code": errno.errorcode.get(first(int, error, "errno")),
        "origin": first(str, frames[-1].f_globals, "__name__") if frames else "",
        "own": not frames or is_own(frames[-1]),
        "accidental": is_accidental(error),
        "members": chain(group),
        "causes": chain([error.__cause__, first(BaseException, error, "reason"), *error.args]),
        "during": chain([error.__context__]) + replies,
        **({} if isinstance(error, SystemExit) else exchange_in(error)),
    }
