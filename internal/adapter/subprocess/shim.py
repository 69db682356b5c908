"""Serves one Python function to assay, as JSON lines. Needs Python 3.9 or later."""

from __future__ import annotations

import sys

# A project's own json.py or inspect.py must not stand in for the modules below.
sys.path[:] = [entry for entry in sys.path if entry]

# Many processes start at once, so what only some calls need is imported when they need it.
import _thread
import faulthandler
import functools
import hashlib
import importlib
import importlib.machinery
import importlib.util
import json
import os
import signal
import stat
import time
import types

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    import asyncio
    from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
    from typing import Any, BinaryIO, ClassVar

ENTRY_POINT_GROUP = "assay.adapters"
GREETING = 0
LONGEST_FACT = 8192
MOST_CAUSES = 32
LIST_KEYS = ("messages", "tool_calls", "retrieved", "attachments")
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# These list every folder on sys.path, to find modules and packages.
FINDERS = ("importlib._bootstrap", "_frozen_importlib", "importlib.metadata", "importlib_metadata", "pkg_resources")
WATCHED = {"steps", "retrieved"}
PROJECT = os.getcwd()
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
STANDARD_PATH = sys.path[:]


class SetupError(Exception):
    """A fault that every call would meet, and that needs no traceback."""


class StandardImports:
    """Keeps the project's files from standing in for the modules imported within."""

    def __enter__(self) -> None:
        self.path, sys.path = sys.path, STANDARD_PATH

    def __exit__(self, *_: object) -> None:
        sys.path = self.path


class Watched(dict):  # type: ignore[type-arg]
    """Evidence that notes whether its steps or retrieved documents are read.

    If the application did not report them, a verdict that read them is not to be trusted.
    A copy, as by dict() or **, cannot be watched: it reads the parts that the user's code names.
    """

    named: ClassVar[set[str]] = set()

    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        self.read: set[str] = set()
        self.listed = False

    def __getitem__(self, key: str) -> Any:
        if key in self.named or not self.listed:
            self.read.add(key)
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[str]:
        # With this defined, Python makes a copy through keys and __getitem__.
        return super().__iter__()

    def keys(self) -> Any:
        """Return the names of the parts, as a dict does."""
        self.listed = True
        return super().keys()

    def items(self) -> Any:
        """Return the parts with their names. To log them as JSON is not to read them."""
        if sys._getframe(1).f_globals.get("__name__") != "json.encoder":
            self.read |= self.named
        return super().items()

    def pop(self, key: str, *default: Any) -> Any:
        """Take out a part of the evidence, as a dict does."""
        self.read.add(key)
        return super().pop(key, *default)

    def get(self, key: str, default: Any = None) -> Any:
        """Return a part of the evidence, as a dict does."""
        self.read.add(key)
        return super().get(key, default)


def note_names(code: types.CodeType) -> None:
    """Note which of the watched parts some code has as a name or a text."""
    Watched.named.update(part for part in WATCHED if part in (*code.co_names, *code.co_varnames, *code.co_consts))
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            note_names(constant)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol off stdin and stdout, out of reach of C code and subprocesses."""
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, responses


def send_line(responses: BinaryIO, line: str) -> None:
    """Send a line in one write, since any thread may send one."""
    responses.write(f"\n{line}\n".encode())
    responses.flush()


def guard_process() -> None:
    """Show the stack on a crash or a timeout, and never outlive assay."""
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)
        parent = os.getppid()

        def watch_parent() -> None:
            while os.getppid() == parent:
                time.sleep(1)
            os.killpg(0, signal.SIGKILL)

        _thread.start_new_thread(watch_parent, ())


def is_library(path: str) -> bool:
    """Report whether a file belongs to Python or to an installed package."""
    return path.startswith(STANDARD_LIBRARY) or "site-packages" in path or "dist-packages" in path


class MissingModules:
    """The last finder of modules. It reports where the user's code looked for one in vain."""

    def __init__(self, report: Callable[[str, bytes | None], None]) -> None:
        self.report = report

    def find_spec(self, name: str, folders: Iterable[str] | None, _target: object = None) -> None:
        """Find nothing."""
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
            frame = frame.f_back
        if not is_own(frame):
            return
        for folder in folders or sys.path:
            stem = os.path.join(folder, name.rpartition(".")[2])
            for path in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                if os.path.isdir(folder) and not is_library(path) and not os.path.exists(path):
                    self.report(path, None)


def follow_imports(responses: BinaryIO) -> None:
    """Compile the user's own modules from source, and tell assay of each before it runs.

    Cached bytecode is checked by size and whole seconds, so it can hide a quick edit.
    """
    loader = importlib.machinery.SourceFileLoader
    cached = loader.get_code

    def report(path: str, source: bytes | None) -> None:
        loaded = {"path": os.path.abspath(path)}
        if source is not None:
            loaded["digest"] = f"sha256:{hashlib.sha256(source).hexdigest()}"
        send_line(responses, json.dumps({"loaded": loaded}))

    def get_code(self: importlib.machinery.SourceFileLoader, name: str) -> types.CodeType | None:
        path = self.path
        if is_library(path):
            return cached(self, name)
        source = self.get_data(path)
        report(path, source)
        code = compile(source, path, "exec", dont_inherit=True)
        note_names(code)
        return code

    loader.get_code = get_code  # type: ignore[method-assign,assignment]
    sys.meta_path.append(MissingModules(report))


class OpenedFiles:
    """Tells assay of each file that the code reads or writes, and each folder that it lists."""

    def __init__(self, responses: BinaryIO) -> None:
        self.responses = responses
        # Each path is reported again only when it has changed.
        self.reported: dict[tuple[str, str], str] = {}
        self.python = () if PROJECT.startswith(sys.prefix) else (sys.prefix + os.sep,)
        # The latest command that the code ran in this call, and when.
        self.command, self.commanded = "", 0.0

    def report(self, use: str, name: Any) -> None:
        """Report the use of a path, unless it is not the user's."""
        if not isinstance(name, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(name))
        if is_library(path + os.sep) or path.startswith(self.python):
            return
        stamp = ""
        if use != "write" and os.path.exists(path):
            found = os.stat(path)
            if use == "read" and not stat.S_ISREG(found.st_mode):
                return
            stamp = f"{found.st_size}:{found.st_mtime_ns}"
            if os.path.basename(path) in self.command and found.st_mtime >= self.commanded:
                use, stamp = "write", ""
        if self.reported.get((use, path)) != stamp:
            self.reported[use, path] = stamp
            send_line(self.responses, json.dumps({"opened": {"path": path, "use": use, "stamp": stamp}}))

    def note(self, event: str, args: tuple[Any, ...], caller: str) -> None:
        """Report what an audit event says of a file. A path that starts at a descriptor is unknown."""
        if event == "open" and args[2] & WRITE_FLAGS:
            self.report("write", args[0])
        elif event == "open":
            self.report("read", args[0] if caller != "shutil" or args[1] else None)
        elif event in ("os.listdir", "os.scandir"):
            if not caller.startswith(FINDERS):
                self.report("list", args[0] or ".")
        elif event in ("subprocess.Popen", "os.system"):
            # The clock of files lags by up to a tick.
            self.command, self.commanded = str(args[:2]), time.time() - 0.01
        elif args[-1] in (-1, None) and (event != "os.mkdir" or not os.path.exists(args[0])):
            for path in args[: 2 if event == "os.rename" else 1]:
                self.report("write", path)

    def follow(self) -> None:
        """Begin to watch."""
        events = {"open", "subprocess.Popen"}
        events |= {f"os.{name}" for name in ("listdir", "scandir", "rename", "remove", "mkdir", "system")}

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event not in events:
                return
            try:
                self.note(event, args, sys._getframe(1).f_globals.get("__name__") or "")
            except (OSError, ValueError, RuntimeError):  # to watch the code must never break it
                return

        sys.addaudithook(hook)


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
    if isinstance(found, type):
        found, options = found(**options), {}
    if not callable(found):
        raise SetupError(f"it is a {type(found).__name__}, which cannot be called")
    return functools.partial(found, **options) if options else found


def parameters_of(function: Callable[..., object]) -> tuple[list[str], int]:
    """Return the names of a function's parameters, and how many must be given by position."""
    # An undecorated function is read directly: importing inspect takes a third of a start.
    if type(function) is types.FunctionType and not vars(function):
        code = function.__code__
        if code.co_argcount:
            names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            return list(names), code.co_argcount - len(function.__defaults__ or ())
    with StandardImports():
        import inspect
    try:
        found = inspect.signature(function).parameters
    except ValueError:  # some built-in functions have no signature
        return ["input"], 1
    return list(found), sum(
        p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in found.values()
    )


def adapt(function: Callable[..., object]) -> Callable[[list[Any]], object]:
    """Return a caller that passes as many arguments as the function asks for.

    A parameter with a default, as in answer(input, temperature=0), keeps it unless its
    name asks for our second argument.
    """
    parameters, required = parameters_of(function)
    count = max(required, min(len(parameters), 1))
    named = [name for name in parameters[count:] if name in ("context", "ctx", "criterion")]

    def call(args: list[Any]) -> object:
        if required > len(args):
            raise SetupError(f"it needs {required} arguments, but is given only {len(args)}")
        return function(*args[:count], **dict(zip(named, args[count:])))

    return call


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    """Return one loop for all calls, since async clients are bound to their first."""
    with StandardImports():
        import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def drain(value: Any) -> list[object] | None:
    """Return what a generator or a stream yields, or None for any other value."""

    async def gather(chunks: AsyncIterator[object]) -> list[object]:
        return [chunk async for chunk in chunks]

    if hasattr(type(value), "__next__"):
        return list(value)
    if hasattr(type(value), "__aiter__"):
        return event_loop().run_until_complete(gather(value))
    return None


def is_pending(value: object) -> bool:
    """Report whether a value is still to be awaited or read."""
    return any(hasattr(type(value), method) for method in ("__await__", "__next__", "__aiter__", "add_done_callback"))


def settle(value: Any, key: str = "output") -> object:
    """Await a coroutine or a future, and read a stream to its end.

    The key is the value's name in the result, which says whether a stream is text or a list.
    """

    async def wait(pending: Awaitable[object]) -> object:
        return await pending

    while hasattr(type(value), "__await__"):
        value = event_loop().run_until_complete(wait(value))
    if hasattr(type(value), "add_done_callback"):
        value = value.result()
    if key == "output":
        answer = value.get("output") if isinstance(value, dict) else value
        if isinstance(answer, BaseException):
            raise answer
    if isinstance(value, dict) and key == "output":
        return {name: settle(member, name) if is_pending(member) else member for name, member in value.items()}
    chunks: Any = drain(value)
    if chunks is None:
        return value
    if key in LIST_KEYS:
        return chunks
    if all(isinstance(chunk, str) for chunk in chunks):
        return "".join(chunks)
    if all(isinstance(chunk, bytes) for chunk in chunks):
        return b"".join(chunks).decode()
    if key == "output":
        raise TypeError("a generator must yield text")
    return chunks


def to_json(value: Any) -> object:
    """Convert what json cannot: pydantic models, dataclasses, arrays, enums, dates, sets and streams."""
    with StandardImports():
        import dataclasses
        import decimal
        import enum
        import uuid

    if isinstance(value, BaseException):
        return describe(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return settle({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    for method in ("tolist", "isoformat", "to_dict", "dict"):
        if callable(getattr(value, method, None)):
            return getattr(value, method)()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, (uuid.UUID, os.PathLike)):
        return str(value)
    if is_pending(value):
        return settle(value, "")
    raise TypeError(f"a {type(value).__name__} in the result or the state has no JSON form")


def describe(error: BaseException) -> str:
    """Format an exception with only the user's frames, and paths relative to the project."""
    with StandardImports():
        import traceback

    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if frame.filename not in ("<string>", importlib.__file__)
        and not frame.filename.startswith("<frozen ")
    ]
    return "".join(report.format()).replace(f'File "{PROJECT}{os.sep}', 'File "')


def first(kind: type, source: object, *paths: str) -> Any:
    """Return the first value of a type at some dotted paths, which may cross attributes and keys."""
    for path in paths:
        value: Any = source
        try:
            for name in path.split("."):
                value = value[name] if hasattr(value, "keys") and name in value else getattr(value, name)
        except Exception:  # a property may raise anything, as for a body that was never read
            continue
        if isinstance(value, kind):
            return value
    return None


def exchange_in(source: object) -> dict[str, object]:
    """Return the HTTP exchange that an exception or a response carries, under any client's names."""
    with StandardImports():
        import contextlib

    status = first(
        int, source, "status_code", "status", "code", "response.status_code", "response.ResponseMetadata.HTTPStatusCode"
    )
    if status is None or not 400 <= status < 600:
        status = 0
    body = first(str, source, "response.text", "text") or first(dict, source, "body", "details") or ""
    if status and not body and first(object, source, "fp.length"):
        with contextlib.suppress(Exception):  # urllib leaves the body on a connection that may be gone
            body = first(object, source, "read")(LONGEST_FACT).decode(errors="replace")
    url = first(object, source, "request.url", "request_info.url", "url", "kwargs.endpoint_url") or ""
    return {
        "status": int(status),
        "url": str(url),
        "body": str(body)[:LONGEST_FACT],
        "retry_after": first(str, source, "response.headers.retry-after", "headers.retry-after"),
    }


def is_own(frame: types.FrameType) -> bool:
    """Report whether a frame runs the user's code, and not a library's."""
    path = frame.f_code.co_filename
    return not (path.startswith("<") or is_library(path))


def is_accidental(error: BaseException) -> bool:
    """Report whether an exception came of an operation that failed, and not of a raise statement."""
    with StandardImports():
        import opcode

    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or isinstance(error, SystemExit):
        return False
    return opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] not in ("RAISE_VARARGS", "RERAISE")


def facts_of(error: BaseException, seen: set[int]) -> dict[str, object]:
    """Return what assay needs in order to tell an outage from a crash."""
    with StandardImports():
        import errno
        import traceback

    def chain(others: Iterable[object]) -> list[dict[str, object]]:
        return [
            facts_of(other, seen)
            for other in others
            if isinstance(other, BaseException) and id(other) not in seen and len(seen) < MOST_CAUSES
        ]

    seen.add(id(error))
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    replies = [
        exchange_in(value)
        for frame in filter(is_own, frames)
        for value in list(frame.f_locals.values())
        if type(value).__name__ in ("Response", "ClientResponse", "HTTPResponse")
    ]
    group = first(tuple, error, "exceptions") or ()
    return {
        "classes": [f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__],
        "message": "".join(traceback.format_exception_only(type(error), error))[:LONGEST_FACT],
        "code": errno.errorcode.get(first(int, error, "errno")),
        "origin": first(str, frames[-1].f_globals, "__name__") if frames else "",
        "own": not frames or is_own(frames[-1]),
        "accidental": is_accidental(error),
        "members": chain(group),
        "causes": chain([error.__cause__, first(BaseException, error, "reason"), *error.args]),
        "during": chain([error.__context__]) + replies,
        **({} if isinstance(error, SystemExit) else exchange_in(error)),
    }


def main() -> None:
    """Load the function, say so, and answer requests until the input ends."""
    settings = json.loads(sys.argv.pop())
    requests, responses = take_pipes()
    encode = json.JSONEncoder(default=to_json).encode
    variables = dict(os.environ)

    def send(response: dict[str, object]) -> None:
        # assay scrubs the keys that the function loads. Comparing them all would slow every call.
        nonlocal variables
        now = variables
        if response["id"] == GREETING or "error" in response or len(os.environ) != len(variables):
            now = dict(os.environ)
            response["set_variables"] = dict(now.items() - variables.items())
        send_line(responses, encode(response))
        variables = now

    guard_process()
    follow_imports(responses)
    opened = OpenedFiles(responses)
    opened.follow()
    try:
        call = adapt(load(settings))
    except BaseException as error:
        message = str(error) if isinstance(error, SetupError) else describe(error)
        if isinstance(error, ImportError):
            message += f"The interpreter is {sys.executable}; the key interpreter names another."
        send({"id": GREETING, "error": message, "fatal": True})
        return
    send({"id": GREETING, "result": None})

    for line in requests:
        request = json.loads(line)
        args = request["args"]
        opened.command = ""
        if settings["role"] in ("judge", "metric"):
            args[0] = Watched(args[0])
        try:
            response = {"id": request["id"], "result": settle(call(args))}
            if args and isinstance(args[0], Watched):
                response["read"] = list(args[0].read & WATCHED)
            if settings["role"] == "target" and len(args) > 1:
                response["state"] = args[1].get("state")
            send(response)
        except SetupError as error:
            send({"id": request["id"], "error": str(error), "fatal": True})
        except BaseException as error:
            send({"id": request["id"], "error": describe(error), "exception": facts_of(error, set())})


if __name__ == "__main__":
    main()
