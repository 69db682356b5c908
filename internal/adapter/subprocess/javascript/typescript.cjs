// Imports a module, which may be TypeScript.
"use strict";

const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");

const { describe } = require("./failures.cjs");

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
// What Node says when it cannot strip types, or when stripping them is not enough.
const NEEDS_COMPILER = /^ERR_(UNKNOWN_FILE_EXTENSION|MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|\w*TYPESCRIPT\w*)$/;

/**
 * Has the project's own tsx compile whatever is imported from now on.
 * @param {string} path a file of the project
 * @returns {Promise<boolean>} false if it has none
 */
const useTsx = async (path) => {
  let loader;
  try {
    loader = createRequire(path).resolve("tsx");
  } catch {
    return false;
  }
  await import(pathToFileURL(loader).href);
  return true;
};

/**
 * Imports a file. TypeScript is left to tsx, or else to Node itself.
 * @param {string} path
 * @returns {Promise<any>}
 */
const importFile = async (path) => {
  const isLeftToNode = TYPESCRIPT.test(path) && !(await useTsx(path));
  try {
    return await import(pathToFileURL(path).href);
  } catch (/** @type {any} */ error) {
    if (!isLeftToNode || !(error instanceof SyntaxError || NEEDS_COMPILER.test(error?.code))) throw error;
    const cause = describe(`${error.message}`.split("\n")[0]);
    throw `Node ${process.versions.node} cannot run this TypeScript by itself (${cause}): run \`npm install --save-dev tsx\` in the project`;
  }
};

module.exports = { importFile };
