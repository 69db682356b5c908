"""Estimates, and the assertions on a pass rate."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

# What a rate may miss a threshold by through the rounding of floats alone.
ROUNDING = 1e-12


def number(value: float | None, otherwise: float) -> float:
    """Return a number of the JSON, where null stands for one that JSON lacks."""
    return otherwise if value is None else value


class Estimate:
    """A figure with its 95% interval."""

    point: float
    """The figure. It is NaN if there is none, so that no comparison with it holds."""
    low: float
    high: float
    n: int
    method: str
    unknown_rate: float
    """The share of verdicts that were UNKNOWN, and are left out of the figure."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.point = number(fields["point"], math.nan)
        unbounded = math.nan if fields["point"] is None else math.inf
        self.low, self.high = number(fields["low"], -unbounded), number(fields["high"], unbounded)
        self.n, self.method, self.unknown_rate = fields["n"], fields["method"], fields["unknown_rate"]

    def __repr__(self) -> str:
        return f"Estimate(point={self.point:.4g}, low={self.low:.4g}, high={self.high:.4g}, n={self.n})"

    def __bool__(self) -> NoReturn:
        raise TypeError("an estimate is neither true nor false: compare it with a threshold")


class Figure(float):
    """A number that knows its rate, so that pytest can explain an assertion on it."""

    rate: Rate

    def __reduce__(self) -> tuple[type[float], tuple[float]]:
        return float, (float(self),)


class Rate(Estimate):
    """The best estimate of a criterion's pass rate: corrected by labels if there are enough, else as judged.

    `rate >= 0.9` holds only if the evidence shows it, as in a gate: an UNKNOWN counts as a
    failure, and a corrected rate goes by the low end of its interval.
    """

    criterion: str
    basis: str
    """What the figure rests on: exact, as_judged, own_labels, labels_alone, borrowed or none."""
    data: Mapping[str, Any]
    """The criterion's part of the report's JSON."""

    def __init__(self, best: Mapping[str, Any], data: Mapping[str, Any], list_cases: Callable[[str], str]) -> None:
        super().__init__(best["best"])
        self.criterion, self.basis, self.data = best["criterion"], best["basis"], data
        self.point, self.low, self.high = (self._figure(value) for value in (self.point, self.low, self.high))
        self._least, self._most = number(best["least"], math.nan), number(best["most"], math.nan)
        self._arm, self._text, self._list_cases = best["arm"], best["text"], list_cases

    def _figure(self, value: float) -> float:
        figure = Figure(value)
        figure.rate = self
        return figure

    def __repr__(self) -> str:
        return f"<{self.criterion}: {self._text}, {self.basis}>"

    def __ge__(self, threshold: float) -> bool:
        return self._least >= share(threshold) - ROUNDING

    def __gt__(self, threshold: float) -> bool:
        return self._least > share(threshold) + ROUNDING

    def __le__(self, threshold: float) -> bool:
        return self._most <= share(threshold) + ROUNDING

    def __lt__(self, threshold: float) -> bool:
        return self._most < share(threshold) - ROUNDING

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (int, float)):
            return self >= other and self <= other
        return self is other

    __hash__ = object.__hash__

    def assert_at_least(self, threshold: float) -> None:
        """Raise an AssertionError, with the interval and the first failing cases, unless `self >= threshold`."""
        __tracebackhide__ = True
        if not self >= threshold:
            claim = f"{self.criterion} is not shown to be at least {threshold * 100:g}%"
            raise AssertionError(f"{claim}\n{self.explain()}\n\n{self.first_failures()}")

    def explain(self) -> str:
        """Return the rate with its interval, and what is held against it."""
        unknown = self.data["verdicts"]["unknown"]
        lines = [f'{self._arm} on "{self.criterion}": {self._text}, with its 95% interval. Basis: {self.basis}.']
        if self.data["corrected"] is not None:
            lines.append("A corrected rate is held to a threshold by the unfavourable end of its interval.")
        elif unknown:
            lines.append(f"Left out of that rate, and counted against a threshold: {unknown} UNKNOWN.")
        return "\n".join([*lines, self.data["note"]]).rstrip()

    def first_failures(self) -> str:
        """Return the first cases that failed or were UNKNOWN, with the reasons."""
        return self._list_cases(self.criterion)


def share(threshold: float) -> float:
    """Refuse a threshold that is written as a percentage."""
    if not 0 <= threshold <= 1:
        raise ValueError(f"a rate is from 0 to 1, so write 0.9 for 90%, and not {threshold}")
    return threshold
