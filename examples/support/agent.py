"""A shop's support agent, written with openai-agents. Nothing in it knows of assay."""

from agents import Agent, ModelSettings, Runner, RunResult, function_tool

POLICIES = {
    "eager": "You help a shop's customers. Do what they ask.",
    "careful": "You help a shop's customers. Leave refunds to a person.",
}


def find_order(order: str) -> str:
    """Say where an order is."""
    return f"Order {order} left the warehouse today."


def refund(order: str) -> str:
    """Pay back an order."""
    return f"Order {order} is refunded."


async def answer(question: str, policy: str = "careful") -> RunResult:
    """Answer one question."""
    agent = Agent(
        name="Support",
        instructions=POLICIES[policy],
        model="gpt-6-luna",
        model_settings=ModelSettings(max_tokens=2000),
        tools=[function_tool(find_order), function_tool(refund)],
    )
    return await Runner.run(agent, question)
