// Loads and calls JavaScript and Python in the way that promptfoo does.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * @typedef {Record<string, any>} Data
 * @typedef {{file?: string, function?: string, source?: string}} Code
 */

const PROJECT = path.dirname(__dirname);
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

/** @param {Data} input */
const variables = (input) => Object.fromEntries(Object.entries(input).filter(([name]) => name !== "_rendered"));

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

/** @type {Promise<unknown> | undefined} */
let typeScript;

/** Has the project's own tsx, if it has one, compile what is imported from now on. @param {string} file */
const loadTypeScript = async (file) => {
  let loader;
  try {
    loader = createRequire(file).resolve("tsx");
  } catch {
    return;
  }
  await import(pathToFileURL(loader).href);
};

/** @param {Code} code */
const exportOf = async (code) => {
  const file = path.resolve(PROJECT, code.file ?? "");
  if (/\.[cm]?ts$/.test(file)) await (typeScript ??= loadTypeScript(file));
  const module = await import(pathToFileURL(file).href).catch((error) => {
    if (error.code !== "ERR_UNKNOWN_FILE_EXTENSION") throw error;
    throw new Error(`this Node cannot run ${code.file} by itself: run \`npm install --save-dev tsx\` in the project`);
  });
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

/** Calls code that makes tests or their variables, while a config is converted. @type {(request: Data) => Promise<string>} */
const make = async ({ code, name, arguments: args }) => {
  const found = await functionOf(returning(code), name, ["vars", "context"]);
  const made = typeof found === "function" ? await found(...JSON.parse(args)) : found;
  return JSON.stringify(made ?? null, (key, value) => {
    if (typeof value === "function") throw new Error(`${key} is a function, which cannot be saved in a case`);
    return value;
  });
};

module.exports = {
  MAX_BUFFER, PROJECT, asText, callPython, exportOf, functionOf, make, mapTexts, parsed, returning, transformed, variables, withEnvironment,
};
