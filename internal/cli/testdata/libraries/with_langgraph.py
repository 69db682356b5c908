"""An agent of LangGraph. The input names the way to run it."""

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


model = ChatOpenAI(model="gpt-4o-mini", max_tokens=50).bind_tools([refund])
builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
builder.add_node("tools", ToolNode([refund]))
builder.add_edge(START, "model")
builder.add_conditional_edges("model", tools_condition)
builder.add_edge("tools", "model")
graph = builder.compile()

WAYS = {
    "invoke": graph.invoke,
    "v2": lambda state: graph.ainvoke(state, version="v2"),
    "last": lambda state: graph.invoke(state)["messages"][-1],
    "updates": graph.stream,
    "values": lambda state: graph.stream(state, stream_mode="values"),
    "messages": lambda state: graph.astream(state, stream_mode="messages"),
}


def answer(question):
    return WAYS[question]({"messages": [("user", question)]})
