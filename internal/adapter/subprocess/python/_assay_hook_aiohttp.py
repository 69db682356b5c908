"""Hooks aiohttp. The session prepares a request as always, and only its connection leads to the relay."""

from __future__ import annotations

import contextvars
import copy
import sys

from _assay_hooks import execution_for
from _assay_relay import DIRECT, ENVELOPE, SIGNAL, TIMEOUT, Call, trust_of_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The call that the session is making.
handing_over: contextvars.ContextVar[Call | None] = contextvars.ContextVar("assay_call", default=None)


def route_of(connector: Any, request: Any) -> dict[str, object]:
    """Return how a connector reaches the server of a request."""
    route: dict[str, object] = {}
    if request.is_ssl():
        route.update(trust_of_context(connector._get_ssl_context(request)))
    if request.proxy:
        route["proxy"] = str(request.proxy)
        route["proxy_authorization"] = request.proxy_auth.encode() if request.proxy_auth else ""
    return route


def connects_as(connector: object, standard: type) -> bool:
    """Report whether a connector is the standard one, or a subclass that only cleans up, as Google's is."""
    added = [kind for kind in type(connector).__mro__ if kind not in standard.__mro__]
    overrides = [name for kind in added for name in vars(kind) if not name.startswith("__") and hasattr(standard, name)]
    return isinstance(connector, standard) and not overrides


def hook(aiohttp: Any) -> None:
    """Wrap the method that makes every request, and the one that connects it."""
    request, connect = aiohttp.ClientSession._request, aiohttp.TCPConnector.connect
    url_type = sys.modules["yarl"].URL

    async def connect_to_relay(self: Any, req: Any, *args: Any, **named: Any) -> Any:
        call = handing_over.get()
        if call is None:
            return await connect(self, req, *args, **named)
        try:
            call.route = route_of(self, req)
            diverted = copy.copy(req)
            diverted.url = url_type(f"http://127.0.0.1:{call.port}/")
            diverted.proxy = diverted.proxy_auth = diverted.server_hostname = None
        except (AttributeError, TypeError):
            call.report_unfit("its HTTP client is not built as assay expects")
            return await connect(self, req, *args, **named)
        call.fields.update(url=str(req.url), host=req.headers.get("Host", ""))
        req.headers[ENVELOPE] = call.envelope()
        return await connect(self, diverted, *args, **named)

    async def hand_over(session: Any, call: Call, method: str, url: Any, named: dict[str, Any]) -> Any:
        # The relay keeps to the timeouts, so that its waits do not count.
        timeout = named.get("timeout", session.timeout)
        if not isinstance(timeout, (aiohttp.ClientTimeout, int, float, type(None))):
            timeout = session.timeout
        call.fields["total"] = getattr(timeout, "total", timeout) or 0
        call.fields["silence"] = getattr(timeout, "sock_read", 0) or 0
        outside = handing_over.set(call)
        try:
            response = await request(session, method, url, **{**named, "timeout": aiohttp.ClientTimeout(total=None)})
        finally:
            handing_over.reset(outside)
        call.answered(response.status)
        return response

    async def _request(self: Any, method: str, str_or_url: Any, **named: Any) -> Any:
        url = str(str_or_url)
        execution = execution_for(method, "/" + url.partition("?")[0])
        if execution is None:
            return await request(self, method, str_or_url, **named)
        call = Call(execution, url)
        body = named.get("data")
        if not connects_as(self.connector, aiohttp.TCPConnector) or named.get("proxy_headers"):
            call.report_unfit("its client has a connector or proxy headers of its own", body)
        elif not isinstance(body, (bytes, str, type(None))):
            call.report_unfit("its request is itself a stream")
        else:
            response = await hand_over(self, call, method, str_or_url, named)
            signal = response.headers.get(SIGNAL)
            if signal:
                response.release()
            if signal == TIMEOUT:
                raise aiohttp.ServerTimeoutError("Timeout on reading data from socket")
            if signal != DIRECT:
                return response
        return await request(self, method, str_or_url, **named)

    aiohttp.ClientSession._request = _request
    aiohttp.TCPConnector.connect = connect_to_relay
