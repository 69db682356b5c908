"""Finds the user's function."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
import types

from _assay_parameters import SetupError, with_options
from _assay_paths import PROJECT, STANDARD_LIBRARY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ENTRY_POINT_GROUP = "assay.adapters"


def import_file(source: str) -> types.ModuleType:
    """Import a file so that its siblings, and its package if it has one, can be imported."""
    path = os.path.abspath(source)
    folder, name = os.path.split(os.path.splitext(path)[0])
    sys.path.insert(0, folder)
    if os.path.isfile(os.path.join(folder, "__init__.py")):
        sys.path.append(sys.path.pop(0))
        while os.path.isfile(os.path.join(folder, "__init__.py")):
            folder, package = os.path.split(folder)
            name = f"{package}.{name}"
        sys.path.insert(0, folder)
        return importlib.import_module(name)
    if name in sys.modules or os.path.isfile(f"{STANDARD_LIBRARY}{name}.py"):
        name = f"assay_{name}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise SetupError(f"{source} is not a Python module")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find_entry_point(name: str) -> Callable[[], object]:
    """Return what loads an installed adapter."""
    from importlib.metadata import distributions

    points = {
        point.name: point
        for distribution in distributions()
        for point in distribution.entry_points
        if point.group == ENTRY_POINT_GROUP
    }
    if name not in points:
        raise SetupError(
            f"no adapter has that name. Install its package for {sys.executable}, where the "
            f"entry points in {ENTRY_POINT_GROUP} are: {', '.join(sorted(points)) or 'none'}"
        )
    return points[name].load


def find_function(source: str, name: str) -> object:
    """Load a function, or an attribute path such as bot.answer, from a file or module."""
    module = import_file(source) if source.endswith(".py") else importlib.import_module(source)
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if type(value) is types.FunctionType]
        raise SetupError(
            f"{source} has no {name}. Its functions are: {', '.join(known) or 'none'}"
        ) from None


def load(settings: dict[str, Any]) -> Callable[..., object]:
    """Return the function to serve. A class is instantiated once."""
    sys.path.insert(0, PROJECT)
    sys.path.append(os.path.join(PROJECT, "src"))
    options = settings["options"] or {}
    if settings["entry_point"]:
        load_adapter = find_entry_point(settings["entry_point"])
        if settings["find_only"]:
            return load_adapter
        found = load_adapter()
    else:
        found = find_function(settings["source"], settings["name"])
    return prepare(found, options)


def prepare(found: object, options: dict[str, object]) -> Callable[..., object]:
    """Return a function with its options, or an instance of a class that is made with them."""
    if isinstance(found, type):
        found, options = found(**options), {}
    if not callable(found):
        raise SetupError(f"it is a {type(found).__name__}, which cannot be called")
    return with_options(found, options) if options else found
