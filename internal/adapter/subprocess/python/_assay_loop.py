"""The event loop on which async functions run."""

from __future__ import annotations

import contextvars
import functools

from _assay_paths import StandardImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Awaitable, Callable, Coroutine
    from typing import Any, TypeVar

    T = TypeVar("T")

# The values of inspect.CO_COROUTINE and inspect.CO_ASYNC_GENERATOR, which is slow to import.
ASYNC_FLAGS = 0x80 | 0x200

# Where it is set, it runs coroutines in place of event_loop.
waiter: contextvars.ContextVar[Callable[[Coroutine[Any, Any, Any]], Any]] = contextvars.ContextVar("assay_waiter")


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    """Return one loop for all calls, since async clients are bound to their first."""
    with StandardImports():
        import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def wait_for(pending: Awaitable[T]) -> T:
    """Await something from plain code. If the loop is running, it must be in another thread."""

    async def wait() -> T:
        return await pending

    run = waiter.get(None)
    if run is not None:
        result: T = run(wait())
        return result
    loop = event_loop()
    if not loop.is_running():
        return loop.run_until_complete(wait())
    import asyncio

    return asyncio.run_coroutine_threadsafe(wait(), loop).result()


def is_async(function: object) -> bool:
    """Report whether a function was written with async def, so that to call it cannot block."""
    while isinstance(function, functools.partial):
        function = function.func
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return code is not None and bool(code.co_flags & ASYNC_FLAGS)
