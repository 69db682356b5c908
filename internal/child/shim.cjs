// Serves one JavaScript function to assay, as JSON lines. Needs Node 18 or later.
"use strict";

/**
 * @typedef {{role: string, source: string, name: string, side_pipes: boolean}} Settings
 * @typedef {(...args: unknown[]) => unknown} Served
 */

// The block keeps these names out of the global scope, where `node -e` would put them.
{
  const { Socket } = require("node:net");
  const { resolve, sep } = require("node:path");
  const { createInterface } = require("node:readline");
  const { pathToFileURL } = require("node:url");
  const { inspect } = require("node:util");

  const GREETING = 0;
  const project = process.cwd() + sep;

  /**
   * Imports an ES or CommonJS module, and returns a caller that passes the
   * function as many arguments as it asks for.
   * @param {Settings} settings
   * @returns {Promise<(args: unknown[]) => unknown>}
   */
  const load = async ({ source, name }) => {
    const namespace = await import(pathToFileURL(resolve(source)).href);
    const path = (name || "default").split(".");
    const last = path.pop() ?? "";
    for (const root of [namespace, namespace.default]) {
      const owner = path.reduce((value, key) => value?.[key], root);
      /** @type {Served | undefined} */
      const served = owner?.[last];
      if (typeof served === "function") {
        // A parameter with a default is not counted in length, and keeps it
        // unless its name asks for our second argument.
        const asksByName = /^[^)]*,\s*(context|ctx|criterion)\s*=/.test(String(served));
        const count = asksByName || served.length === 0 ? Infinity : served.length;
        return (args) => served.apply(owner, args.slice(0, count));
      }
    }
    const known = Object.entries({ ...namespace.default, ...namespace })
      .filter(([, value]) => typeof value === "function")
      .map(([key]) => key);
    throw `${source} exports no function ${name || "by default"}. Its functions are: ${known.join(", ") || "none"}`;
  };

  /**
   * Joins the text that a generator streams, and passes anything else through.
   * @param {unknown} result
   * @returns {Promise<unknown>}
   */
  const settle = async (result) => {
    if (!Object.prototype.toString.call(result).endsWith("Generator]")) return result ?? null;
    let text = "";
    for await (const chunk of /** @type {AsyncIterable<unknown>} */ (result)) {
      if (typeof chunk !== "string") throw new TypeError("a generator must yield text");
      text += chunk;
    }
    return text;
  };

  /**
   * Converts what JSON.stringify would silently lose.
   * @param {string} _key
   * @param {unknown} value
   * @returns {unknown}
   */
  const toJSON = (_key, value) => {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${value} has no JSON form`);
    return value;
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

  const main = async () => {
    /** @type {Settings} */
    const settings = JSON.parse(process.argv.pop() ?? "");
    // Modules compare argv[1] with their own path to see whether they are the program.
    process.argv[1] = process.execPath;
    const input = settings.side_pipes ? new Socket({ fd: 3, writable: false }) : process.stdin;
    const output = settings.side_pipes ? new Socket({ fd: 4, readable: false }) : process.stdout;
    /** @param {object} response */
    const send = (response) => output.write(`\n${JSON.stringify(response, toJSON)}\n`);
    // The input ends when assay is done or gone, even in the middle of a call.
    input.on("end", () => process.exit()).resume();

    let call;
    try {
      call = await load(settings);
    } catch (error) {
      send({ id: GREETING, error: describe(error), fatal: true });
      return;
    }
    send({ id: GREETING, result: null });

    for await (const line of createInterface({ input })) {
      const { id, args } = JSON.parse(line);
      try {
        const result = await settle(await call(args));
        if (typeof result === "function" || typeof result === "symbol") {
          throw new TypeError(`a ${typeof result} has no JSON form`);
        }
        send({ id, result, state: settings.role === "target" ? args[1]?.state : undefined });
      } catch (error) {
        send({ id, error: describe(error) });
      }
    }
  };

  void main();
}
