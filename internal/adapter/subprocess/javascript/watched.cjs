// Notes which parts of the evidence a judge or a metric reads.
"use strict";

// What a judge is shown only if it asks, and how it asks.
const WITHHELD = { metadata: "metadata.COLUMN", latency_ms: "latency_ms", cost_usd: "cost_usd" };

/**
 * Notes whether the steps or the retrieved documents of some evidence are read. If the
 * application did not report them, a verdict that read them is not to be trusted.
 * @param {Record<string, unknown>} evidence
 * @param {string} role
 * @returns {string[]} a list to which the name of each is added when it is first read
 */
const watch = (evidence, role) => {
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
  // What a judge was not shown must not pass for none.
  for (const [key, need] of Object.entries(WITHHELD)) {
    if (role !== "judge" || key in evidence) continue;
    Object.defineProperty(evidence, key, {
      get: () => {
        throw new Error(`it reads ${key}, which a judge is shown only if it asks: write needs: [${need}] beside it`);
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
