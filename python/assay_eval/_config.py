"""Turns the arguments of evaluate into the keys of a project file."""

from __future__ import annotations

import functools
import inspect
import os
import re
from collections.abc import Mapping
from types import CodeType
from typing import Any

from ._cases import CasesFile, plain
from ._digest import Digest
from ._errors import AssayError

RESUME = re.compile(r"assay eval( --[\w-]+( [^\s-]\S*)?)*? --resume")
JUDGE_BOTH = re.compile(r"assay judge --arm (\S+) --arm (\S+) --evaluation (\S+)")


def name_of(function: object) -> str:
    """Return a function's name, or its class's."""
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def is_async(function: object) -> bool:
    """Report whether a function, a callable object or the instances of a class are written with async def."""
    parts = [function, getattr(function, "__call__", None)]  # noqa: B004
    return any(inspect.iscoroutinefunction(part) or inspect.isasyncgenfunction(part) for part in parts)


def arm_name(target: object) -> str:
    """Return the name of an arm that was given none."""
    if isinstance(target, Mapping):
        target = target.get("python") or target.get("model")
    if isinstance(target, str):
        return target.rpartition(":")[2]
    return name_of(target) if callable(target) and name_of(target) != "lambda" else "target"


class Config:
    """The keys of one evaluation, with the functions and the cases that they stand for."""

    def __init__(self) -> None:
        self.keys: dict[str, Any] = {}
        # Each function with its code, by what stands for it in the keys.
        self.functions: dict[str, tuple[object, list[CodeType]]] = {}
        self.overlapping: list[str] = []
        self.is_concurrency_chosen = False
        self.cases_file: CasesFile | None = None

    def set_cases(self, cases: object, name: str | None, fields: Mapping[str, object] | None) -> dict[str, object]:
        """Make the cases the only dataset, and return its keys."""
        if isinstance(cases, (str, os.PathLike)):
            cases = {"path": cases}
        if isinstance(cases, Mapping) and isinstance(cases.get("path"), (str, os.PathLike)):
            dataset = {**cases, "path": os.path.abspath(cases["path"])}
        else:
            self.cases_file = CasesFile(cases)
            dataset = {"path": self.cases_file.path}
        if fields:
            dataset["fields"] = fields
        self.keys["datasets"] = {name or os.path.splitext(os.path.basename(dataset["path"]))[0]: dataset}
        return dataset

    def finish(self, keys: Mapping[str, object], concurrency: int | None) -> None:
        """Add the other keys, and put references in place of the functions."""
        for key in sorted(self.keys.keys() & keys.keys()):
            replaced = {"arms": "target", "datasets": "cases"}[key]
            raise AssayError("invalid_request", f"give either {replaced} or {key}")
        merged = {**self.keys, **keys}
        if isinstance(merged.get("criteria"), Mapping):
            merged["criteria"] = {name: {"judge": c} if callable(c) else c for name, c in merged["criteria"].items()}
        self.keys = {key: self.convert(value, [key]) for key, value in merged.items() if value is not None}
        if concurrency is None and isinstance(self.keys.get("run"), dict):
            concurrency = self.keys["run"].get("concurrency")
        self.is_concurrency_chosen = concurrency is not None
        for reference, (function, _) in self.functions.items():
            if is_async(function) if concurrency is None else concurrency != 1:
                self.overlapping.append(reference)

    def reword(self, message: str) -> str:
        """Fit an error to evaluate: its cases are in no file of the user's, and no command can call its functions."""
        if self.cases_file:
            path = self.cases_file.path
            message = message.replace(f"{path}, line ", "case ").replace(path, "the given cases")
        message = JUDGE_BOTH.sub(r'report.command("judge", arm=["\1", "\2"], evaluation="\3")', message)
        return RESUME.sub("evaluate(..., resume=True)", message)

    def convert(self, value: object, path: list[str]) -> object:
        """Return the JSON form of a value. A function stands for {python: function}."""
        if isinstance(value, Mapping):
            return {str(key): self.convert(member, [*path, str(key)]) for key, member in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.convert(member, [*path, str(i)]) for i, member in enumerate(value)]
        if isinstance(value, (type(None), bool, int, float, str)):
            return value
        if callable(value) and "options" not in path[2:]:
            reference = self.refer_to(value)
            return reference if path[-1] == "python" else {"python": reference}
        try:
            return self.convert(plain(value), path)
        except TypeError as error:
            advice = "to give a function such a value, use a closure or functools.partial"
            raise AssayError("invalid_request", f"{'.'.join(path)}: {error}: {advice}") from None

    def refer_to(self, function: object) -> str:
        """Return what stands for a function. Two functions never share it, even if they look alike."""
        digest = Digest(function)
        reference = f"<caller>:{name_of(function)}#{digest}"
        while reference in self.functions and self.functions[reference][0] != function:
            reference += "+"
        self.functions[reference] = function, digest.code
        return reference
