// Reads what a function returned to its end, and gives it a JSON form.
"use strict";

const { describe } = require("./failures.cjs");
const { ANSWER, EVENTS, unwrap } = require("./libraries.cjs");

const LIST_KEYS = ["messages", "tool_calls", "retrieved", "attachments"];

/**
 * Reads a generator or a stream to its end.
 * @param {AsyncIterable<unknown>} stream
 * @param {string} key its name in the result, which says whether it is text or a list
 * @returns {Promise<unknown>}
 */
const drain = async (stream, key) => {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  if (LIST_KEYS.includes(key)) return chunks;
  if (chunks.every((chunk) => typeof chunk === "string")) return chunks.join("");
  if (chunks.every((chunk) => chunk instanceof Uint8Array)) return Buffer.concat(chunks).toString();
  return key === "output" ? { [EVENTS]: chunks } : chunks;
};

/**
 * Reads the answer in a fetch Response.
 * @param {Response} response
 * @returns {Promise<unknown>}
 */
const readResponse = async (response) => {
  const { status, url, headers } = response;
  const type = headers.get("content-type") ?? "";
  if (type.startsWith("text/event-stream")) throw new TypeError("a Response of events is no answer: return its text");
  const body = await response.text();
  if (!response.ok) throw Object.assign(new Error(`HTTP ${status}`), { status, url, body });
  return type.startsWith("application/json") ? JSON.parse(body) : body;
};

/**
 * Returns a value in a form of which JSON.stringify loses nothing: at any depth,
 * promises are awaited and streams are read.
 * @param {unknown} pending
 * @param {string} key its name in the result
 * @param {unknown[]} holders the objects that it lies within
 * @returns {Promise<unknown>}
 */
const settle = async (pending, key = "output", holders = []) => {
  /** @type {any} */
  const value = await pending;
  const isAnswer = key === "output";
  if (isAnswer && (typeof value === "function" || typeof value === "symbol")) {
    throw new TypeError(`a ${typeof value} has no JSON form`);
  }
  if (holders.length === 0 && typeof value === "number" && !Number.isFinite(value)) {
    throw new TypeError(`${value} has no JSON form`);
  }
  if (value === null || typeof value !== "object") return isAnswer ? (value ?? null) : value;
  if (value instanceof Error && isAnswer && holders.length <= 1) throw value;
  if (value instanceof Error) return describe(value);
  if (typeof value.toJSON === "function") return value;
  if (holders.includes(value)) throw new TypeError("an object that holds itself has no JSON form");

  const within = [...holders, value];
  const tag = value[Symbol.toStringTag];
  if (tag === "Response") return readResponse(value);
  if (tag === "Blob") return value.text();
  const unwrapped = unwrap(value);
  if (unwrapped) {
    /** @type {any} */
    const data = await settle(unwrapped, key, within);
    // Within other data, only its answer is wanted.
    return holders.length > 0 && !isAnswer && data[ANSWER] ? data[ANSWER].output : data;
  }
  if (Symbol.asyncIterator in value || (Symbol.iterator in value && "next" in value)) {
    return settle(drain(value, key), key, within);
  }
  if (Array.isArray(value) || value instanceof Set) {
    return Promise.all([...value].map((member) => settle(member, "", within)));
  }
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  if (isAnswer && entries.length === 0 && !["Object", "Map", undefined].includes(value.constructor?.name)) {
    throw new TypeError(`a ${value.constructor.name} has no JSON form`);
  }
  const members = await Promise.all(entries.map(([name, member]) => settle(member, name, within)));
  return Object.fromEntries(entries.map(([name], i) => [name, members[i]]));
};

module.exports = { settle };
