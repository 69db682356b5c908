"""Finishes the runs and streams that SDKs and agent frameworks return, and finds their answers.

Only what is not plain data is handled here: assay itself reads replies and their events.
Objects are known by the package and name of their class, so no library is imported, and
a class of the user's with an attribute named text or output is never mistaken for one.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The members under which assay looks for a run's answer, and for the events of a stream.
ANSWER = "_answer"
EVENTS = "_events"
SDKS = ("openai", "anthropic")


def is_from(value: object, packages: tuple[str, ...], *endings: str) -> bool:
    """Report whether a value has a class from one of some packages, whose name has one of some endings."""
    return any(
        kind.__name__.endswith(endings) and str(kind.__module__).partition(".")[0] in packages
        for kind in type(value).__mro__
    )


def run_result(name: str, answer: object) -> dict[str, object]:
    """Return a run's answer, and the same under the library's name for it, which a path may use."""
    return {ANSWER: {"output": answer}, name: answer}


async def finish_agents_run(run: Any) -> object:
    """Wait for the end of a streamed run of openai-agents, whose errors come out of its events."""
    async for _ in run.stream_events():
        pass
    return run_result("final_output", run.final_output)


async def finish_pydantic_run(run: Any) -> object:
    """Wait for the end of a streamed run of pydantic-ai."""
    return run_result("output", await run.get_output())


def final_reply(stream: Any) -> Any:
    """Read an SDK's streaming helper to its end. An asynchronous one gives a coroutine."""
    methods = ("get_final_message", "get_final_completion", "get_final_response")
    return next(getattr(stream, name) for name in methods if hasattr(stream, name))()


async def enter(manager: Any) -> object:
    """Open an asynchronous stream, and return how it ends."""
    async with manager as opened:
        result: object = await (unwrap(opened) if is_streamed_run(opened) else final_reply(opened))
    return result


def is_streamed_run(value: object) -> bool:
    """Report whether a value is what pydantic-ai's run_stream gives."""
    return is_from(value, ("pydantic_ai",), "StreamedRunResult")


def is_unopened_run(value: object) -> bool:
    """Report whether a value is the context manager that pydantic-ai's run_stream returns."""
    code = getattr(getattr(value, "gen", None), "ag_code", None) if is_from(value, ("contextlib",), "Manager") else None
    return code is not None and code.co_name == "run_stream" and "pydantic_ai" in code.co_filename


def unwrap(value: Any) -> Any:
    """Return the data in a library's result or a coroutine that gives it, and any other value as it is."""
    if type(value).__module__ == "builtins":
        return value
    if is_from(value, ("agents",), "RunResultStreaming"):
        return finish_agents_run(value)
    if is_from(value, ("agents",), "RunResult"):
        return run_result("final_output", value.final_output)
    if is_from(value, ("pydantic_ai",), "AgentRunResult"):
        return run_result("output", value.output)
    if is_streamed_run(value):
        return finish_pydantic_run(value)
    if is_from(value, ("pydantic_ai",), "StreamedRunResultSync"):
        return run_result("output", value.get_output())
    if is_from(value, ("langgraph",), "GraphOutput"):
        return value.value
    if is_from(value, ("langgraph",), "Send"):
        return {"node": value.node}
    if is_from(value, SDKS, "APIResponse"):
        return value.parse()
    if is_from(value, SDKS, "StreamManager") or is_unopened_run(value):
        if hasattr(value, "__aenter__"):
            return enter(value)
        with value as stream:
            return final_reply(stream)
    if is_from(value, SDKS, "MessageStream", "ChatCompletionStream", "ResponseStream"):
        return final_reply(value)
    if is_from(value, ("anthropic",), "ToolRunner"):
        return value.until_done()
    return value


def dump(model: Any) -> object:
    """Return the JSON form of a pydantic model. A provider's reply gets the form that it was sent in."""
    if is_from(model, ("google",), "GenerateContentResponse"):
        return model.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"sdk_http_response"})
    return model.model_dump(mode="json")
