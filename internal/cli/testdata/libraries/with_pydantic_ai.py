"""An agent of pydantic-ai. The input names the way to run it."""

from pydantic_ai import Agent

agent = Agent("openai:gpt-4o-mini", model_settings={"max_tokens": 50})


@agent.tool_plain
def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


def answer(question):
    return getattr(agent, question)(question)
