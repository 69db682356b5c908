// Serves one function to assay, as JSON lines.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { subscribe } = require("node:diagnostics_channel");
const { Socket } = require("node:net");
const { createInterface } = require("node:readline");

const { describe, factsOf, missingModules } = require("./failures.cjs");
const { followFiles, followWorkers } = require("./files.cjs");
const { watchInterference } = require("./interference.cjs");
const { followExecutions, within } = require("./labels.cjs");
const { load } = require("./loading.cjs");
const { install, isCutOff } = require("./relay.cjs");
const { settle } = require("./results.cjs");
const { watch } = require("./watched.cjs");

const GREETING = 0;

/**
 * What is known of a call of the function. `during` holds the latest reply that fetch got
 * in it: fetch throws for no status, so what the function then throws often names none.
 * @typedef {{during: {status: number, url: string}[]}} Call
 */

/**
 * Follows fetch's replies.
 * @param {() => Call | undefined} currentCall
 */
const followReplies = (currentCall) => {
  // A reply comes in the context of its connection, which may be another call's.
  /** @type {WeakMap<object, Call | undefined>} */
  const callers = new WeakMap();
  subscribe("undici:request:create", (/** @type {any} */ { request }) => void callers.set(request, currentCall()));
  subscribe("undici:request:headers", (/** @type {any} */ { request, response }) => {
    const call = callers.get(request);
    if (call) call.during = [{ status: response.statusCode, url: `${request.origin}${request.path}` }];
  });
};

/**
 * Loads the function, says so, and answers requests until the input ends.
 * @param {import("./loading.cjs").Settings & {relay_paths: string, shared: boolean}} settings
 */
const main = async (settings) => {
  // Modules compare argv[1] with their own path to see whether they are the program.
  process.argv[1] = process.execPath;
  const input = settings.side_pipes ? new Socket({ fd: 3, writable: false }) : process.stdin;
  const output = settings.side_pipes ? new Socket({ fd: 4, readable: false }) : process.stdout;
  /** @param {Record<string, unknown>} line */
  const tell = (line) => void output.write(`\n${JSON.stringify(line)}\n`);
  const report = followFiles(require, tell);
  const hearWorkers = followWorkers(tell);
  let variables = { ...process.env };
  let variableCount = Object.keys(variables).length;
  /** @param {{id: number} & Record<string, unknown>} response */
  const send = (response) => {
    // assay scrubs the keys that the function loads. Comparing them all would slow every call.
    const count = Object.keys(process.env).length;
    let now = variables;
    if (response.id === GREETING || "error" in response || count !== variableCount) {
      now = { ...process.env };
      response.set_variables = Object.fromEntries(Object.entries(now).filter(([name, value]) => variables[name] !== value));
    }
    if (isCutOff()) response.cut_off = true;
    hearWorkers();
    tell(response);
    [variables, variableCount] = [now, count];
  };
  // The input ends when assay is done or gone, even in the middle of a call.
  input.on("end", () => process.exit()).resume();

  /**
   * Ends the process at once, before its calls can do each other harm.
   * @param {string} reason
   */
  const stopSharing = (reason) => {
    tell({ unshareable: reason });
    process.exit(1);
  };
  followExecutions(settings, stopSharing);
  install(settings);
  const beginWatching = settings.shared ? watchInterference(stopSharing) : undefined;
  /** @type {(args: unknown[]) => unknown} */
  let invoke;
  try {
    invoke = await load(settings);
  } catch (error) {
    send({ id: GREETING, error: describe(error), fatal: true });
    return;
  }
  send({ id: GREETING, result: null });
  beginWatching?.();

  /** @type {AsyncLocalStorage<Call>} */
  const calls = new AsyncLocalStorage();
  /** @type {Call | undefined} */
  let latestCall;
  followReplies(() => (settings.shared ? calls.getStore() : latestCall));

  /**
   * @param {{id: number, args: any[], relay?: string}} request
   * @param {Call} call
   */
  const answer = async ({ id, args, relay }, call) => {
    const began = performance.now();
    const took = () => (performance.now() - began) / 1000;
    // assay sends a shared process no more until it has heard this, or the reply.
    const announcing = settings.shared ? setImmediate(() => tell({ id, begun: true })) : undefined;
    const read = ["judge", "metric"].includes(settings.role) ? watch(args[0], settings.role) : undefined;
    try {
      const result = await within(relay, async () => settle(invoke(args)));
      send({ id, result, read, state: settings.role === "target" ? await settle(args[1]?.state, "state") : undefined, took: took() });
    } catch (error) {
      for (const path of missingModules(error)) report(path);
      send({ id, error: describe(error), exception: { ...factsOf(error), during: call.during }, took: took() });
    }
    clearImmediate(announcing);
  };

  for await (const line of createInterface({ input })) {
    latestCall = { during: [] };
    if (settings.shared) void calls.run(latestCall, answer, JSON.parse(line), latestCall);
    else await answer(JSON.parse(line), latestCall);
  }
};

module.exports = { main };
