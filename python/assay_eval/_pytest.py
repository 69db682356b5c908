"""A plugin for pytest, which explains a failed assertion on a rate. Installing the package turns it on."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from ._errors import AssayError
from ._rate import Figure, Rate

# The rates in the failed assertions of the test that is running.
failed: list[Rate] = []


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    """Add the interval to a failed comparison with a rate, or with one of its figures."""
    for side in (left, right):
        rate = side.rate if isinstance(side, Figure) else side
        if isinstance(rate, Rate):
            failed.append(rate)
            return [f"{left!r} {op} {right!r}", *rate.explain().splitlines()]
    return None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    """Add the first failing cases as a section, since pytest cuts an assertion's message to a few lines."""
    report = (yield).get_result()
    if failed and hasattr(report.longrepr, "addsection"):
        try:
            cases = failed[-1].first_failures()
        except AssayError as error:  # as when a fixture has removed the project
            cases = str(error)
        report.longrepr.addsection("assay: the first failing cases", cases)
    failed.clear()
