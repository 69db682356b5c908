// Describes an exception, in words and as the facts that tell an outage from a crash.
"use strict";

const { dirname, isAbsolute, resolve, sep } = require("node:path");
const { pathToFileURL } = require("node:url");
const { inspect } = require("node:util");

const LONGEST_FACT = 8192;
const MOST_CAUSES = 32;
const project = process.cwd() + sep;

/**
 * Returns what assay needs in order to tell an outage from a crash.
 * @param {any} error
 * @param {Set<unknown>} seen
 * @returns {Record<string, unknown>}
 */
const factsOf = (error, seen = new Set()) => {
  seen.add(error);
  if (error === null || typeof error !== "object") return { message: String(error), own: true };
  /** @param {unknown} value */
  const text = (value) => (typeof value === "string" ? value : value ? inspect(value) : "").slice(0, LONGEST_FACT);
  const classes = [text(error.name)];
  for (let kind = Object.getPrototypeOf(error); kind; kind = Object.getPrototypeOf(kind)) {
    classes.push(text(kind.constructor?.name));
  }
  const frame = /^\s+at .*:\d+.*$/m.exec(text(error.stack))?.[0] ?? "";
  const origin = /.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(frame)?.[1] ?? /\bnode:[\w/]+/.exec(frame)?.[0];
  const { response } = error;
  const headers = error.headers ?? error.responseHeaders ?? response?.headers;
  const statuses = [error.status, error.statusCode, response?.status, response?.statusCode, error.$metadata?.httpStatusCode];
  const errors = Array.isArray(error.errors) ? error.errors : [];
  // Node gives a code to its group of the failures of one connection.
  const isGroup = error instanceof AggregateError && !("code" in error);
  /** @param {unknown[]} others */
  const chain = (others) => others.flatMap((other) => (other && !seen.has(other) && seen.size < MOST_CAUSES ? [factsOf(other, seen)] : []));
  return {
    classes,
    origin,
    own: origin === undefined,
    message: text(error.message ?? error),
    code: typeof error.code === "string" ? error.code : "",
    status: statuses.find((status) => Number.isInteger(status) && status >= 400 && status < 600),
    url: text(error.url ?? error.config?.url ?? response?.url),
    body: text(error.responseBody ?? response?.data ?? error.body ?? error.error),
    retry_after: text(headers?.get?.("retry-after") ?? headers?.["retry-after"]),
    members: chain(isGroup ? errors : []),
    causes: chain([error.cause, error.lastError, error.error, ...errors]),
  };
};

/**
 * Formats an exception with only the user's frames, and paths relative to the project.
 * @param {unknown} error
 * @returns {string}
 */
const describe = (error) =>
  (typeof error === "string" && error ? error : inspect(error))
    .replace(/\n\s+at .*(\[eval\]|\bnode:)[^\n{]*/g, "")
    .replaceAll(pathToFileURL(project).href, "")
    .replaceAll(project, "");

/**
 * Lists the files that would have met an import that failed.
 * @param {any} error
 * @returns {string[]}
 */
const missingModules = (error) => {
  const name = /^Cannot find module '(.+?)'/.exec(error?.message)?.[1] ?? "";
  if (error?.code === "ERR_MODULE_NOT_FOUND" && isAbsolute(name)) return [name];
  const importer = error?.requireStack?.[0];
  if (!importer || !(name.startsWith(".") || isAbsolute(name))) return [];
  const stem = resolve(dirname(importer), name);
  return [stem, `${stem}.js`, `${stem}.json`, resolve(stem, "index.js")];
};

module.exports = { describe, factsOf, missingModules };
