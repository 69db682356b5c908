// Starts the modules that serve a JavaScript function to assay. Needs Node 18 or later.
//
// Users install nothing, so the first line of the input holds the settings and the source
// of each module. The last argument is the input's descriptor.
"use strict";

// The block keeps these names out of the global scope, where `node -e` would put them.
{
  const { fstatSync, readSync } = require("node:fs");

  /** @param {number} descriptor */
  const readLine = (descriptor) => {
    const chunks = [];
    for (;;) {
      const chunk = Buffer.allocUnsafe(1 << 16);
      const size = readSync(descriptor, chunk);
      if (size === 0) process.exit();
      chunks.push(chunk.subarray(0, size));
      if (chunk[size - 1] === "\n".charCodeAt(0)) return Buffer.concat(chunks).toString();
    }
  };

  const descriptor = Number(process.argv.pop());
  // A launcher that starts Node as its child passes on only the first three descriptors.
  if (descriptor !== 0 && !fstatSync(descriptor).isFIFO()) {
    console.error("the interpreter must be node itself, and not a launcher. For TypeScript, install tsx in the project and leave interpreter out");
    process.exit(1);
  }
  const { settings, modules } = JSON.parse(readLine(descriptor));
  const loaded = new Map();

  /**
   * Stands in for require. It takes ./name.cjs from the modules that assay sent.
   * @param {string} path
   * @returns {any}
   */
  const requireSent = (path) => {
    const name = /^\.\/(.+)\.cjs$/.exec(path)?.[1];
    if (name === undefined) return require(path);
    if (!loaded.has(name)) {
      loaded.set(name, { exports: {} });
      // Stack frames that name [eval] are left out of what users are shown.
      new Function("require", "module", `${modules[name]}\n//# sourceURL=[eval]/${name}`)(requireSent, loaded.get(name));
    }
    return loaded.get(name).exports;
  };

  void requireSent("./serve.cjs").main(settings);
}
