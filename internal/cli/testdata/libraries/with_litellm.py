"""An agent written on litellm. The input says how it gets its last reply."""

import json

import litellm

ASKED = {"model": "gpt-4o-mini", "max_tokens": 50}
REFUND = {"name": "refund", "parameters": {"type": "object", "properties": {"order": {"type": "string"}}}}


def refund(order):
    return f"refunded {order}"


def answer(question):
    messages = [{"role": "user", "content": question}]
    reply = litellm.completion(**ASKED, messages=messages, tools=[{"type": "function", "function": REFUND}])
    call = reply.choices[0].message.tool_calls[0]
    result = refund(**json.loads(call.function.arguments))
    messages += [reply.choices[0].message, {"role": "tool", "tool_call_id": call.id, "content": result}]
    complete = litellm.acompletion if "async" in question else litellm.completion
    return complete(**ASKED, messages=messages, stream="stream" in question)
