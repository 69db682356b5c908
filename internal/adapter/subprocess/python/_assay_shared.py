"""Serves many calls at once: async functions on one event loop, and plain ones in threads.

assay sends a request only once it has heard that the one before has begun.
"""

from __future__ import annotations

import asyncio
import contextvars
import json
import os
import queue
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

from _assay_calls import Call
from _assay_interference import check_connections, thread_error
from _assay_loop import event_loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

    from _assay_calls import Served
    from _assay_interference import Interference

# Threads start only as they are needed. Python's default is a few, for which the cases would queue.
MOST_HELPER_THREADS = 4096


class Threads:
    """Runs each job at once, in a thread that is idle or else new."""

    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self.idle = threading.Semaphore(0)

    def run(self, job: Callable[[], object]) -> None:
        """Start a job, and do not wait for it."""
        self.jobs.put(job)
        if not self.idle.acquire(blocking=False):
            threading.Thread(target=self.work, daemon=True).start()

    def work(self) -> None:
        """Do jobs for good."""
        while True:
            self.jobs.get()()
            self.idle.release()


class SharedServer:
    """Starts each call as it is asked for."""

    def __init__(self, served: Served, interference: Interference) -> None:
        self.served, self.interference = served, interference
        served.on_failure = self.check_failure
        self.loop = event_loop()
        self.loop.set_default_executor(ThreadPoolExecutor(MOST_HELPER_THREADS))
        self.threads = Threads()
        # Each call starts with the context variables that the imports set.
        self.context = contextvars.copy_context()
        # The loop holds its tasks only weakly.
        self.tasks: set[asyncio.Task[None]] = set()
        self.checked = False

    def check_failure(self, report: str) -> None:
        """Keep an exception that comes of sharing from counting against the function."""
        reason = thread_error(report)
        if reason:
            self.interference.notice(reason)

    def announce(self, call: Call) -> None:
        """Say that a call has begun, unless its reply has said so."""
        if not call.ended:
            self.served.replies.tell({"id": call.id, "begun": True})

    def answer_in_thread(self, request: dict[str, Any]) -> None:
        """Make a call of a plain function."""
        with Call(self.served, request) as call:
            if not self.checked:
                check_connections()
                self.checked = True
            self.announce(call)
            call.answer(call.start())

    async def answer_on_loop(self, request: dict[str, Any]) -> None:
        """Make a call of an async function."""
        with Call(self.served, request) as call:
            # This runs once the function first waits, so a function that blocks is sent no more.
            self.loop.call_soon(self.announce, call)
            value: Any = call.start()
            if asyncio.iscoroutine(value):
                value = await value
            if isinstance(value, str):
                call.answer(value)
            else:  # it may hold streams, which are read from outside the loop
                await asyncio.to_thread(call.answer, value)

    def start_task(self, request: dict[str, Any]) -> None:
        """Start a call on the loop."""
        task = self.loop.create_task(self.answer_on_loop(request))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    def start(self, request: dict[str, Any]) -> None:
        """Start a call from outside the loop."""
        context = self.context.copy()
        if self.served.is_async:
            self.loop.call_soon_threadsafe(self.start_task, request, context=context)
        else:
            self.threads.run(lambda: context.run(self.answer_in_thread, request))

    def read(self, requests: BinaryIO) -> None:
        """Start calls until the input ends."""
        try:
            for line in requests:
                self.start(json.loads(line))
        finally:
            self.loop.call_soon_threadsafe(self.loop.stop)

    def serve(self, requests: BinaryIO) -> None:
        """Run the loop in the main thread, as an async program does, until the input ends."""
        self.interference.begin()
        self.loop.call_soon(threading.Thread(target=self.read, args=(requests,), daemon=True).start)
        try:
            self.loop.run_forever()
        except BaseException:  # such as sys.exit in a task that the function started
            traceback.print_exc()
            os._exit(1)
