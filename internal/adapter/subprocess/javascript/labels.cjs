// Knows which execution the running code belongs to, and raises an alarm when it cannot.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");

/**
 * @typedef {object} Execution
 * @property {string} port the relay's, or "" if the model calls are left alone
 * @property {string} token
 * @property {number} unanswered the number of its calls whose reply has not begun
 * @property {Promise<unknown>[]} reports what must reach the relay before it ends
 */

/** @type {Set<Execution>} */
const running = new Set();
/** @type {AsyncLocalStorage<Execution>} */
const carried = new AsyncLocalStorage();
/**
 * Ends a process whose cases cannot be told apart.
 * @type {(reason: string) => void}
 */
let alarm;
let casesOverlap = false;

/**
 * Sets the alarm, before the user's code is imported.
 * @param {{shared: boolean, role: string}} settings
 * @param {(reason: string) => void} raise
 */
const followExecutions = (settings, raise) => {
  alarm = raise;
  casesOverlap = settings.shared;
  if (settings.role !== "target") return;
  // Node is about to exit, which would count as a crash of the case that is running now.
  process.on("uncaughtExceptionMonitor", () => {
    const execution = carried.getStore();
    const isHandled = process.listenerCount("uncaughtException") > 0;
    if (execution && !running.has(execution) && !isHandled) alarm("an exception came from a timer or promise of a case that had ended");
  });
};

/**
 * Runs one call of the user's function, to the end of its result.
 * @template T
 * @param {string | undefined} label the request's "relay"
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
const within = async (label, work) => {
  const [port, token = ""] = (label ?? "").split("/");
  /** @type {Execution} */
  const execution = { port, token, unanswered: 0, reports: [] };
  running.add(execution);
  try {
    return await carried.run(execution, work);
  } finally {
    running.delete(execution);
    if (casesOverlap && execution.unanswered > 0) alarm("a model call outlived the case that seemed to make it");
    await Promise.allSettled(execution.reports);
  }
};

/**
 * Returns the execution that a model call made here belongs to, or nothing outside all cases.
 * @returns {Execution | undefined}
 */
const caller = () => {
  const [first] = running;
  if (!first?.port) return undefined;
  const execution = carried.getStore() ?? (casesOverlap ? undefined : first);
  if (execution && running.has(execution)) return execution;
  alarm("a model call came from a queue or timer that belongs to no running case");
  // The relay refuses a call with no token, so it is not paid for in vain.
  return { port: first.port, token: "", unanswered: 0, reports: [] };
};

module.exports = { caller, followExecutions, within };
