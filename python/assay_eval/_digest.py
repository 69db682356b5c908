"""Digests a function with what it uses, so that one that has changed is not taken for the same."""

from __future__ import annotations

import argparse
import collections
import dis
import enum
import functools
import hashlib
import os
import re
import string
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

PLAIN = (type(None), bool, int, float, complex, str, bytes, bytearray, range, type(...))
# Classes of the standard library whose text says all about them.
PLAIN_MODULES = ("datetime", "decimal", "fractions", "pathlib", "pathlib._local", "uuid")
# Classes of the standard library whose attributes are values of the user's.
HOLDERS = (
    types.SimpleNamespace,
    argparse.Namespace,
    string.Template,
    collections.ChainMap,
    collections.UserDict,
    collections.UserList,
)
ARRAY_LIBRARIES = ("array", "numpy", "pandas", "polars", "pyarrow")
# A list or a set on which a function calls one of these is its log, and not its configuration.
RECORDING_METHODS = ("append", "add", "extend")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_own(module_name: str) -> bool:
    """Report whether a module is the user's, and not Python's or an installed package's."""
    module = sys.modules.get(module_name)
    path = getattr(module, "__file__", None)
    if module_name == "__main__" or not isinstance(path, str):
        return module_name not in sys.builtin_module_names
    return not (path.startswith(STANDARD_LIBRARY) or "site-packages" in path or "dist-packages" in path)


def all_code(code: types.CodeType) -> Iterator[types.CodeType]:
    """Yield some code, and that of the functions and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from all_code(constant)


def outer_names(code: types.CodeType) -> tuple[set[str], set[str]]:
    """Return the globals that a function reads, and the outer variables that it uses only to keep a record.

    Those are used only as in `seen.append(x)` or `calls += 1`, so their values cannot change its answers.
    """
    read: set[str] = set()
    recorded: set[str] = set()
    used: set[str] = set()
    for part in all_code(code):
        steps = list(dis.get_instructions(part))
        for i, step in enumerate(steps):
            if step.opname not in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
                continue
            if step.opname != "LOAD_DEREF":
                read.add(step.argval)
            appends = steps[i + 1].opname in ("LOAD_METHOD", "LOAD_ATTR") and steps[i + 1].argval in RECORDING_METHODS
            counts = any(s.opname.startswith("STORE_") and s.argval == step.argval for s in steps[i + 3 : i + 4])
            (recorded if appends or counts else used).add(step.argval)
    return read, recorded - used


class Digest:
    """Covers a function's code and defaults, and the values of the user's that it names, to any depth.

    An object of a library, such as a client, counts only by its class, unless it is an array or a table.
    """

    def __init__(self, function: object) -> None:
        self.hash = hashlib.sha256()
        # Each value is kept with its number, so that no other gets its id.
        self.seen: dict[int, tuple[int, object]] = {}
        self.code: list[types.CodeType] = []
        try:
            self.add(function)
        except RuntimeError:  # it is nested too deeply, or another thread is changing it
            self.hash.update(os.urandom(16))

    def __str__(self) -> str:
        return self.hash.hexdigest()[:16]

    def write(self, text: object) -> None:
        """Add a piece of text."""
        self.hash.update(f"{text}\0".encode(errors="backslashreplace"))

    def add_all(self, values: Iterable[object]) -> None:
        """Add some values, in order."""
        for value in values:
            self.add(value)
        self.write("end")

    def add(self, value: object) -> None:
        """Add any value."""
        kind = type(value)
        self.write(kind.__qualname__)
        if issubclass(kind, (*PLAIN, enum.Enum)) or kind.__module__ in PLAIN_MODULES:
            self.write(repr(value))
        elif kind is tuple and isinstance(value, tuple):  # whether equal ones are one object is chance
            self.add_all(value)
        elif id(value) in self.seen:
            self.write(self.seen[id(value)][0])
        else:
            self.seen[id(value)] = len(self.seen), value
            self.add_parts(value)

    def add_parts(self, value: object) -> None:
        """Add what a value is made of."""
        if isinstance(value, (list, tuple, collections.deque)):
            self.add_all(value)
        elif isinstance(value, (set, frozenset)):
            self.add_all(sorted(value, key=repr))
        elif isinstance(value, (dict, types.MappingProxyType)):
            self.add_all(value.items())
        elif isinstance(value, re.Pattern):
            self.add_all([value.pattern, value.flags])
        elif isinstance(value, types.CodeType):
            handlers = getattr(value, "co_exceptiontable", b"")
            self.add_all([value.co_code, value.co_consts, value.co_names, value.co_varnames, handlers])
        elif isinstance(value, types.FunctionType):
            self.add_function(value)
        elif isinstance(value, (types.MethodType, types.BuiltinMethodType)):
            self.add_all([value.__name__, getattr(value, "__func__", None), value.__self__])
        elif isinstance(value, (staticmethod, classmethod)):
            self.add(value.__func__)
        elif isinstance(value, property):
            self.add(value.fget)
        elif isinstance(value, functools.partial):
            self.add_all([value.func, value.args, value.keywords])
        elif isinstance(value, types.ModuleType):
            self.write(value.__name__)
        elif isinstance(value, type):
            self.add_class(value)
        elif type(value).__module__.partition(".")[0] in ARRAY_LIBRARIES:
            self.add_array(value)
        else:
            self.add_object(value)

    def add_array(self, value: Any) -> None:
        """Add what an array, a table or one of their numbers holds. Their text would leave out the middle."""
        kind = type(value)  # a table answers to the names of its columns too
        if hasattr(kind, "iloc") and hasattr(kind, "items"):
            columns = [column for _, column in value.items()] if value.ndim == 2 else [value.to_numpy()]
            self.add_all([*value.axes, *columns])
        elif hasattr(kind, "dtype") and hasattr(kind, "tobytes") and value.dtype.kind in "biufcmMSU":
            self.write((value.dtype, value.shape))
            self.hash.update(value.tobytes())
        elif hasattr(kind, "isoformat"):
            self.write(value.isoformat())
        else:
            methods = [name for name in ("tolist", "to_list", "to_dicts", "to_pylist") if hasattr(kind, name)]
            self.add(getattr(value, methods[0])() if methods else None)

    def add_class(self, kind: type) -> None:
        """Add a class, with the methods and constants that the user wrote."""
        for base in kind.__mro__:
            self.write(base.__qualname__)
            if is_own(base.__module__):
                members = vars(base).items()
                self.add_all(m for m in members if not m[0].startswith("__") or m[0] in ("__init__", "__call__"))

    def add_object(self, value: object) -> None:
        """Add an object of the user's, or else what a library's decorator wraps."""
        attributes = getattr(value, "__dict__", {})
        if is_own(type(value).__module__) or isinstance(value, HOLDERS):
            names = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
            slots = [getattr(value, name, None) for name in names]
            self.add_all([type(value), attributes, slots])
        else:
            self.add(attributes.get("__wrapped__"))

    def add_function(self, function: types.FunctionType) -> None:
        """Add a function, with the variables that it closes over and the globals that it reads."""
        code, own = function.__code__, is_own(function.__globals__.get("__name__", "__main__"))
        read, logs = outer_names(code)
        outer = {name: function.__globals__.get(name) for name in read if own}
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            try:
                outer[name] = cell.cell_contents
            except ValueError:  # it has no value yet
                outer[name] = None
        if own:
            self.code.append(code)
        self.add_all([code, function.__defaults__, function.__kwdefaults__, vars(function).get("__wrapped__")])
        attributes = sorted({name for part in all_code(code) for name in part.co_names})
        for name in sorted(outer):
            if name in logs and isinstance(outer[name], (list, set, collections.deque, int)):
                continue
            self.add_all([name, outer[name]])
            self.add_members(outer[name], attributes, ())

    def add_members(self, module: object, names: list[str], within: tuple[object, ...]) -> None:
        """Add the members of a module of the user's that a function may reach, as in prompts.SYSTEM."""
        if isinstance(module, types.ModuleType) and is_own(module.__name__) and module not in within:
            for name in names:
                self.add(vars(module).get(name))
                self.add_members(vars(module).get(name), names, (*within, module))
