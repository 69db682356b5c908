// Finds the user's function.
"use strict";

const { resolve } = require("node:path");

const { adapt } = require("./parameters.cjs");
const { importFile } = require("./typescript.cjs");

/**
 * @typedef {{role: string, source: string, name: string, side_pipes: boolean,
 *   options: Record<string, unknown> | null, not_context: string, not_view: string}} Settings
 */

/**
 * Imports an ES or CommonJS module, and returns a caller that passes the
 * function as many arguments as it asks for.
 * @param {Settings} settings
 * @returns {Promise<(args: unknown[]) => unknown>}
 */
const load = async (settings) => {
  const { source, name } = settings;
  const namespace = await importFile(resolve(source));
  const path = (name || "default").split(".");
  const last = path.pop() ?? "";
  for (const root of [namespace, namespace.default]) {
    const owner = path.reduce((value, key) => value?.[key], root);
    /** @type {import("./parameters.cjs").Served | undefined} */
    const served = owner?.[last];
    if (typeof served === "function") return adapt(served, owner, settings);
  }
  const known = Object.entries({ ...namespace.default, ...namespace })
    .filter(([, value]) => typeof value === "function")
    .map(([key]) => key);
  throw `${source} exports no function ${name || "by default"}. Its functions are: ${known.join(", ") || "none"}`;
};

module.exports = { load };
