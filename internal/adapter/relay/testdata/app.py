"""Makes the POST that its input describes with the client that it names, and catches every failure."""

import asyncio
import importlib
import os
import ssl
import urllib.request


def context(job):
    return ssl.create_default_context(cafile=job["ca"]) if job["ca"] else True


def heard(job):
    """Tells the server that a part of the reply has arrived."""
    if job["heard"]:
        urllib.request.urlopen(job["heard"]).close()
    return ""


def with_httpx(job):
    httpx = importlib.import_module(job["client"])
    transport = httpx.MockTransport(lambda _: httpx.Response(200, text="local")) if job["local"] else None
    verify = context(job) if job["ca"] else False
    settings = {"verify": verify, "proxy": job["proxy"] or None, "timeout": job["timeout"] or None}
    with httpx.Client(transport=transport, follow_redirects=True, **settings) as client:  # noqa: SIM117
        with client.stream("POST", job["url"], content=job["body"], headers=job["headers"]) as reply:
            text = "".join(part + heard(job) for part in reply.iter_text())
            return f"{reply.status_code} {reply.url} {reply.headers.get('x-request-id')} {text}"


async def with_async_httpx(job):
    import httpx

    verify = context(job) if job["ca"] else False
    settings = {"verify": verify, "proxy": job["proxy"] or None, "timeout": job["timeout"] or None}
    async with httpx.AsyncClient(follow_redirects=True, **settings) as client:  # noqa: SIM117
        async with client.stream("POST", job["url"], content=job["body"], headers=job["headers"]) as reply:
            text = "".join([part + heard(job) async for part in reply.aiter_text()])
            return f"{reply.status_code} {reply.url} {reply.headers.get('x-request-id')} {text}"


def with_requests(job):
    import requests

    settings = {"verify": job["ca"] or True, "proxies": {"http": job["proxy"]}, "timeout": job["timeout"] or None}
    with requests.post(job["url"], data=job["body"].encode(), headers=job["headers"], stream=True, **settings) as reply:
        text = "".join(part.decode() + heard(job) for part in reply.iter_content(None))
        return f"{reply.status_code} {reply.url} {reply.headers.get('x-request-id')} {text}"


async def with_aiohttp(job):
    import aiohttp

    settings = {"ssl": context(job), "proxy": job["proxy"] or None}
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=job["timeout"] or None)) as session:  # noqa: SIM117
        async with session.post(job["url"], data=job["body"], headers=job["headers"], **settings) as reply:
            text = "".join([part.decode() + heard(job) async for part in reply.content.iter_any()])
            return f"{reply.status} {reply.url} {reply.headers.get('x-request-id')} {text}"


def with_urllib(job):
    with urllib.request.urlopen(job["url"], job["body"].encode()) as reply:
        return f"{reply.status} {reply.read().decode()}"


def once(job):
    clients = {"async": with_async_httpx, "requests": with_requests, "aiohttp": with_aiohttp, "other": with_urllib}
    try:
        result = clients.get(job["client"], with_httpx)(job)
        return asyncio.run(result) if asyncio.iscoroutine(result) else result
    except Exception as error:
        return "caught a timeout" if "Timeout" in type(error).__name__ else f"caught {error!r}"


def ask(job):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    return [once(job) for _ in range(job["times"] or 1)][-1]
