"""An agent written on google-genai, which calls its tools by itself. The input names the way to run it."""

from google import genai

client = genai.Client()


def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


def answer(question):
    models = client.aio.models if "async" in question else client.models
    generate = models.generate_content_stream if "stream" in question else models.generate_content
    return generate(model="gemini-2.5-flash", contents=question, config={"tools": [refund], "max_output_tokens": 50})
