"""Agents written on the openai package alone. The input names the one to run."""

import json

from openai import AsyncOpenAI, OpenAI

client = OpenAI()
ASKED = {"model": "gpt-4o-mini", "max_tokens": 50}
REFUND = {"name": "refund", "parameters": {"type": "object", "properties": {"order": {"type": "string"}}}}


def refund(order):
    return f"refunded {order}"


def chat_until_answer(question):
    messages = [{"role": "user", "content": question}]
    reply = client.chat.completions.create(**ASKED, messages=messages, tools=[{"type": "function", "function": REFUND}])
    call = reply.choices[0].message.tool_calls[0]
    result = refund(**json.loads(call.function.arguments))
    return [*messages, reply.choices[0].message, {"role": "tool", "tool_call_id": call.id, "content": result}]


def respond_until_answer(question):
    items = [{"role": "user", "content": question}]
    asked = {"model": "gpt-4o-mini", "max_output_tokens": 50, "tools": [{"type": "function", **REFUND}]}
    call = client.responses.create(**asked, input=items).output[0]
    result = {"type": "function_call_output", "call_id": call.call_id, "output": refund(**json.loads(call.arguments))}
    return {**asked, "input": [*items, call, result]}


AGENTS = {
    "chat": lambda q: client.chat.completions.create(**ASKED, messages=chat_until_answer(q)),
    "message": lambda q: client.chat.completions.create(**ASKED, messages=chat_until_answer(q)).choices[0].message,
    "chat-stream": lambda q: client.chat.completions.create(**ASKED, messages=chat_until_answer(q), stream=True),
    "chat-helper": lambda q: client.chat.completions.stream(**ASKED, messages=chat_until_answer(q)),
    "responses": lambda q: client.responses.create(**respond_until_answer(q)),
    "responses-stream": lambda q: AsyncOpenAI().responses.create(**respond_until_answer(q), stream=True),
    "responses-helper": lambda q: AsyncOpenAI().responses.stream(**respond_until_answer(q)),
}


def answer(question):
    return AGENTS[question](question)
