// Calls a model, and gives its reply the form that code written for promptfoo expects.
"use strict";

const { parsed } = require("./code.cjs");

/** @typedef {import("./code.cjs").Data} Data */

/** @type {(url: string, method: string, headers: Data, body: unknown) => Promise<{response: Response, text: string}>} */
const send = async (url, method, headers, body) => {
  const all = new Headers(headers);
  if (body !== undefined && !all.has("content-type")) all.set("content-type", "application/json");
  const response = await fetch(url, { method, headers: all, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw Object.assign(new Error(`HTTP ${response.status}: ${text.slice(0, 500)}`), { status: response.status });
  return { response, text };
};

/** @type {Data} */
const FINISH_REASONS = { end_turn: "stop", stop_sequence: "stop", max_tokens: "length", tool_use: "tool_calls" };

/** @type {(prompt: number, completion: number) => Data} */
const tokenUsage = (prompt = 0, completion = 0) => ({ prompt, completion, total: prompt + completion });

/** @type {(model: Data, messages: Data[], key?: string) => Promise<Data>} */
const callAnthropic = async (model, messages, key) => {
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content).join("\n\n") || undefined;
  const body = { model: model.model, max_tokens: 2048, system, messages: messages.filter(({ role }) => role !== "system"), ...model.params };
  const url = `${(model.base_url ?? "https://api.anthropic.com").replace(/\/v1$/, "")}/v1/messages`;
  const headers = { "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }), ...model.headers };
  const { content, usage, stop_reason: reason } = JSON.parse((await send(url, "POST", headers, body)).text);
  /** @type {Data[]} */
  const shown = content.filter((/** @type {Data} */ { type }) => type === "text" || type === "tool_use");
  return {
    output: shown.map((block) => block.text ?? JSON.stringify(block)).join("\n\n"),
    finishReason: FINISH_REASONS[reason] ?? reason,
    tokenUsage: tokenUsage(usage?.input_tokens, usage?.output_tokens),
  };
};

/** Calls Amazon Bedrock's Converse API. @type {(model: Data, messages: Data[], key?: string) => Promise<Data>} */
const callBedrock = async (model, messages, key) => {
  const { max_tokens: maxTokens, temperature, top_p: topP, stop, stop_sequences: stopSequences = stop } = model.params ?? {};
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => ({ text: content }));
  const body = {
    messages: messages.filter(({ role }) => role !== "system").map(({ role, content }) => ({ role, content: [{ text: content }] })),
    system: system.length > 0 ? system : undefined,
    inferenceConfig: { maxTokens, temperature, topP, stopSequences },
  };
  const url = `${model.base_url}/model/${encodeURIComponent(model.model)}/converse`;
  const { output, usage, stopReason } = JSON.parse((await send(url, "POST", { authorization: `Bearer ${key}` }, body)).text);
  return {
    output: output.message.content.map((/** @type {Data} */ block) => block.text ?? "").join(""),
    finishReason: FINISH_REASONS[stopReason] ?? stopReason,
    tokenUsage: tokenUsage(usage?.inputTokens, usage?.outputTokens),
  };
};

/** @typedef {(endpoint: string, body: Data) => Promise<Data>} Post */

/** @type {(post: Post, params: Data, messages: Data[]) => Promise<Data>} */
const callChat = async (post, params, messages) => {
  const { choices: [{ message, finish_reason: finishReason }], usage } = await post("chat/completions", { messages, ...params });
  let output = message.content ?? message.refusal;
  if (message.tool_calls?.length) output = message.content ? message : message.tool_calls;
  return { output, finishReason, tokenUsage: tokenUsage(usage?.prompt_tokens, usage?.completion_tokens) };
};

/** @type {(post: Post, params: Data, messages: Data[]) => Promise<Data>} */
const callResponses = async (post, params, messages) => {
  const { max_tokens: most, max_completion_tokens: limit = most, reasoning_effort: effort, response_format: format, verbosity, ...rest } = params;
  const text = { format: format?.json_schema ? { type: format.type, ...format.json_schema } : format, verbosity };
  const { output, usage } = await post("responses", { input: messages, max_output_tokens: limit, reasoning: effort && { effort }, text, ...rest });
  /** @type {Data[]} */
  const parts = output.flatMap((/** @type {Data} */ item) => (item.type === "message" ? item.content : []));
  return { output: parts.map((part) => part.text ?? part.refusal).join(""), tokenUsage: tokenUsage(usage?.input_tokens, usage?.output_tokens) };
};

/** @type {(model: Data, prompt: string) => Promise<Data>} */
const callModel = async (model, prompt) => {
  const listed = parsed(prompt);
  const messages = Array.isArray(listed) ? listed : [{ role: "user", content: prompt }];
  const key = process.env[model.api_key_env];
  if (model.provider === "bedrock") return callBedrock(model, messages, key);
  if (model.provider === "anthropic") return callAnthropic(model, messages, key);
  const headers = { ...(key && { authorization: `Bearer ${key}` }), ...model.headers };
  /** @type {Post} */
  const post = async (endpoint, body) => {
    const { text } = await send(`${model.base_url ?? "https://api.openai.com/v1"}/${endpoint}`, "POST", headers, { model: model.model, ...body });
    return JSON.parse(text);
  };
  const reply = await (model.api === "responses" ? callResponses : callChat)(post, model.params ?? {}, messages);
  if (model.params?.response_format?.type === "json_schema") reply.output = parsed(reply.output) ?? reply.output;
  return reply;
};

module.exports = { callModel, send };
