"""Starts the modules that serve a Python function to assay. Needs Python 3.9 or later.

Users install nothing, so the first line of the input holds the settings and the source
of each module. A module is compiled when it is first imported.

Many processes start at once. So the modules import what only some calls need when
they need it, and define TYPE_CHECKING for themselves, since typing is slow to import.
"""

import sys

if __name__ == "__main__":
    # A project's own json.py or inspect.py must not stand in for the modules that ours import.
    sys.path[:] = [entry for entry in sys.path if entry]

import json  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402


class SentModules:
    """Finds and loads the modules that assay sent. The Python package uses it too."""

    def __init__(self, sources: "dict[str, str]") -> None:
        self.sources = sources

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        """Claim a module if it is one of ours."""
        return ModuleSpec(name, self) if name in self.sources else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        """Leave it to Python to make the module."""

    def exec_module(self, module: object) -> None:
        """Run a module's source."""
        exec(self.sources[vars(module)["__name__"]], vars(module))


if __name__ == "__main__":
    opening = json.loads(sys.stdin.buffer.readline())
    sys.meta_path.insert(0, SentModules(opening["modules"]))
    __import__("_assay_serve").main(opening["settings"])
