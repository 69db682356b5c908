// Notices a call that changes what the whole process shares.
"use strict";

/**
 * Raises the alarm before the working directory or a variable changes.
 * @param {(reason: string) => void} alarm
 * @returns {() => void} what begins to watch, once the imports are done
 */
const watchInterference = (alarm) => {
  let serving = false;
  const { chdir } = process;
  process.chdir = (directory) => {
    if (serving && require("node:path").resolve(directory) !== process.cwd()) alarm("it changes the working directory");
    chdir(directory);
  };

  // To give a variable one value for good, as dotenv does, is the same for every case.
  const written = new Map();
  /**
   * @param {string | symbol} name
   * @param {string | undefined} value
   */
  const note = (name, value) => {
    if (!serving) return;
    if (written.has(name) && written.get(name) !== value) alarm(`it changes the environment variable ${String(name)}`);
    written.set(name, value);
  };
  process.env = new Proxy(process.env, {
    set: (variables, name, value) => {
      note(name, String(value));
      return Reflect.set(variables, name, value);
    },
    deleteProperty: (variables, name) => {
      note(name, undefined);
      return Reflect.deleteProperty(variables, name);
    },
  });
  require("node:module").syncBuiltinESMExports();
  return () => {
    serving = true;
  };
};

module.exports = { watchInterference };
