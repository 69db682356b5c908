"""Agents written on the anthropic package. The input names the one to run."""

from anthropic import Anthropic, AsyncAnthropic, beta_tool

client = Anthropic()
ASKED = {"model": "claude-haiku-4-5", "max_tokens": 50}


@beta_tool
def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


def until_answer(question):
    messages = [{"role": "user", "content": question}]
    use = client.messages.create(**ASKED, messages=messages, tools=[refund.to_dict()]).content[0]
    result = {"type": "tool_result", "tool_use_id": use.id, "content": refund.call(use.input)}
    messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    return {**ASKED, "messages": messages}


def runner(question):
    return client.beta.messages.tool_runner(**ASKED, messages=[{"role": "user", "content": question}], tools=[refund])


AGENTS = {
    "message": lambda q: client.messages.create(**until_answer(q)),
    "content": lambda q: client.messages.create(**until_answer(q)).content,
    "stream": lambda q: client.messages.create(**until_answer(q), stream=True),
    "helper": lambda q: AsyncAnthropic().messages.stream(**until_answer(q)),
    "runner": runner,
}


def answer(question):
    return AGENTS[question](question)
