// Lets assay call providers, prompt functions, transforms and assertions that were written for promptfoo.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { isDeepStrictEqual } = require("node:util");

/**
 * @typedef {Record<string, any>} Data
 * @typedef {{file?: string, function?: string, source?: string}} Code
 * @typedef {{pass: boolean, score: number, reason: string, missed?: string}} Grade
 */

const PROJECT = path.dirname(__dirname);
const UNSEEN = ["prompt", "provider", "providerResponse", "metadata", "logProbs", "trace"];
const MAX_BUFFER = 32 << 20;

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @param {string} text */
const parsed = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
};

/** @type {(value: any, change: (text: string) => unknown) => any} */
const mapTexts = (value, change) => {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((member) => mapTexts(member, change));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapTexts(member, change)]));
};

/** @param {unknown} value */
const withEnvironment = (value) =>
  mapTexts(value, (text) => text.replace(/\$\{(\w+)\}/g, (tag, name) => process.env[name] ?? tag));

/** @type {(input: Data, name: string) => any} */
const lookUp = (input, name) => name.split(".").reduce((value, key) => value[key], input);

/** @type {(template: string, input: Data, escape?: (text: string) => string) => string} */
const fill = (template, input, escape = String) =>
  template.replace(/\{\{input\.([^{}]+)\}\}/g, (_, name) => escape(asText(lookUp(input, name))));

/** @param {Data} input */
const variables = (input) => Object.fromEntries(Object.entries(input).filter(([name]) => name !== "_rendered"));

// Users' code

/** @type {(request: Data) => any} */
const callPython = (request) => {
  const program = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";
  const own = path.join(process.env.VIRTUAL_ENV ?? path.join(PROJECT, ".venv"), program);
  const printed = execFileSync(fs.existsSync(own) ? own : "python3", [path.join(__dirname, "promptfoo_bridge.py")], {
    input: JSON.stringify(request),
    encoding: "utf8",
    maxBuffer: MAX_BUFFER,
  });
  return JSON.parse(printed.trimEnd().split("\n").at(-1) ?? "");
};

/** @param {Code} code */
const exportOf = async (code) => {
  const module = await import(pathToFileURL(path.resolve(PROJECT, code.file ?? "")).href);
  const main = module.default?.default ?? module.default ?? module;
  return code.function ? (module[code.function] ?? main[code.function]) : main;
};

/**
 * Returns a function from a file, or from source that names these parameters.
 * @type {(code: Code, pythonName: string, parameters?: string[]) => Promise<(...args: any[]) => any>}
 */
const functionOf = async (code, pythonName, parameters = []) => {
  if (code.file?.endsWith(".py")) return (...args) => callPython({ code, name: pythonName, arguments: args });
  if (code.file) return exportOf(code);
  // Inline code reaches modules through process.mainModule.
  const shim = Object.create(process, { mainModule: { value: { require: createRequire(PROJECT + path.sep) } } });
  return (...args) => new Function("process", ...parameters, code.source ?? "")(shim, ...args);
};

/** Gives code on one line the return that it may leave out. @type {(code: Code) => Code} */
const returning = (code) => {
  const source = code.source?.trimEnd();
  if (source === undefined || source.includes("\n")) return code;
  const line = source.trim().replace(/;+$/, "");
  if (!/^(const|let|var)\s/.test(line)) return { source: `return ${line}` };
  // The last statement starts after the last semicolon at which the result is a valid function.
  for (let at = line.lastIndexOf(";"); at > 0; at = line.lastIndexOf(";", at - 1)) {
    const body = `${line.slice(0, at)}; return (${line.slice(at + 1)})`;
    try {
      new Function(body);
      return { source: body };
    } catch {
      continue;
    }
  }
  return code;
};

/** @type {(transforms: Code[] | undefined, output: unknown, context: Data) => Promise<any>} */
const transformed = async (transforms, output, context) => {
  for (const code of transforms ?? []) {
    output = await (await functionOf(returning(code), "get_transform", ["output", "context"]))(output, context);
    if (output === undefined || output === null) throw new Error("a transform returned nothing");
  }
  return output;
};

// Arms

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

/** @type {(model: Data, prompt: string) => Promise<Data>} */
const callModel = async (model, prompt) => {
  const listed = parsed(prompt);
  /** @type {Data[]} */
  const messages = Array.isArray(listed) ? listed : [{ role: "user", content: prompt }];
  const key = process.env[model.api_key_env];
  const body = { model: model.model, messages, ...model.params };
  if (model.provider === "anthropic") {
    const system = messages.filter(({ role }) => role === "system").map(({ content }) => content);
    Object.assign(body, { messages: messages.filter(({ role }) => role !== "system"), system: system.join("\n\n") || undefined });
    const url = `${(model.base_url ?? "https://api.anthropic.com").replace(/\/v1$/, "")}/v1/messages`;
    const headers = { "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }), ...model.headers };
    /** @type {Data[]} */
    const blocks = JSON.parse((await send(url, "POST", headers, { max_tokens: 2048, ...body })).text).content;
    const shown = blocks.filter(({ type }) => type === "text" || type === "tool_use");
    return { output: shown.map((block) => block.text ?? JSON.stringify(block)).join("\n\n") };
  }
  const url = `${model.base_url ?? "https://api.openai.com/v1"}/chat/completions`;
  const headers = { ...(key && { authorization: `Bearer ${key}` }), ...model.headers };
  const { message } = JSON.parse((await send(url, "POST", headers, body)).text).choices[0];
  if (message.tool_calls?.length) return { output: message.content ? message : message.tool_calls };
  const text = message.content ?? message.refusal;
  return { output: body.response_format?.type === "json_schema" ? (parsed(text) ?? text) : text };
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
const answer = async (input, { arm }) => {
  const prompt = await promptOf(arm, input);
  const reply = await callProvider(arm, input, prompt);
  if (reply.error) return { output: "", error: asText(reply.error) };
  if (reply.output === undefined || reply.output === null) throw new Error("the provider gave no output");
  const context = { vars: variables(input), prompt: { raw: prompt }, metadata: reply.metadata };
  const output = asText(await transformed(arm.transforms, reply.output, context));
  return typeof reply.cost === "number" ? { output, usage: { cost_usd: reply.cost } } : { output };
};

// Assertions

/**
 * Returns the object or list that an arm wrote as compact JSON, or else the text. A provider may
 * have given that very text, so the object also answers to a string's methods.
 * @param {string} text
 */
const asObject = (text) => {
  const value = parsed(text);
  if (value === null || typeof value !== "object" || JSON.stringify(value).length !== text.length) return text;
  return new Proxy(value, {
    get: (target, key) => {
      if (key === Symbol.toPrimitive) return () => text;
      const ofText = Object(text)[key];
      if (key in target || ofText === undefined) return target[key];
      return typeof ofText === "function" ? ofText.bind(text) : ofText;
    },
  });
};

/** @param {string} text */
const holdsObject = (text) =>
  [...text.matchAll(/\{\s*["}]/g)].some(({ index: start }) =>
    [...text.slice(start).matchAll(/\}/g)].some(({ index }) => parsed(text.slice(start, start + index + 1)) !== undefined),
  );

/** @type {(type: string, text: string, value: any) => boolean} */
const holds = (type, text, value) => {
  switch (type) {
    case "equals":
      return typeof value === "object" ? isDeepStrictEqual(value, parsed(text)) : String(value) === text;
    case "starts-with":
      return text.startsWith(value);
    case "regex":
      return new RegExp(value).test(text);
    case "is-json":
      return parsed(text) !== undefined;
    case "contains-json":
      return holdsObject(text);
    case "word-count": {
      const count = text.match(/\S+/g)?.length ?? 0;
      return typeof value === "object" ? count >= (value.min ?? 0) && count <= (value.max ?? Infinity) : count === Number(value);
    }
  }
  if (!/^i?contains(-any|-all)?$/.test(type)) throw new Error(`there is no assertion of the type ${type}`);
  /** @param {string} needle */
  const found = (needle) => (type.startsWith("i") ? text.toLowerCase().includes(needle.toLowerCase()) : text.includes(needle));
  return type.endsWith("-any") ? value.some(found) : value.every(found);
};

/** @type {(result: any, assertion: Data) => Grade} */
const readResult = (result, { not = false, threshold }) => {
  if (typeof result === "boolean") return { pass: result !== not, score: Number(result !== not), reason: `gave ${result}` };
  if (typeof result === "number" && Number.isFinite(result)) {
    return { pass: (threshold === undefined ? result > 0 : result >= threshold) !== not, score: result, reason: `gave ${result}` };
  }
  if (typeof result?.pass !== "boolean") throw new Error("an assertion must return a boolean, a number or {pass, score, reason}");
  return { pass: result.pass !== not, score: result.score ?? Number(result.pass), reason: String(result.reason ?? "") };
};

/** @type {(set: Data, output: unknown, given: Data) => Promise<Grade>} */
const gradeSet = async (set, output, given) => {
  const grades = [];
  let [sum, weights] = [0, 0];
  for (const member of set.members ?? []) {
    const graded = await grade(member, output, given);
    grades.push({ ...graded, pass: graded.pass || member.weight === 0 });
    sum += graded.score * member.weight;
    weights += member.weight;
  }
  const score = weights > 0 ? sum / weights : 0;
  const pass = set.threshold === undefined ? grades.every((graded) => graded.pass) : score >= set.threshold;
  return { pass, score, reason: `the score is ${score}`, missed: grades.find((graded) => graded.missed)?.missed };
};

/** @type {(assertion: Data, output: unknown, given: Data) => Promise<Grade>} */
const grade = async (assertion, output, given) => {
  if (assertion.type === "assert-set") return gradeSet(assertion, output, given);
  let missed = "";
  const context = { ...structuredClone(given), config: withEnvironment(assertion.config) };
  for (const key of UNSEEN) Object.defineProperty(context, key, { get: () => void (missed = key) });
  // Code that cannot be loaded is an error of the run. Code that throws fails the case, with or without not-.
  const run = assertion.type === "javascript" && (await functionOf(returning(assertion.code), "", ["output", "context"]));
  for (const code of assertion.transforms ?? []) await functionOf(code, "");
  try {
    output = await transformed(assertion.transforms, output, context);
    if (assertion.type !== "python") {
      const result = run ? await run(output, context) : holds(assertion.type, asText(output), assertion.value);
      return { ...readResult(result, assertion), missed };
    }
  } catch (error) {
    return { pass: false, score: 0, reason: String(error), missed };
  }
  const graded = callPython({ name: "get_assert", code: assertion.code, assertion, arguments: [output, context] });
  return { ...graded, missed: missed || graded.missed };
};

/** @type {Data | undefined} */
let assertions;

/** Runs the assertions that a case names. @type {(view: Data, options: Data) => Promise<Data>} */
const check = async (view, { object_outputs: objectOutputs }) => {
  const all = (assertions ??= JSON.parse(fs.readFileSync(path.join(__dirname, "assertions.json"), "utf8")));
  const vars = variables(view.input);
  /** @type {Data} */
  let verdict = { verdict: "PASS" };
  for (const name of view.metadata.javascript_assertions) {
    const output = objectOutputs ? asObject(view.output) : view.output;
    const { pass, reason, missed } = await grade(all[name], output, { vars, test: { ...view.metadata.test, vars } });
    const what = all[name].code?.source?.trim().slice(0, 80) ?? name;
    if (missed) verdict = { verdict: "UNKNOWN", reason: `${what} reads context.${missed}, which it is not given` };
    else if (!pass) return { verdict: "FAIL", reason: `${what}: ${reason}` };
  }
  return verdict;
};

module.exports = { answer, check };
