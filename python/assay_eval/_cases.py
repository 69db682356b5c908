"""Writes cases that are in memory to a file, which the binary reads as any other."""

from __future__ import annotations

import array
import dataclasses
import decimal
import enum
import json
import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import AssayError

# The classes of pandas' missing values, other than NaN.
MISSING = ("NAType", "NaTType")
# What pandas, Polars, Arrow and Hugging Face call a 32-bit float.
FLOAT32 = ("float32", "Float32", "float", "float[pyarrow]")


def plain(value: Any) -> object:
    """Return a JSON form for what json has none for."""
    if type(value).__name__ in MISSING:
        return None
    if type(value).__name__ == "float32":
        return shortest(float(value))
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if isinstance(value, (decimal.Decimal, uuid.UUID, os.PathLike)):
        return str(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    for method in ("model_dump", "isoformat", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def shortest(value: object) -> object:
    """Return the number that a 32-bit float stands for: 0.7, and not 0.699999988."""
    if isinstance(value, float):
        for digits in range(1, 10):
            rounded = float(f"{value:.{digits}g}")
            if array.array("f", [rounded])[0] == value:
                return rounded
    return value


def float32_columns(table: Any) -> list[object]:
    """Return the names of a table's columns of 32-bit floats, which its rows give as longer ones."""
    types: Iterable[tuple[object, object]] = ()
    if hasattr(table, "columns") and hasattr(table, "dtypes"):
        types = zip(table.columns, table.dtypes)
    elif hasattr(table, "to_pylist") and hasattr(table, "schema"):
        types = zip(table.schema.names, table.schema.types)
    elif isinstance(getattr(table, "features", None), Mapping):
        types = ((name, getattr(feature, "dtype", None)) for name, feature in table.features.items())
    return [name for name, kind in types if str(kind) in FLOAT32]


def rows_of(cases: Any) -> Iterable[object]:
    """Return the rows of a table of pandas, Polars or Arrow, or of anything else that can be iterated."""
    if hasattr(cases, "iloc") and hasattr(cases, "columns"):
        if not cases.columns.is_unique:
            raise AssayError("invalid_request", "two columns of the cases have one name: rename one")
        named = [name for name in cases.index.names if name is not None and name not in cases.columns]
        cases = (cases.reset_index(named) if named else cases).to_dict("records")
    elif hasattr(cases, "to_dicts"):
        cases = cases.to_dicts()
    elif hasattr(cases, "to_pylist"):
        cases = cases.to_pylist()
    if isinstance(cases, Mapping):
        advice = f"give a list of rows, or choose one of its parts: {', '.join(map(str, cases))}"
        raise AssayError("invalid_request", f"the cases are a {type(cases).__name__}: {advice}")
    if not isinstance(cases, Iterable):
        advice = "give a list of dicts, a path, a DataFrame or a dataset"
        raise AssayError("invalid_request", f"the cases are a {type(cases).__name__}: {advice}")
    return cases


class CasesFile:
    """A private file of cases, with a line for each. It lasts as long as this object."""

    def __init__(self, cases: object) -> None:
        folder = tempfile.mkdtemp(prefix="assay-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.path = os.path.join(folder, "cases.jsonl")
        encode = json.JSONEncoder(default=plain).encode
        rows, narrow = rows_of(cases), float32_columns(cases)
        with open(self.path, "w", encoding="ascii") as file:
            for number, row in enumerate(rows, 1):
                if narrow and isinstance(row, dict):
                    row.update({name: shortest(row[name]) for name in narrow if name in row})
                try:
                    line = encode({"input": row} if isinstance(row, str) else row)
                except (TypeError, ValueError) as error:
                    message = f"case {number}: {error}: convert it, or leave it out"
                    raise AssayError("invalid_request", message) from None
                file.write(line + "\n")
