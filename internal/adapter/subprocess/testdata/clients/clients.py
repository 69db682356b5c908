"""Calls a server with one of the clients that applications use, and lets it fail."""

import asyncio
import importlib.util
import json
import os

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LANGSMITH_TRACING"] = "false"
MESSAGES = [{"role": "user", "content": "hi"}]


def by_urllib(url):
    import urllib.request

    urllib.request.urlopen(url, b"{}").read()


def by_requests(url):
    import requests

    requests.post(url).raise_for_status()


def by_requests_unchecked(url):
    import requests

    response = requests.post(url + "/v1/chat/completions")
    return response.json()["choices"]


def by_httpx(url):
    import httpx

    httpx.post(url).raise_for_status()


async def by_aiohttp(url):
    import aiohttp

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await session.post(url)


def by_openai(url):
    import openai

    openai.OpenAI(base_url=url, api_key="k", max_retries=0).chat.completions.create(model="m", messages=MESSAGES)


def by_openai_wrapped(url):
    try:
        by_openai(url)
    except Exception:
        raise RuntimeError("no answer") from None


async def by_openai_grouped(url):
    async with asyncio.TaskGroup() as group:
        group.create_task(asyncio.to_thread(by_openai, url))


def by_tenacity(url):
    import tenacity

    tenacity.retry(stop=tenacity.stop_after_attempt(1))(by_urllib)(url)


def by_anthropic(url):
    import anthropic

    anthropic.Anthropic(base_url=url, api_key="k", max_retries=0).messages.create(
        model="m", max_tokens=1, messages=MESSAGES
    )


def by_google(url):
    from google import genai

    client = genai.Client(api_key="k", http_options={"base_url": url})
    client.models.generate_content(model="m", contents="hi")


def by_litellm(url):
    import litellm

    litellm.completion(model="openai/m", api_base=url, api_key="k", messages=MESSAGES, max_retries=0)


def by_langchain(url):
    from langchain_openai import ChatOpenAI

    ChatOpenAI(model="m", base_url=url, api_key="k", max_retries=0).invoke("hi")


def by_botocore(url):
    import botocore.config
    import botocore.session

    client = botocore.session.Session().create_client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=url,
        aws_access_key_id="k",
        aws_secret_access_key="k",
        config=botocore.config.Config(retries={"total_max_attempts": 1}, defaults_mode="legacy"),
    )
    client.converse(modelId="m", messages=[])


def call(request):
    client, package, url = json.loads(request)
    try:
        installed = importlib.util.find_spec(package)
    except ModuleNotFoundError:
        installed = None
    return globals()["by_" + client](url) if installed else "not installed"
