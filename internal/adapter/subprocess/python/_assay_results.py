"""Reads what a function returned to its end, and gives it a JSON form."""

from __future__ import annotations

import os

from _assay_failures import describe
from _assay_libraries import ANSWER, EVENTS, dump, unwrap
from _assay_loop import wait_for
from _assay_paths import StandardImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator
    from typing import Any

LIST_KEYS = ("messages", "tool_calls", "retrieved", "attachments")


def drain(value: Any) -> list[object] | None:
    """Return what a generator or a stream yields, or None for any other value."""

    async def gather(chunks: AsyncIterator[object]) -> list[object]:
        return [chunk async for chunk in chunks]

    # litellm's streams have both methods, and only this one always works.
    if hasattr(type(value), "__aiter__"):
        return wait_for(gather(value))
    if hasattr(type(value), "__next__"):
        return list(value)
    return None


def is_pending(value: object) -> bool:
    """Report whether a value is still to be awaited or read."""
    return any(hasattr(type(value), method) for method in ("__await__", "__next__", "__aiter__", "add_done_callback"))


def settle(value: Any, key: str = "output") -> object:
    """Await a coroutine or a future, and read a stream to its end.

    The key is the value's name in the result, which says whether a stream is text or a list.
    """
    value = unwrap(value)
    while hasattr(type(value), "__await__"):
        value = unwrap(wait_for(value))
    if hasattr(type(value), "add_done_callback"):
        value = unwrap(value.result())
    if key == "output":
        answer = value.get("output") if isinstance(value, dict) else value
        if isinstance(answer, BaseException):
            raise answer
    if isinstance(value, dict) and key == "output":
        return {name: settle(member, name) if is_pending(member) else member for name, member in value.items()}
    chunks: Any = drain(value)
    if chunks is None:
        return value
    if key in LIST_KEYS:
        return chunks
    if all(isinstance(chunk, str) for chunk in chunks):
        return "".join(chunks)
    if all(isinstance(chunk, bytes) for chunk in chunks):
        return b"".join(chunks).decode()
    return {EVENTS: chunks} if key == "output" else chunks


def to_json(value: Any) -> object:
    """Convert what json cannot: pydantic models, dataclasses, arrays, enums, dates, sets and streams."""
    with StandardImports():
        import dataclasses
        import decimal
        import enum
        import uuid

    if isinstance(value, BaseException):
        return describe(value)
    unwrapped = unwrap(value)
    if unwrapped is not value:
        # Within other data, only a run's answer is wanted.
        data = settle(unwrapped, "")
        return data[ANSWER]["output"] if isinstance(data, dict) and ANSWER in data else data
    if hasattr(value, "model_dump"):
        return dump(value)
    if dataclasses.is_dataclass(value):
        return settle({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if type(value).__name__ == "float32":  # numpy's tolist would make 0.10000000149 of 0.1
        return float(str(value))
    for method in ("tolist", "isoformat", "to_dict", "dict"):
        if callable(getattr(value, method, None)):
            return getattr(value, method)()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, (uuid.UUID, os.PathLike)):
        return str(value)
    if is_pending(value):
        return settle(value, "")
    raise TypeError(f"a {type(value).__name__} in the result or the state has no JSON form")
