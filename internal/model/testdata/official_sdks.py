"""Make, with the providers' own libraries, the calls that TestOfficialSDKs has assay make."""

import sys

import anthropic
import openai

address, key = sys.argv[1:]
schema: dict[str, object] = {"type": "object"}
picture = "data:image/png;base64,cGl4ZWxz"
document = "data:application/pdf;base64,cGFnZXM="

client = openai.OpenAI(base_url=f"{address}/v1", api_key=key)
client.chat.completions.create(
    model="gpt-6-luna",
    max_completion_tokens=500,
    reasoning_effort="none",
    service_tier="flex",
    messages=[
        {"role": "system", "content": "Be brief."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "hi"},
                {"type": "image_url", "image_url": {"url": picture}},
                {"type": "file", "file": {"filename": "a.pdf", "file_data": document}},
            ],
        },
    ],
    tools=[{"type": "function", "function": {"name": "find", "description": "Finds.", "parameters": schema}}],
    response_format={"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}},
    logprobs=True,
    top_logprobs=5,
)
client.responses.create(
    model="gpt-6-luna",
    max_output_tokens=500,
    reasoning={"effort": "low"},
    tool_choice={"type": "function", "name": "find"},
    store=False,
    include=["reasoning.encrypted_content", "message.output_text.logprobs"],
    top_logprobs=5,
    instructions="Be brief.",
    input=[
        {
            "role": "user",
            "content": [
                {"type": "input_text", "text": "hi"},
                {"type": "input_image", "image_url": picture, "detail": "auto"},
                {"type": "input_file", "filename": "a.pdf", "file_data": document},
            ],
        },
    ],
    tools=[{"type": "function", "name": "find", "description": "Finds.", "parameters": schema, "strict": False}],
    text={"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}},
)

claude = anthropic.Anthropic(base_url=address, api_key=key)
claude.messages.create(
    model="claude-haiku-5-5",
    max_tokens=16000,
    system="Be brief.",
    messages=[
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "hi"},
                {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cGl4ZWxz"}},
                {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "cGFnZXM="}},
            ],
        },
    ],
    tools=[{"name": "find", "description": "Finds.", "input_schema": schema}],
    output_config={"format": {"type": "json_schema", "schema": schema}},
)

client.chat.completions.create(
    model="gpt-6-luna",
    prompt_cache_options={"mode": "explicit"},
    messages=[
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "shared", "prompt_cache_breakpoint": {"mode": "explicit"}},
                {"type": "text", "text": "own"},
            ],
        },
    ],
)
client.responses.create(
    model="gpt-6-luna",
    store=False,
    include=["reasoning.encrypted_content"],
    prompt_cache_options={"mode": "explicit"},
    input=[
        {
            "role": "user",
            "content": [
                {"type": "input_text", "text": "shared", "prompt_cache_breakpoint": {"mode": "explicit"}},
                {"type": "input_text", "text": "own"},
            ],
        },
    ],
)
claude.messages.create(
    model="claude-haiku-5-5",
    max_tokens=16000,
    messages=[
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "shared", "cache_control": {"type": "ephemeral"}},
                {"type": "text", "text": "own"},
            ],
        },
    ],
)
