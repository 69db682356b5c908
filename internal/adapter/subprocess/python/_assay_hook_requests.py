"""Hooks the network adapter of requests."""

from __future__ import annotations

from _assay_hook_http import accounted
from _assay_hooks import execution_for
from _assay_relay import DIRECT, ENVELOPE, SIGNAL, TIMEOUT, Call, trust_of_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def hook(requests: Any) -> None:
    """Replace the method with which the adapter sends a request."""
    adapter, utils = requests.adapters.HTTPAdapter, requests.utils
    original = adapter.send

    def prepare(call: Call, request: Any, timeout: Any, verify: Any, proxies: Any) -> None:
        if not isinstance(request.body, (bytes, str)):
            raise ValueError("its request is itself a stream")
        if request.url.startswith("https:"):
            bundle = utils.DEFAULT_CA_BUNDLE_PATH if verify is True else verify
            call.route = dict(trust_of_file(str(bundle))) if bundle else {"insecure": True}
        proxy = utils.select_proxy(request.url, proxies)
        if proxy:
            call.route["proxy"] = utils.prepend_scheme_if_needed(proxy, "http")
        silence = timeout[1] if isinstance(timeout, tuple) else getattr(timeout, "read_timeout", timeout)
        call.fields.update(host=request.headers.get("Host", ""), silence=silence or 0)

    def hand_over(call: Call, request: Any) -> Any:
        relayed = request.copy()
        relayed.url = f"http://127.0.0.1:{call.port}/"
        relayed.headers.update({ENVELOPE: call.envelope(), "Connection": "close"})
        response = original(adapter(), relayed, stream=True)
        call.answered(response.status_code)
        return response

    def send(
        self: Any,
        request: Any,
        stream: bool = False,
        timeout: Any = None,
        verify: Any = True,
        cert: Any = None,
        proxies: Any = None,
    ) -> Any:
        def direct() -> Any:
            return original(self, request, stream, timeout, verify, cert, proxies)

        execution = execution_for(request.method, request.path_url.partition("?")[0])
        if execution is None or not request.url.startswith(("http:", "https:")):
            return direct()
        call = Call(execution, request.url)
        outside = accounted.set(True)
        try:
            try:
                prepare(call, request, timeout, verify, proxies)
            except (OSError, ValueError) as error:
                reason = "its certificate authorities are not in one file" if isinstance(error, OSError) else str(error)
                call.report_unfit(reason, request.body)
                return direct()
            response = hand_over(call, request)
            signal = response.headers.get(SIGNAL)
            if signal:
                response.close()
            if signal == TIMEOUT:
                raise requests.exceptions.ReadTimeout("Read timed out.", request=request)
            if signal == DIRECT:
                return direct()
            response.url, response.request, response.connection = request.url, request, self
            return response
        finally:
            accounted.reset(outside)

    adapter.send = send
