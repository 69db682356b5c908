"""Decides which arguments a function is given, and refuses a function that they do not suit."""

from __future__ import annotations

import functools
import re
import types

from _assay_paths import StandardImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SECOND_NAMES = ("context", "ctx", "criterion")
# An annotation that no dict can meet, as text.
NOT_A_DICT = re.compile(r"(Optional\[)?(str|int|float|bool|bytes|list|tuple|List|Tuple|Sequence|Literal)\b(\[.*\])?\]?")


class SetupError(Exception):
    """A fault that every call would meet, and that needs no traceback."""


def parameters_of(function: Callable[..., object]) -> tuple[dict[str, object], int]:
    """Return a function's parameters with their annotations, and how many must be given by position."""
    # An undecorated function is read directly: importing inspect takes a third of a start.
    if type(function) is types.FunctionType and not vars(function):
        code = function.__code__
        if code.co_argcount and not code.co_kwonlyargcount:
            try:
                annotations = function.__annotations__
            except NameError:  # from Python 3.14 they are evaluated only now
                annotations = {}
            found = {name: annotations.get(name) for name in code.co_varnames[: code.co_argcount]}
            return found, code.co_argcount - len(function.__defaults__ or ())
    with StandardImports():
        import inspect
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # some built-in functions have no signature
        return {"input": None}, 1
    required = [p for p in parameters.values() if p.default is p.empty]
    for p in required:
        if p.kind == p.KEYWORD_ONLY and p.name not in SECOND_NAMES:
            raise SetupError(f"nothing gives its parameter {p.name} a value: {advice_for(p.name)}")
    annotated: dict[str, object] = {name: p.annotation for name, p in parameters.items()}
    return annotated, sum(p.kind <= p.POSITIONAL_OR_KEYWORD for p in required)


def advice_for(name: str) -> str:
    """Say what can be done about a parameter that assay has no value for."""
    return f"write options: {{{name}: ...}} or give it a default. The case's data is in a parameter named context"


def with_options(function: Callable[..., object], options: dict[str, object]) -> Callable[..., object]:
    """Return the function with options as its keyword arguments."""
    with StandardImports():
        import inspect
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return functools.partial(function, **options)
    takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters)
    taken = [p.name for p in parameters[:1] if p.kind == p.POSITIONAL_OR_KEYWORD]
    free = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name not in taken]
    for name in options:
        if name in taken or (name not in free and not takes_any):
            listed = ", ".join(free) or "none"
            raise SetupError(f"it takes no option {name}. Its parameters after the first are: {listed}")
    return functools.partial(function, **options)


def excludes_dict(annotation: object) -> bool:
    """Report whether an annotation plainly asks for something other than a dict."""
    is_class = isinstance(annotation, type) and not hasattr(annotation, "__origin__")
    text = getattr(annotation, "__name__", "") if is_class else str(annotation).replace("typing.", "")
    choices = [choice.strip() for choice in text.split("|") if choice.strip() != "None"]
    return bool(choices) and all(NOT_A_DICT.fullmatch(choice) for choice in choices)


def check_context(name: str, annotation: object, not_context: str) -> None:
    """Refuse a second parameter that would be given the context, and plainly wants something else."""
    last_word = re.sub(r".*(_|(?=[A-Z][a-z]))", "", name).lower()
    is_named_otherwise = re.search(not_context, last_word) and not name.startswith("_")
    if excludes_dict(annotation) or (is_named_otherwise and "dict" not in str(annotation).lower()):
        raise SetupError(f"its second parameter, {name}, would be given the context, a dict: {advice_for(name)}")


def adapt(function: Callable[..., object], not_context: str) -> Callable[[list[Any]], object]:
    """Return a caller that passes as many arguments as the function asks for.

    A parameter with a default, as in answer(input, temperature=0), keeps it unless its
    name asks for our second argument. not_context is empty unless that argument is a context.
    """
    parameters, required = parameters_of(function)
    names = list(parameters)
    count = max(required, min(len(names), 1))
    options = function.keywords if isinstance(function, functools.partial) else {}
    named = [name for name in names[count:] if name in SECOND_NAMES and name not in options]
    if not_context:
        # A graph's invoke has a context of its own, and so may a function for retrieval.
        is_graph = str(getattr(function, "__module__", "")).startswith("langgraph.")
        named = [name for name in named if not is_graph and not excludes_dict(parameters[name])]
        if count > 1:
            check_context(names[1], parameters[names[1]], not_context)

    def call(args: list[Any]) -> object:
        if required > len(args):
            advice = advice_for(names[len(args)])
            raise SetupError(f"it needs {required} arguments, but is given only {len(args)}: {advice}")
        return function(*args[:count], **dict(zip(named, args[count:])))

    return call
