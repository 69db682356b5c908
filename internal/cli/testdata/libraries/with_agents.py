"""An agent of openai-agents. The input names the way to run it."""

from agents import Agent, ModelSettings, Runner, function_tool


@function_tool
def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


agent = Agent(name="Support", model="gpt-4o-mini", model_settings=ModelSettings(max_tokens=50), tools=[refund])


async def answer(question):
    return Runner.run_streamed(agent, question) if question == "stream" else await Runner.run(agent, question)
