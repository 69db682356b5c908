"""Checks that Langfuse's own client makes the same requests, and accepts the test's replies."""

import re
import sys
from datetime import datetime

import httpx
from langfuse.api.client import LangfuseAPI

observations, scores, *requests = sys.argv[1:]
sent = []


def answer(request):
    sent.append(request.url)
    return httpx.Response(200, text=scores if "scores" in request.url.path else observations)


client = httpx.Client(transport=httpx.MockTransport(answer))
api = LangfuseAPI(base_url="http://localhost", username="pk", password="sk", httpx_client=client)
for request in requests:
    ours = httpx.URL(request)
    arguments = {}
    for name, value in ours.params.items():
        is_time = name.startswith(("from", "to"))
        arguments[re.sub("[A-Z]", r"_\g<0>", name).lower()] = datetime.fromisoformat(value) if is_time else value
    method = api.scores.get_many if "scores" in ours.path else api.observations.get_many
    reply = method(**arguments)
    assert sent[-1].path == ours.path and set(sent[-1].params) == set(ours.params), (sent[-1], ours)
    assert all(re.search(rf"`{group}`", method.__doc__) for group in ours.params["fields"].split(",")), ours
    assert reply.data[0].subject.id == "b" if "scores" in ours.path else reply.meta.cursor == "x"
