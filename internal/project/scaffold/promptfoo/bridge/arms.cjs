// Lets assay call providers, prompt functions and transforms that were written for promptfoo.
"use strict";

const { execFileSync } = require("node:child_process");
const path = require("node:path");
const {
  MAX_BUFFER, PROJECT, asText, exportOf, functionOf, mapTexts, parsed, transformed, variables, withEnvironment,
} = require("./code.cjs");
const { callModel, send } = require("./models.cjs");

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
  const exported = await exportOf(arm.provider);
  const provider = providers.get(key) ?? (exported.callApi ? exported : new exported(options));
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
  const output = await transformed(arm.transforms ?? own.transforms, reply.output, context);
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
