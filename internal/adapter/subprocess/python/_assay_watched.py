"""Notes which parts of the evidence a judge or a metric reads."""

from __future__ import annotations

import json
import sys
import types

from _assay_parameters import SetupError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

WATCHED = {"steps", "retrieved"}
# What a judge is shown only if it asks, and how it asks.
WITHHELD = {"metadata": "metadata.COLUMN", "latency_ms": "latency_ms", "cost_usd": "cost_usd"}


class Output(str):
    """An output beside a reference that is no text. It equals the value that it spells in JSON, as "4" does 4."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (int, float, list, dict)):
            return super().__eq__(other)
        try:
            return bool(json.loads(self) == other)
        except ValueError:
            return False

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Watched(dict):  # type: ignore[type-arg]
    """Evidence that notes whether its steps or retrieved documents are read.

    If the application did not report them, a verdict that read them is not to be trusted.
    A copy, as by dict() or **, cannot be watched: it reads the parts that the user's code names.
    """

    named: set[str] = set()

    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        self.read: set[str] = set()
        self.listed = False
        if not isinstance(super().get("reference"), (str, type(None))):
            self["output"] = Output(self["output"])

    def __getitem__(self, key: str) -> Any:
        if key in self.named or not self.listed:
            self.read.add(key)
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[str]:
        # With this defined, Python makes a copy through keys and __getitem__.
        return super().__iter__()

    def keys(self) -> Any:
        """Return the names of the parts, as a dict does."""
        self.listed = True
        return super().keys()

    def items(self) -> Any:
        """Return the parts with their names. To log them as JSON is not to read them."""
        if sys._getframe(1).f_globals.get("__name__") != "json.encoder":
            self.read |= self.named
        return super().items()

    def pop(self, key: str, *default: Any) -> Any:
        """Take out a part of the evidence, as a dict does."""
        self.read.add(key)
        return super().pop(key, *default)

    def get(self, key: str, default: Any = None) -> Any:
        """Return a part of the evidence, as a dict does."""
        self.read.add(key)
        return super().get(key, default)


class JudgeView(Watched):
    """A judge's evidence. What it was not shown must not pass for none."""

    def __missing__(self, key: str) -> Any:
        if key in WITHHELD:
            advice = f"write needs: [{WITHHELD[key]}] beside it"
            raise SetupError(f"it reads {key}, which a judge is shown only if it asks: {advice}")
        raise KeyError(f"{key}: a column of your own is in view['metadata'], with needs: [metadata.{key}]")

    def get(self, key: str, default: Any = None) -> Any:
        """Return a part of the evidence, as a dict does."""
        return self[key] if key in WITHHELD else super().get(key, default)


def names_in(code: types.CodeType) -> set[str]:
    """Return the watched parts that some code has as a name or a text."""
    names = {part for part in WATCHED if part in (*code.co_names, *code.co_varnames, *code.co_consts)}
    return names.union(*(names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)))


def note_names(code: types.CodeType) -> None:
    """Note the watched parts that some of the user's code names."""
    Watched.named.update(names_in(code))
