"""Lets assay call providers, prompt functions and assertions that were written for promptfoo."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import importlib.util
import inspect
import json
import math
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any, Callable

HERE = Path(__file__).resolve().parent
RENDERED = "_rendered"
REPLY_KEYS = ("prompt", "provider", "providerResponse", "metadata")
NEVER_GIVEN = ("logProbs", "trace")


class Context(dict[str, Any]):
    """An assertion's context, which notes a look for what a judge is not given."""

    unknown = ""

    def __getitem__(self, key: str) -> Any:
        self.note(key)
        return super().__getitem__(key)

    def __contains__(self, key: object) -> bool:
        self.note(key)
        return super().__contains__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self.note(key)
        return super().get(key, default)

    def note(self, key: object) -> None:
        if key in NEVER_GIVEN or key in REPLY_KEYS and not super().__contains__("providerResponse"):
            self.unknown = f"it reads context.{key}, which it is not given"


@functools.cache
def module_at(file: str) -> Any:
    path = (HERE.parent / file).resolve()
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"cannot load {file}")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def function_of(code: dict[str, str], default_name: str) -> Callable[..., Any]:
    if "file" in code:
        found: Any = module_at(code["file"])
        for name in code.get("function", default_name).split("."):
            found = getattr(found, name)
    else:
        body = code["source"] if "\n" in code["source"] else "return " + code["source"]
        names: dict[str, Any] = {"json": json, "math": math}
        exec("def main(output, context):\n" + textwrap.indent(body, "    "), names)
        found = names["main"]
    function: Callable[..., Any] = found
    return function


def finished(result: Any) -> Any:
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [map_texts(member, change) for member in value]
    return change(value) if isinstance(value, str) else value


def with_environment(value: Any) -> Any:
    return map_texts(value, lambda text: re.sub(r"\$\{(\w+)\}", lambda tag: os.environ.get(tag[1], tag[0]), text))


def fill(template: str, case: Any) -> str:
    def value_of(tag: re.Match[str]) -> str:
        return as_text(functools.reduce(lambda value, key: value[key], tag[1].split("."), case))

    return re.sub(r"\{\{input\.([^{}]+)\}\}", value_of, template)


def variables(case: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in case.items() if name != RENDERED}


def answer(case: dict[str, Any], arm: dict[str, Any]) -> dict[str, Any]:
    """Calls a provider's call_api."""
    if "prompt_json" in arm:
        messages = map_texts(json.loads(arm["prompt_json"]), lambda text: fill(text, case))
        prompt = json.dumps(messages, indent=2, ensure_ascii=False)
    else:
        prompt = fill(arm.get("prompt", ""), case)
    config = {"basePath": str((HERE.parent / arm["folder"]).resolve()), **with_environment(arm.get("config", {}))}
    context = {"vars": variables(case), "prompt": {"raw": prompt, "config": arm.get("prompt_config", {})}}
    call_api = function_of(arm["provider"], "call_api")
    reply = finished(call_api(prompt, {"id": arm["id"], "config": config}, context))
    if not isinstance(reply, dict) or not reply.get("error") and reply.get("output") is None:
        raise TypeError("a provider must return a dict with output or error")
    if reply.get("error"):
        return {"output": "", "error": as_text(reply["error"])}
    result: dict[str, Any] = {"output": as_text(reply["output"])}
    if reply.get("cost") is not None:
        result["usage"] = {"cost_usd": reply["cost"]}
    if "tells" in arm:
        result["_meta"] = {"output_is_text": isinstance(reply["output"], str)}
    if arm.get("tells") == "reply":
        provider = {"id": arm["id"], "label": arm.get("label")}
        told = {"prompt": prompt, "provider": provider, "providerResponse": reply}
        result["_meta"]["context"] = {**told, "metadata": reply.get("metadata") or {}}
    return result


def grade(assertion: dict[str, Any], output: Any, context: Context) -> dict[str, Any]:
    """Returns an assertion's pass, score and reason, and why these mean nothing, if they do not."""
    function = function_of(assertion["code"], "get_assert")
    try:
        result = finished(function(output, context))
        passed, score, reason = read_result(result, assertion.get("threshold"))
    except ImportError:
        raise
    except Exception as error:  # promptfoo fails the assertion, with or without not-
        return {"pass": False, "score": 0, "reason": f"{type(error).__name__}: {error}", "unknown": context.unknown}
    if assertion.get("not"):
        passed = not passed
    if score is None:
        score = float(passed)
    return {"pass": passed, "score": score, "reason": reason, "unknown": context.unknown}


def read_result(result: Any, threshold: float | None) -> tuple[bool, float | None, str]:
    if isinstance(result, str):
        result = json.loads(result if result.startswith("{") else result.lower())
    if isinstance(result, bool):
        return result, None, f"returned {result}"
    if isinstance(result, (int, float)):
        return result > 0 if threshold is None else result >= threshold, result, f"returned {result}"
    fields = result if isinstance(result, dict) else vars(result)
    passed = fields["pass_"] if "pass_" in fields else fields["pass"]
    if not isinstance(passed, bool):
        raise TypeError("pass must be True or False")
    score = fields.get("score", float(passed))
    return passed and (threshold is None or score >= threshold), score, str(fields.get("reason", ""))


@functools.cache
def assertions() -> Any:
    return json.loads((HERE / "assertions.json").read_text(encoding="utf-8"))


def check(view: dict[str, Any]) -> dict[str, str]:
    """Runs the assertions that a case names."""
    verdict = {"verdict": "PASS"}
    told = view["metadata"].get("_meta", {})
    for name in view["metadata"]["python_assertions"]:
        assertion, names = assertions()[name], variables(view["input"])
        test = {**view["metadata"]["test"], "vars": names}
        config = with_environment(assertion.get("config", {}))
        context = Context(told.get("context", {}), vars=names, test=test, config=config)
        output = view["output"] if told.get("output_is_text", True) else json.loads(view["output"])
        graded = grade(assertion, output, context)
        if graded["unknown"]:
            verdict = {"verdict": "UNKNOWN", "reason": f"{name}: {graded['unknown']}"}
        elif not graded["pass"]:
            return {"verdict": "FAIL", "reason": f"{name}: {graded['reason']}"}
    return verdict


def make(request: dict[str, Any]) -> str:
    """Calls code that makes tests or their variables, while a config is converted."""
    function = function_of(request["code"], request["name"])
    return json.dumps(finished(function(*json.loads(request["arguments"]))))


def serve_one(request: dict[str, Any]) -> Any:
    """Makes one call for code.cjs."""
    code, arguments = request["code"], request["arguments"]
    if request["name"] == "get_assert":
        return grade(request["assertion"], arguments[0], Context(arguments[1]))
    if request["name"] == "prompt" and "function" not in code:
        command = [sys.executable, str(HERE.parent / code["file"]), json.dumps(arguments[0])]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.removesuffix("\n")
    return finished(function_of(code, request["name"])(*arguments))


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        served = serve_one(json.load(sys.stdin.buffer))
    print("\n" + json.dumps(served))
