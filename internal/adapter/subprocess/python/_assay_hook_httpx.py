"""Hooks the network transports of httpx and httpx2.

A transport of the application's own still runs: one that wraps these leads here, and
one that answers within the process does not.
"""

from __future__ import annotations

import sys
import time

from _assay_hooks import execution_for
from _assay_labels import current_task
from _assay_relay import DIRECT, READ_SIZE, TIMEOUT, Call, Reply, trust_of_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    import socket
    from collections.abc import AsyncIterator, Iterator
    from typing import Any

# A stream that breaks after this share of the read timeout was ended by the relay, for that timeout.
NEARLY = 0.9


def route_of(pool: Any, secure: bool) -> dict[str, object]:
    """Return how a pool reaches a server, or raise ValueError if the relay cannot do the same."""
    if pool._uds or pool._local_address not in (None, "0.0.0.0"):
        raise ValueError("its client is bound to a socket or an address of its own")
    route = dict(trust_of_context(pool._ssl_context)) if secure else {}
    if hasattr(pool, "_proxy_url"):
        headers = {name.lower(): value for name, value in getattr(pool, "_proxy_headers", ())}
        route["proxy"] = bytes(pool._proxy_url).decode()
        route["proxy_authorization"] = headers.pop(b"proxy-authorization", b"").decode()
        if headers:
            raise ValueError("its proxy takes headers of its own")
    return route


def call_for(transport: Any, request: Any, method: str) -> Call | None:
    """Return the call that a request is to be handed over as, or None."""
    execution = execution_for(request.method, request.url.path)
    if execution is None:
        return None
    call = Call(execution, str(request.url))
    body = request.read() if type(request.stream).__name__ == "ByteStream" else None
    try:
        if "httpcore" not in getattr(transport._pool, method).__code__.co_filename:
            raise ValueError("another library has replaced a part of its HTTP client")
        if body is None:
            raise ValueError("its request is itself a stream")
        if method == "handle_async_request" and current_task() is None:
            raise ValueError("it does not run on asyncio")
        call.route = route_of(transport._pool, request.url.scheme == "https")
    except (AttributeError, ValueError) as error:
        known = isinstance(error, ValueError)
        call.report_unfit(str(error) if known else "its HTTP client is not built as assay expects", body)
        return None
    call.fields["host"] = request.headers.get("host", "")
    call.fields["silence"] = request.extensions.get("timeout", {}).get("read") or 0
    return call


def hook(httpx: Any) -> None:
    """Replace the methods with which the two transports send a request."""
    send, send_async = httpx.HTTPTransport.handle_request, httpx.AsyncHTTPTransport.handle_async_request

    class Exchange(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
        """A call in flight, and then the body of its reply."""

        def __init__(self, call: Call, request: Any) -> None:
            self.call, self.reply = call, Reply()
            self.connection: socket.socket = call.connect(request.headers.raw, request.content)

        def feed(self, data: bytes, began: float) -> None:
            try:
                self.reply.feed(data)
            except ConnectionError as error:
                timeout: Any = self.call.fields["silence"]
                if timeout and time.monotonic() - began >= NEARLY * timeout:
                    raise httpx.ReadTimeout("timed out") from None
                raise httpx.RemoteProtocolError(str(error)) from None

        def read(self) -> None:
            began = time.monotonic()
            try:
                data = self.connection.recv(READ_SIZE)
            except ConnectionError:
                data = b""
            self.feed(data, began)

        async def read_async(self) -> None:
            began = time.monotonic()
            try:
                data = await sys.modules["asyncio"].get_running_loop().sock_recv(self.connection, READ_SIZE)
            except ConnectionError:
                data = b""
            self.feed(data, began)

        def response(self) -> Any:
            """Return the response, or None if the application is to make the call itself."""
            reply = self.reply
            self.call.answered(reply.status)
            if reply.signal == TIMEOUT:
                raise httpx.ReadTimeout("timed out")
            if reply.signal == DIRECT:
                self.close()
                return None
            extensions = {"http_version": b"HTTP/1.1", "reason_phrase": reply.reason}
            return httpx.Response(reply.status, headers=reply.headers, stream=self, extensions=extensions)

        def __iter__(self) -> Iterator[bytes]:
            while True:
                yield self.reply.take()
                if self.reply.complete:
                    return
                self.read()

        async def __aiter__(self) -> AsyncIterator[bytes]:
            while True:
                yield self.reply.take()
                if self.reply.complete:
                    return
                await self.read_async()

        def close(self) -> None:
            self.connection.close()

        async def aclose(self) -> None:
            self.connection.close()

    def handle_request(self: Any, request: Any) -> Any:
        call = call_for(self, request, "handle_request")
        if call is None:
            return send(self, request)
        exchange = Exchange(call, request)
        try:
            while not exchange.reply.status:
                exchange.read()
            response = exchange.response()
        except BaseException:
            exchange.close()
            raise
        return send(self, request) if response is None else response

    async def handle_async_request(self: Any, request: Any) -> Any:
        call = call_for(self, request, "handle_async_request")
        if call is None:
            return await send_async(self, request)
        exchange = Exchange(call, request)
        try:
            exchange.connection.setblocking(False)
            while not exchange.reply.status:
                await exchange.read_async()
            response = exchange.response()
        except BaseException:
            exchange.close()
            raise
        return await send_async(self, request) if response is None else response

    httpx.HTTPTransport.handle_request = handle_request
    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request
