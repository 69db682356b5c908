// Notes which parts of the evidence a judge or a metric reads.
"use strict";

/**
 * Notes whether the steps or the retrieved documents of some evidence are read. If the
 * application did not report them, a verdict that read them is not to be trusted.
 * @param {Record<string, unknown>} evidence
 * @returns {string[]} a list to which the name of each is added when it is first read
 */
const watch = (evidence) => {
  /** @type {string[]} */
  const read = [];
  const values = { ...evidence };
  for (const key of ["steps", "retrieved"]) {
    Object.defineProperty(evidence, key, {
      get: () => {
        if (!read.includes(key)) read.push(key);
        return values[key];
      },
      set: (value) => {
        values[key] = value;
      },
    });
  }
  // To log the whole of it is not to read a part.
  Object.defineProperty(evidence, "toJSON", {
    value: () => Object.fromEntries(Object.keys(evidence).map((key) => [key, key === "steps" || key === "retrieved" ? values[key] : evidence[key]])),
  });
  return read;
};

module.exports = { watch };
