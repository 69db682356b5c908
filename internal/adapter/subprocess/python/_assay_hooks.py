"""Hooks each HTTP client as it is imported, so that model calls go to assay's relay."""

from __future__ import annotations

import re
import sys

import _assay_labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

    from _assay_labels import Execution

# The module of ours that hooks each client.
HOOKS = {
    "httpx": "_assay_hook_httpx",
    "httpx2": "_assay_hook_httpx",
    "requests": "_assay_hook_requests",
    "aiohttp": "_assay_hook_aiohttp",
    "http.client": "_assay_hook_http",
}

paths = ""
# Why each client that could not be hooked was not.
misfits: list[str] = []
reachable: dict[int, bool] = {}


def execution_for(method: object, path: str) -> Execution | None:
    """Return the execution of a request that may be a model call, or None if it is to be left alone."""
    if str(method).upper() != "POST" or not re.search(paths, path):
        return None
    execution = _assay_labels.caller()
    return execution if execution is not None and can_reach(execution.port) else None


def can_reach(port: int) -> bool:
    """Report whether this process can connect to the relay, which one in a container may not."""
    if port not in reachable:
        from _assay_relay import is_listening

        reachable[port] = is_listening(port)
    return reachable[port]


def is_cut_off() -> bool:
    """Report whether a model call has gone round the relay because it could not be reached."""
    return False in reachable.values()


def hook(module: Any) -> None:
    """Hook a client. One that is not built as expected is left as it is."""
    re.compile(paths)  # which re keeps, so that no forked process does it again
    _assay_labels.label_threads()
    try:
        __import__(HOOKS[module.__name__]).hook(module)
    except Exception as error:
        misfits.append(f"this version of {module.__name__} cannot be hooked ({type(error).__name__})")


def report_misfits(execution: Execution) -> None:
    """Tell the relay that an execution may have made calls that no hook saw."""
    for reason in misfits:
        report_unrelayed(execution, reason)


def report_unrelayed(execution: Execution, reason: str) -> None:
    """Tell the relay why a model call that may be an execution's has gone round it."""
    if execution.port and not execution.abandoned and can_reach(execution.port):
        from _assay_relay import Call

        Call(execution, "http://unknown/chat/completions").report_unfit(reason)


class HookingLoader:
    """Stands in for a client's loader until the client has been run."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: Any) -> None:
        """Run the module under its own loader, and hook it unless it is a namesake of the user's."""
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        if hasattr(module, "__path__") or "." in module.__name__:
            hook(module)


class Clients:
    """Finds the HTTP clients by way of the other finders."""

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        """Return the spec of a client, with a loader that hooks it."""
        if name not in HOOKS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec: Any = finder.find_spec(name, *where) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = HookingLoader(spec.loader)
                return spec  # type: ignore[no-any-return]
        return None


def install(settings: dict[str, Any], alarm: Callable[[str], None]) -> None:
    """Hook the clients if the settings ask for it. It starts no thread and opens no socket."""
    global paths
    paths = settings["relay_paths"]
    if not paths:
        return
    _assay_labels.alarms.append(alarm)
    if settings.get("shared"):
        _assay_labels.share()
    _assay_labels.on_exit.append(report_misfits)
    sys.meta_path.insert(0, Clients())
    for name in HOOKS:
        if name in sys.modules:
            hook(sys.modules[name])
