// Serves one function to assay, as JSON lines.
"use strict";

const { subscribe } = require("node:diagnostics_channel");
const { Socket } = require("node:net");
const { createInterface } = require("node:readline");

const { describe, factsOf, missingModules } = require("./failures.cjs");
const { followFiles, followWorkers } = require("./files.cjs");
const { within } = require("./labels.cjs");
const { load } = require("./loading.cjs");
const { install } = require("./relay.cjs");
const { settle } = require("./results.cjs");
const { watch } = require("./watched.cjs");

const GREETING = 0;

/**
 * The latest reply that fetch got during this call. It throws for no status, so
 * what the function then throws often names none.
 * @type {{status: number, url: string}[]}
 */
let latestReply = [];
subscribe("undici:request:headers", (/** @type {any} */ { request, response }) => {
  latestReply = [{ status: response.statusCode, url: `${request.origin}${request.path}` }];
});

/**
 * Loads the function, says so, and answers requests until the input ends.
 * @param {import("./loading.cjs").Settings & {relay_paths: string}} settings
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
    hearWorkers();
    tell(response);
    [variables, variableCount] = [now, count];
  };
  // The input ends when assay is done or gone, even in the middle of a call.
  input.on("end", () => process.exit()).resume();

  install(settings, (reason) => tell({ unattributed: reason }));
  let call;
  try {
    call = await load(settings);
  } catch (error) {
    send({ id: GREETING, error: describe(error), fatal: true });
    return;
  }
  send({ id: GREETING, result: null });

  for await (const line of createInterface({ input })) {
    const { id, args, relay } = JSON.parse(line);
    const read = ["judge", "metric"].includes(settings.role) ? watch(args[0]) : undefined;
    try {
      latestReply = [];
      const result = await within(relay, async () => settle(call(args)));
      send({ id, result, read, state: settings.role === "target" ? await settle(args[1]?.state, "state") : undefined });
    } catch (error) {
      for (const path of missingModules(error)) report(path);
      send({ id, error: describe(error), exception: { ...factsOf(error), during: latestReply } });
    }
  }
};

module.exports = { main };
