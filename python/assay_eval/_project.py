"""Projects, and the evaluation of functions and cases that are in memory."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Union

from ._command import AsyncCaller, Progress, async_caller
from ._errors import AssayError
from ._report import Report, checked
from ._results import Comparison, Decision, Result
from ._session import Session

Path = Union[str, "os.PathLike[str]"]
Function = Callable[..., object]
# A function, its address such as "app.py:answer", or the keys of an arm.
Target = Union[Function, str, Mapping[str, object]]
# Rows, a table, a file, or the keys of a dataset.
Cases = Union[Iterable[object], Path, Mapping[str, object]]
# For each name, a function that judges, or the keys of a criterion.
Criteria = Mapping[str, Union[Function, Mapping[str, object]]]


class Project:
    """The project that a folder is in: its assay.yaml and its stored runs."""

    def __init__(self, path: Path = ".") -> None:
        """Path is a folder, or its assay.yaml. Nothing is read until it is needed."""
        path = os.path.abspath(path)
        self.path: str = os.path.dirname(path) if os.path.basename(path) == "assay.yaml" else path

    def __repr__(self) -> str:
        return f"Project({self.path!r})"

    def evaluate(
        self,
        *arms: str,
        target: Target | None = None,
        cases: Cases | None = None,
        criteria: Criteria | None = None,
        name: str | None = None,
        dataset: str | None = None,
        fields: Mapping[str, object] | None = None,
        evaluation: str | Sequence[str] | None = None,
        split: Literal["train", "dev", "test"] | None = None,
        sample: int | None = None,
        repeats: int | None = None,
        concurrency: int | None = None,
        max_cost_usd: float | None = None,
        note: str | None = None,
        fresh: bool = False,
        resume: bool = False,
        progress: bool | Callable[[Progress], None] = True,
        **config: object,
    ) -> Report:
        """Run some arms or all of them, judge the traces and report, as `assay eval` does.

        Target, cases and criteria each take the place of the project's own, for this call. Name
        names the target's arm, dataset names the cases, and fields says which column is which.
        Note says what you are trying, to know the run by later.
        Config has the other keys of assay.yaml, in which a function may stand for {python: ...}.

        Async functions run side by side. Plain ones run one at a time in this thread, unless
        a concurrency is given. Progress may be a function, which is called a few times a second.
        """
        from ._config import Config, arm_name  # only here, to keep the package quick to import

        given, keys = Config(), None
        if cases is not None:
            keys = given.set_cases(cases, dataset, fields)
        elif dataset is not None or fields is not None:
            raise AssayError("invalid_request", "dataset and fields describe cases, but none are given")
        if target is not None:
            given.keys["arms"] = {name or arm_name(target): arm_keys(target, keys)}
        elif name is not None:
            raise AssayError("invalid_request", "name names a target, but none is given")
        given.finish({"criteria": criteria, **config}, concurrency)
        session = Session(self.path, given if given.keys else None)
        outcome = session.attempt(
            "eval",
            progress=progress,
            arm=arms,
            evaluation=evaluation,
            split=split,
            sample=sample,
            repeats=repeats,
            concurrency=concurrency,
            max_cost_usd=max_cost_usd,
            note=note,
            fresh=fresh,
            resume=resume,
        )
        return checked(session, outcome, {})

    async def evaluate_async(self, *arms: str, **arguments: Any) -> Report:
        """Do as evaluate does, with async functions on the running event loop, which stays free."""
        return await off_loop(lambda: self.evaluate(*arms, **arguments))

    def report(
        self,
        *arms: str,
        evaluation: str | None = None,
        split: Literal["train", "dev", "test"] | None = None,
        tag: str | Sequence[str] | None = None,
        since: str | None = None,
        until: str | None = None,
        by: str | None = None,
    ) -> Report:
        """Report on stored runs, by their IDs or as their arms' latest. It calls nothing."""
        session = Session(self.path)
        part: dict[str, Any] = {"split": split, "tag": tag, "since": since, "until": until, "by": by}
        return checked(session, session.attempt("report", *arms, evaluation=evaluation, **part), part)

    def runs(self, *arms: str, limit: int | None = None) -> Result:
        """List the runs of some arms or of all, each with its rates, its note and what changed."""
        return self.command("runs", *arms, limit=limit)

    def compare(self, a: Report | str, b: Report | str | None = None, **options: object) -> Comparison:
        """Say whether b is better or worse than a. Each is a report, an arm, "ARM~1", a run's ID or "baseline".

        Given one alone, compare it with the run before it.
        """
        if b is None:
            if isinstance(a, Report):
                return a.compare(a.run + "~1", **options)
            return Comparison(Session(self.path).run("compare", a, **options))
        if isinstance(b, Report):
            return b.compare(a, **options)
        return Comparison(Session(self.path).run("compare", a.run if isinstance(a, Report) else a, b, **options))

    def gate(self, contract: Path, arm: Report | str, **options: object) -> Decision:
        """Accept or reject a run by a contract, which is a file or a name in data/contracts."""
        if isinstance(arm, Report):
            return arm.gate(contract, **options)
        return Decision(Session(self.path).run("gate", os.fspath(contract), arm=arm, **options))

    def command(self, command: str, *arguments: str, **options: object) -> Result:
        """Run any command, as in command("labels draw", arm="v1", out="sheet.csv"). Options are its flags."""
        return Result(Session(self.path).run(command, *arguments, **options))


def arm_keys(target: Target, dataset: Mapping[str, object] | None) -> object:
    """Return the keys of a target's arm. Recorded outputs are in the cases, unless they name a file."""
    if not isinstance(target, Mapping):
        return {"python": target}
    recorded = target.get("recorded")
    if dataset is not None and isinstance(recorded, Mapping) and "path" not in recorded:
        return {**target, "recorded": {"path": dataset["path"], **recorded}}
    return target


async def off_loop(work: Callable[[], Report]) -> Report:
    """Evaluate in another thread. If the task is cancelled, stop the evaluation and wait for that."""
    import asyncio

    caller = AsyncCaller(asyncio.get_running_loop(), threading.Event())

    def work_for_caller() -> Report:
        async_caller.set(caller)
        return work()

    working = asyncio.ensure_future(asyncio.to_thread(work_for_caller))
    try:
        return await asyncio.shield(working)
    except asyncio.CancelledError:
        caller.cancelled.set()
        await asyncio.gather(working, return_exceptions=True)
        raise


def evaluate(
    target: Target | None = None,
    cases: Cases | None = None,
    criteria: Criteria | None = None,
    *,
    project: Path = ".",
    **arguments: Any,
) -> Report:
    """Run a target on cases, judge what it did and report. See Project.evaluate for the other arguments.

    The run is stored in the project that the folder is in. A folder that is in none becomes one.
    """
    found = Project(project)
    os.makedirs(found.path, exist_ok=True)
    return found.evaluate(target=target, cases=cases, criteria=criteria, **arguments)


async def evaluate_async(
    target: Target | None = None, cases: Cases | None = None, criteria: Criteria | None = None, **arguments: Any
) -> Report:
    """Do as evaluate does, with async functions on the running event loop, which stays free."""
    return await off_loop(lambda: evaluate(target, cases, criteria, **arguments))
