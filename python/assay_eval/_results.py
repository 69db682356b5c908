"""What commands give back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn

from ._errors import AssayError
from ._rate import Estimate


def pick(noun: str, name: str, known: Mapping[str, Any]) -> Any:
    """Return what a name stands for, or say what the names are."""
    if name not in known:
        raise AssayError("not_found", f"there is no {noun} named {name!r}: there is {', '.join(known) or 'none'}")
    return known[name]


class Result:
    """The result of a command. It prints as it does on a terminal, and a notebook shows it with its tables."""

    data: Any
    """What the command prints with --json."""

    def __init__(self, outcome: Mapping[str, Any]) -> None:
        self.data = outcome.get("result")
        self._text: str = outcome["text"].rstrip()
        self._html: str = outcome["html"]
        self._negative: bool = outcome["negative"]

    def __bool__(self) -> bool:
        """Be false where the command would exit with 1."""
        return not self._negative

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        answer = " ".join(self._text.partition("\n\n")[0].split())
        return f"<{type(self).__name__}: {answer}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self._text)

    def _repr_html_(self) -> str | None:
        return self._html or None


class Comparison(Result):
    """B against A, case by case."""

    @property
    def verdict(self) -> str:
        """BETTER, WORSE or INCONCLUSIVE."""
        return str(self.data["verdict"])

    def __getitem__(self, name: str) -> Estimate:
        """Return the difference on a criterion or a metric: B minus A."""
        differences = {r["criterion"]: r["difference"] for r in self.data["criteria"] or ()}
        differences.update({r["metric"]: r["difference"] for r in self.data["metrics"] or ()})
        return Estimate(pick("criterion or metric", name, differences))

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison is neither true nor false: look at its verdict")


class Decision(Result):
    """A gate's answer. It is true if the release is accepted."""

    @property
    def accepted(self) -> bool:
        """Whether every requirement of the contract passed."""
        return not self._negative
