// Finds the user's function, and calls it with the arguments that it takes.
"use strict";

const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * @typedef {{role: string, source: string, name: string, side_pipes: boolean}} Settings
 * @typedef {(...args: unknown[]) => unknown} Served
 */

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

module.exports = { load };
