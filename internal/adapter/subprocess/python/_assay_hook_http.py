"""Notices the model calls that go through http.client, as those of urllib and boto3 do. They are not relayed."""

from __future__ import annotations

import contextvars

from _assay_hooks import execution_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# True within the hook of requests, which accounts for its calls itself.
accounted = contextvars.ContextVar("assay_accounted", default=False)


def hook(client: Any) -> None:
    """Wrap the method that begins every request."""
    begin = client.HTTPConnection.putrequest

    def putrequest(self: Any, method: str, url: str, *args: Any, **named: Any) -> Any:
        path = str(url).partition("?")[0]
        execution = None if accounted.get() else execution_for(method, path)
        if execution is not None:
            from _assay_relay import Call

            address = f"http://unknown{path}" if path.startswith("/") else path
            Call(execution, address).report_unfit("it uses an HTTP client other than httpx, requests and aiohttp")
        return begin(self, method, url, *args, **named)

    client.HTTPConnection.putrequest = putrequest
