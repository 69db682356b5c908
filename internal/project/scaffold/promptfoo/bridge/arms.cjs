// Lets assay call providers, prompt functions and transforms that were written for promptfoo.
"use strict";

const { execFileSync } = require("node:child_process");
const path = require("node:path");
const {
  MAX_BUFFER, PROJECT, asText, exportOf, functionOf, mapTexts, parsed, transformed, variables, withEnvironment,
} = require("./code.cjs");

/** @typedef {import("./code.cjs").Data} Data */

/** @type {(input: Data, name: string) => any} */
const lookUp = (input, name) => name.split(".").reduce((value, key) => value[key], input);

/** @type {(template: string, input: Data, escape?: (text: string) => string) => string} */
const fill = (template, input, escape = String) =>
  template.replace(/\{\{input\.([^{}]+)\}\}/g, (_, name) => escape(asText(lookUp(input, name))));

/** @type {(arm: Data, input: Data) => Promise<string>} */
const promptOf = async (arm, input) => {
  if (arm.prompt_json) return JSON.stringify(mapTexts(JSON.parse(arm.prompt_json), (text) => fill(text, input)), null, 2);
  if (!arm.prompt_function) return fill(arm.prompt ?? "", input);
  const vars = variables(input);
  const context = { vars, provider: { id: arm.id, label: arm.label }, config: arm.prompt_config ?? {} };
  let made = await (await functionOf(arm.prompt_function, "prompt"))(context);
  if (typeof made === "object" && "prompt" in made) {
    if (arm.model) Object.assign((arm.model.params ??= {}), made.config);
    made = made.prompt;
  }
  // promptfoo fills what a function returns as a template too.
  /** @param {string} text */
  const filled = (text) => text.replace(/\{\{\s*(\w+)\s*\}\}/g, (_, name) => String(vars[name] ?? ""));
  const data = parsed(asText(made));
  return typeof data === "object" ? JSON.stringify(mapTexts(data, filled), null, 2) : filled(asText(made));
};

/** @type {(url: string, method: string, headers: Data, body: unknown) => Promise<{response: Response, text: string}>} */
const send = async (url, method, headers, body) => {
  const all = new Headers(headers);
  if (body !== undefined && !all.has("content-type")) all.set("content-type", "application/json");
  const response = await fetch(url, { method, headers: all, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw Object.assign(new Error(`HTTP ${response.status}: ${text.slice(0, 500)}`), { status: response.status });
  return { response, text };
};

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
  /** @type {Data} */
  const reasons = { end_turn: "stop", stop_sequence: "stop", max_tokens: "length", tool_use: "tool_calls" };
  return {
    output: shown.map((block) => block.text ?? JSON.stringify(block)).join("\n\n"),
    finishReason: reasons[reason] ?? reason,
    tokenUsage: tokenUsage(usage?.input_tokens, usage?.output_tokens),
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

/** @type {(arm: Data, input: Data) => Promise<Data>} */
const callService = async (arm, input) => {
  const http = withEnvironment(arm.http);
  const body = mapTexts(http.body, (text) => {
    const whole = /^\{\{input\.([^{}]+)\}\}$/.exec(text);
    return whole ? lookUp(input, whole[1]) : fill(text, input);
  });
  const headers = mapTexts(http.headers ?? {}, (text) => fill(text, input));
  const { response, text } = await send(fill(http.url, input, encodeURIComponent), http.method, headers, body);
  const code = arm.transform_response;
  const source = code.source && `return (${code.source.trim().replace(/;$/, "")}\n)`;
  const json = parsed(text) ?? null;
  const args = [json, text, { response: { data: json ?? text, status: response.status, headers: Object.fromEntries(response.headers) } }];
  let result = await (await functionOf({ ...code, source }, "get_transform", ["json", "text", "context"]))(...args);
  if (typeof result === "function") result = await result(...args);
  return result && typeof result === "object" && ("output" in result || "error" in result) ? result : { output: result };
};

/** @type {Map<string, Data>} */
const providers = new Map();

/** @type {(arm: Data, input: Data, prompt: string) => Promise<Data>} */
const callProvider = async (arm, input, prompt) => {
  if (arm.model) return callModel(withEnvironment(arm.model), prompt);
  if (arm.http) return callService(arm, input);
  if (!arm.exec && !arm.provider) return { output: prompt };
  const basePath = path.resolve(PROJECT, arm.folder);
  const options = { id: arm.id, label: arm.label, config: { basePath, ...withEnvironment(arm.config) } };
  const context = { vars: variables(input), prompt: { raw: prompt, config: arm.prompt_config ?? {} } };
  if (arm.exec) {
    const args = [...arm.exec.slice(1), prompt, JSON.stringify(options), JSON.stringify(context)];
    return { output: execFileSync(arm.exec[0], args, { cwd: basePath, encoding: "utf8", maxBuffer: MAX_BUFFER }).trim() };
  }
  if (arm.provider.file.endsWith(".py")) return (await functionOf(arm.provider, "call_api"))(prompt, options, context);
  const key = JSON.stringify([arm.provider, options]);
  const provider = providers.get(key) ?? new (await exportOf(arm.provider))(options);
  providers.set(key, provider);
  return provider.callApi(prompt, context, {});
};

/** Makes the prompt, calls the provider and transforms its output. @type {(input: Data, options: Data) => Promise<Data>} */
const answer = async (input, { arm: own }) => {
  const arm = structuredClone(own.others?.[input._rendered?.provider] ?? own);
  const prompt = await promptOf(arm, input);
  const given = input._rendered?.output;
  const reply = given ? { output: given } : await callProvider(arm, input, prompt);
  if (reply.error) return { output: "", error: asText(reply.error) };
  if (reply.output === undefined || reply.output === null) throw new Error("the provider gave no output");
  const context = { vars: variables(input), prompt: { raw: prompt }, metadata: reply.metadata };
  const output = await transformed(own.transforms, reply.output, context);
  /** @type {Data} */
  const result = { output: asText(output) };
  if (typeof reply.cost === "number") result.usage = { cost_usd: reply.cost };
  if (own.tells) result._meta = { output_is_text: typeof output === "string" };
  if (own.tells === "reply") {
    const provider = { id: arm.id, label: arm.label };
    result._meta.context = { prompt, provider, providerResponse: { ...reply, output }, metadata: reply.metadata };
  }
  return result;
};

module.exports = { answer, callProvider };
