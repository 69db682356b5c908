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


def copy_of(value: object) -> object:
    """Return a deep copy of decoded JSON."""
    if isinstance(value, dict):
        return {name: copy_of(member) for name, member in value.items()}
    if isinstance(value, list):
        return [copy_of(element) for element in value]
    return value


class CopyingPartial(functools.partial):  # type: ignore[type-arg]
    """A partial that gives each call its own copy of the options, so that no case sees what another did to them."""

    options: dict[str, object]

    def __call__(self, /, *args: object, **keywords: object) -> object:
        copies = {name: copy_of(value) for name, value in self.options.items()}
        return super().__call__(*args, **{**copies, **keywords})


def bind(function: Callable[..., object], options: dict[str, object]) -> CopyingPartial:
    """Return the function with options that are known to suit it."""
    bound = CopyingPartial(function, **options)
    bound.options = options
    return bound


def with_options(function: Callable[..., object], options: dict[str, object]) -> Callable[..., object]:
    """Return the function with options as its keyword arguments."""
    with StandardImports():
        import inspect
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return bind(function, options)
    takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters)
    taken = [p.name for p in parameters[:1] if p.kind == p.POSITIONAL_OR_KEYWORD]
    free = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name not in taken]
    for name in options:
        if name in taken or (name not in free and not takes_any):
            listed = ", ".join(free) or "none"
            raise SetupError(f"it takes no option {name}. Its parameters after the first are: {listed}")
    return bind(function, options)


def excludes_dict(annotation: object) -> bool:
    """Report whether an annotation plainly asks for something other than a dict."""
    is_class = isinstance(annotation, type) and not hasattr(annotation, "__origin__")
    text = getattr(annotation, "__name__", "") if is_class else str(annotation).replace("typing.", "")
    choices = [choice.strip() for choice in text.split("|") if choice.strip() != "None"]
    return bool(choices) and all(NOT_A_DICT.fullmatch(choice) for choice in choices)


def wants_no_dict(name: str, annotation: object, last_words: str) -> bool:
    """Report whether a parameter plainly wants something other than a dict, by its type or its name's last word."""
    last_word = re.sub(r".*(_|(?=[A-Z][a-z]))", "", name).lower()
    is_named_otherwise = bool(re.search(last_words, last_word)) and not name.startswith("_")
    return excludes_dict(annotation) or (is_named_otherwise and "dict" not in str(annotation).lower())


def check_view(parameters: dict[str, object], given: list[str], not_view: str) -> None:
    """Refuse a judge or a metric that would be given a dict where it wants a text."""
    for name, what in zip(given, ("the whole view", "the criterion")):
        if wants_no_dict(name, parameters[name], not_view):
            advice = 'take one parameter named view, and read view["output"] or view["reference"]'
            raise SetupError(f"its parameter {name} would be given {what}, a dict: {advice}")


def adapt(function: Callable[..., object], not_context: str, not_view: str) -> Callable[[list[Any]], object]:
    """Return a caller that passes as many arguments as the function asks for.

    A parameter with a default, as in answer(input, temperature=0), keeps it unless its
    name asks for our second argument. not_context is empty unless that argument is a context,
    and not_view unless the first is a view.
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
        if count > 1 and wants_no_dict(names[1], parameters[names[1]], not_context):
            advice = advice_for(names[1])
            raise SetupError(f"its second parameter, {names[1]}, would be given the context, a dict: {advice}")
    if not_view:
        check_view(parameters, names[:count], not_view)

    def call(args: list[Any]) -> object:
        if required > len(args):
            advice = advice_for(names[len(args)])
            raise SetupError(f"it needs {required} arguments, but is given only {len(args)}: {advice}")
        return function(*args[:count], **dict(zip(named, args[count:])))

    return call
