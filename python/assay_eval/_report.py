"""The report on one or more runs."""

from __future__ import annotations

import importlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NoReturn

from ._errors import AssayError
from ._rate import Estimate, Rate
from ._results import Comparison, Decision, Result, pick
from ._session import Session, error_in

# How many failing cases an assertion shows.
FIRST_FAILURES = 5


class Report(Result):
    """The estimates of some runs. `report["correct"]` is a criterion's pass rate."""

    def __init__(self, session: Session, outcome: Mapping[str, Any], part: Mapping[str, object]) -> None:
        """Part holds the flags that the report is narrowed by, and the one that breaks it down."""
        super().__init__(outcome)
        self._session, self._flags = session, part
        self._part = {flag: value for flag, value in part.items() if flag != "by"}
        self._rates: list[dict[str, Any]] = outcome.get("rates", [])

    @property
    def runs(self) -> list[str]:
        """The IDs of the runs, which work in any command in place of an arm's name."""
        return [run["id"] for run in self.data["runs"]]

    @property
    def run(self) -> str:
        """The ID of the only run."""
        return str(self._only_run()["id"])

    def _only_run(self) -> Any:
        runs = self.data["runs"]
        if len(runs) > 1:
            listed = ", ".join(f"{run['arm']} on {run['evaluation']}" for run in runs)
            advice = f"choose one, as in report.of({runs[0]['arm']!r}, {runs[0]['evaluation']!r})"
            raise AssayError("ambiguous", f"the report has several runs ({listed}): {advice}")
        return runs[0]

    def of(self, arm: str, evaluation: str | None = None) -> Report:
        """Return the report on one arm, or on its run of one evaluation."""
        pick("arm", arm, {run["arm"]: run for run in self.data["runs"]})
        runs = {run["evaluation"]: run["id"] for run in self.data["runs"] if run["arm"] == arm}
        chosen = runs.values() if evaluation is None else [pick("evaluation", evaluation, runs)]
        return self._report_on(*chosen)

    def refresh(self) -> Report:
        """Return the report on the same runs as it is now, as after labelling. It calls nothing."""
        return self._report_on(*self.runs)

    def _report_on(self, *runs: str) -> Report:
        outcome = self._session.attempt("report", *runs, progress=False, **self._flags)
        return checked(self._session, outcome, self._flags)

    def __getitem__(self, criterion: str) -> Rate:
        run = self._only_run()
        best = pick("criterion", criterion, {rate["criterion"]: rate for rate in self._rates})
        return Rate(best, next(c for c in run["criteria"] if c["criterion"] == criterion), self._first_failures)

    def __iter__(self) -> Iterator[str]:
        """Yield the names of the criteria."""
        return iter(dict.fromkeys(rate["criterion"] for rate in self._rates))

    def __bool__(self) -> NoReturn:
        raise TypeError('a report is neither true nor false: test a rate, as in report["correct"] >= 0.9')

    def metric(self, name: str, statistic: Literal["mean", "p50", "p95"] = "mean") -> Estimate:
        """Return the mean or a quantile of a metric, such as latency or cost."""
        metrics = {metric["metric"]: metric for metric in self._only_run()["metrics"]}
        return Estimate(pick("metric", name, metrics)[statistic])

    def _first_failures(self, criterion: str) -> str:
        states = {"failed": True, "unknown": self[criterion].data["verdicts"]["unknown"] > 0}
        shown = self._session.run("show", self.run, criterion=criterion, limit=FIRST_FAILURES, **states, **self._part)
        return str(Result(shown))

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each trace, as `assay export` writes it: its case, output, verdicts and reasons."""
        with tempfile.TemporaryDirectory(prefix="assay-") as folder:
            path = os.path.join(folder, "rows.jsonl")
            self._session.run("export", *self.runs, out=path, **self._part)
            with open(path, "rb") as file:
                return [json.loads(line) for line in file]

    def to_pandas(self, what: Literal["cases", "rates"] = "cases") -> Any:
        """Return a DataFrame with a row for each trace, or for each run and criterion. It needs pandas."""
        pandas = importlib.import_module("pandas")
        rows = pick("table", what, {"cases": self.rows, "rates": self._rate_rows})()
        frame = pandas.DataFrame(rows)
        # pandas makes floats of whole numbers in a column with gaps, which would round a long ID.
        long = {name for row in rows for name, value in row.items() if isinstance(value, int) and abs(value) > 2**53}
        for name in long:
            if frame[name].dtype.kind == "f":
                frame[name] = pandas.Series([row.get(name) for row in rows], dtype=object)
        return frame

    def _rate_rows(self) -> list[dict[str, Any]]:
        names = ("arm", "run", "criterion", "basis")
        return [{**{name: rate[name] for name in names}, **rate["best"]} for rate in self._rates]

    def compare(self, against: Report | str = "baseline", **options: object) -> Comparison:
        """Say whether this run is better or worse than another report's, an arm's or the baseline."""
        other = against.run if isinstance(against, Report) else against
        options = {"evaluation": self._only_run()["evaluation"], **self._part, **options}
        return Comparison(self._session.run("compare", other, self.run, **options))

    def assert_no_worse_than(self, against: Report | str = "baseline", **options: object) -> Comparison:
        """Raise an AssertionError, with the interval and the cases that flipped, if this run is shown to be worse.

        Too few cases to tell is a pass, but UNKNOWN verdicts that could hide a fall are not.
        To require proof, gate on a contract's no_worse_than.
        """
        __tracebackhide__ = True
        comparison = self.compare(against, **{"flipped": FIRST_FAILURES, **options})
        if against != "baseline" and comparison.data["a"]["run"] == self.run:
            advice = f'name another, such as "{self._only_run()["arm"]}~1" for the run before, or "baseline"'
            raise AssayError("invalid_request", f"run {self.run} would be compared with itself: {advice}")
        if comparison.verdict == "WORSE":
            raise AssertionError(str(comparison))
        results = [*(comparison.data["criteria"] or ()), *(comparison.data["metrics"] or ())]
        if any(result["decides"] and result.get("verdict_if_filled") == "WORSE" for result in results):
            raise AssertionError(f"UNKNOWN verdicts could hide that it is worse.\n{comparison}")
        return comparison

    def promote(self, reason: str) -> Result:
        """Make this run the baseline. Commit the file that this writes in data/baselines."""
        return Result(self._session.run("run-promote", self.run, reason=reason))

    def gate(self, contract: str | os.PathLike[str], **options: object) -> Decision:
        """Accept or reject this run by a contract, under the cases and criteria that it was evaluated with."""
        return Decision(self._session.run("gate", os.fspath(contract), arm=self.run, **options))

    def command(self, command: str, *arguments: str, **options: object) -> Result:
        """Do as Project.command does, with the target, cases and criteria of this report."""
        return Result(self._session.run(command, *arguments, **options))


def checked(session: Session, outcome: Mapping[str, Any], part: Mapping[str, object]) -> Report:
    """Return a command's report. If the command failed, raise its error with whatever report it has."""
    error = error_in(outcome)
    if error is None:
        return Report(session, outcome, part)
    if "result" in outcome:
        error.report = Report(session, outcome, part)
        causes = [cause["message"] for run in error.report.data["runs"] for cause in run["error_messages"] or ()]
        error.message = "\n".join([error.message, *(cause for cause in causes[:3] if cause not in error.message)])
    raise error
