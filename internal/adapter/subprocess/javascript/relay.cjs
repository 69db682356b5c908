// Wraps the global fetch, so that model calls go to assay's relay.
"use strict";

const { subscribe } = require("node:diagnostics_channel");
const { readFileSync } = require("node:fs");

const { caller } = require("./labels.cjs");

/** @typedef {import("./labels.cjs").Execution} Execution */

const ENVELOPE = "assay-relay";
const SIGNAL = "assay-relay-signal";
const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 20;

const direct = globalThis.fetch;
let paths = /$^/;
let lastCall = 0;
// Set once the relay could not be reached, as from a container.
let cutOff = false;
/**
 * Counts by URL the requests in flight that the relay has already accounted for.
 * @type {Map<string, number>}
 */
const accounted = new Map();

/**
 * Reads the authorities that Node trusts besides its own. It does so once, as it starts.
 * @returns {Record<string, unknown>} a part of a route
 */
const extraTrust = () => {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return file ? { trust: `${process.pid} ${file}`, authorities: readFileSync(file, "latin1"), system: true } : {};
  } catch {
    return {}; // Node has passed over the file too
  }
};
const trust = extraTrust();

/**
 * Returns the envelope's header. JSON escapes keep it to the characters that a header may hold.
 * @param {Execution} execution
 * @param {Record<string, unknown>} fields
 */
const envelope = ({ token }, fields) =>
  JSON.stringify({ token, ...fields }).replace(/[\u007f-\uffff]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * Sends the relay something other than a call, round any dispatcher of the application's.
 * @param {Execution} execution
 * @param {Record<string, unknown>} fields
 * @param {string | Uint8Array} [body]
 * @returns {Promise<unknown>} settled once the relay has answered, or cannot
 */
const notify = (execution, fields, body) =>
  new Promise((resolve) => {
    const options = { host: "127.0.0.1", port: execution.port, method: "POST", agent: false, headers: { [ENVELOPE]: envelope(execution, fields) } };
    require("node:http")
      .request(options, (response) => resolve(response.resume()))
      .on("error", resolve)
      .end(body);
  });

/**
 * Reports whether a request would go through a dispatcher of the application's, such as a proxy or a mock.
 * @param {any} init
 */
const hasOwnDispatcher = (init) => {
  /** @type {any} */
  const globals = globalThis;
  const dispatcher = globals[Symbol.for("undici.globalDispatcher.1")];
  return Boolean(init?.dispatcher) || !["Agent", "Dispatcher1Wrapper", undefined].includes(dispatcher?.constructor.name);
};

/**
 * Makes a call that the relay has accounted for as it would be made without assay.
 * @param {URL} url
 * @param {RequestInit} init
 */
const fetchUnrelayed = async (url, init) => {
  const key = url.origin + url.pathname;
  accounted.set(key, (accounted.get(key) ?? 0) + 1);
  try {
    return await direct(url, init);
  } finally {
    const left = (accounted.get(key) ?? 1) - 1;
    if (left > 0) accounted.set(key, left);
    else accounted.delete(key);
  }
};

/**
 * Hands a call to the relay.
 * @param {Execution} execution
 * @param {URL} url
 * @param {RequestInit} init
 * @returns {Promise<Response>}
 */
const handOver = async (execution, url, init) => {
  const { signal } = init;
  signal?.throwIfAborted();
  const call = ++lastCall;
  const secure = url.protocol === "https:";
  const route = secure ? { ...trust, insecure: process.env.NODE_TLS_REJECT_UNAUTHORIZED === "0" } : {};
  const headers = new Headers(init.headers);
  headers.set(ENVELOPE, envelope(execution, { url: url.href, call, route }));
  if (secure && !headers.has("accept-encoding")) headers.set("accept-encoding", "br, gzip, deflate");

  // An abort may be a timeout, so it is put off by as long as the relay has kept the call waiting.
  const controller = signal ? new AbortController() : undefined;
  let isAnswered = false;
  const abort = () => controller?.abort(signal?.reason);
  const onAbort = () => (isAnswered ? abort() : void notify(execution, { call, abort: true }).then(abort));
  signal?.addEventListener("abort", onAbort, { once: true });
  const address = `http://127.0.0.1:${execution.port}${url.pathname}`;
  execution.unanswered++;
  try {
    return await direct(address, { method: "POST", headers, body: init.body, redirect: "manual", signal: controller?.signal });
  } finally {
    execution.unanswered--;
    isAnswered = true;
  }
};

/**
 * Follows a redirect as fetch does.
 * @param {Response} response
 * @param {URL} from
 * @param {RequestInit} init
 * @param {number} redirects how many came before
 * @returns {Promise<Response>}
 */
const follow = async (response, from, init, redirects) => {
  await response.body?.cancel();
  if (init.redirect === "error" || redirects >= MOST_REDIRECTS) throw new TypeError("fetch failed", { cause: new Error("unexpected redirect") });
  const to = new URL(response.headers.get("location") ?? "", from);
  const headers = new Headers(init.headers);
  for (const name of to.origin === from.origin ? [] : ["authorization", "cookie", "proxy-authorization"]) headers.delete(name);
  if (response.status >= 307) return relayedFetch(to, { ...init, headers }, redirects + 1);
  for (const name of ["content-type", "content-length", "content-encoding"]) headers.delete(name);
  return direct(to, { ...init, headers, method: "GET", body: undefined });
};

/**
 * Takes the place of fetch.
 * @param {any} input
 * @param {any} [options]
 * @param {number} [redirects]
 * @returns {Promise<Response>}
 */
const relayedFetch = async (input, options, redirects = 0) => {
  const address = String(input?.url ?? input);
  const isPost = String(options?.method ?? input?.method).toUpperCase() === "POST";
  const execution = isPost && /^https?:/i.test(address) && paths.test(address.split(/[?#]/, 1)[0]) ? caller() : undefined;
  if (!execution) return direct(input, options);

  const url = new URL(address);
  let init = options;
  if (input?.url || !(typeof options.body === "string" || options.body instanceof Uint8Array)) {
    const request = new Request(input, options);
    const { headers, signal, redirect } = request;
    init = { ...options, method: "POST", headers, signal, redirect, body: new Uint8Array(await request.arrayBuffer()) };
  }
  if (hasOwnDispatcher(init)) {
    await notify(execution, { url: url.href, unfit: "its fetch has a dispatcher of its own, such as a proxy" }, init.body);
    return fetchUnrelayed(url, init);
  }
  const response = await handOver(execution, url, init).catch((error) => {
    if (error?.cause?.syscall !== "connect") throw error;
    cutOff = true;
  });
  if (!response || response.headers.has(SIGNAL)) return fetchUnrelayed(url, init);
  if (REDIRECTS.includes(response.status) && response.headers.has("location") && init.redirect !== "manual") {
    return follow(response, url, init, redirects);
  }
  return Object.defineProperties(response, { url: { value: url.href }, redirected: { value: redirects > 0 } });
};

/**
 * Tells the relay of a model call that went round the global fetch.
 * @param {string} method
 * @param {string} origin
 * @param {string} target the path and the query
 * @param {boolean} isOurs whether it is addressed to the relay
 */
const notice = (method, origin, target, isOurs) => {
  const [path] = target.split("?", 1);
  if (method !== "POST" || isOurs || !paths.test(path) || accounted.has(origin + path)) return;
  const execution = caller();
  execution?.reports.push(notify(execution, { url: origin + path, unfit: "it uses an HTTP client other than the global fetch" }));
};

/**
 * Hooks fetch if the settings ask for it. Call it before the user's code is imported.
 * @param {{relay_paths: string}} settings
 */
const install = (settings) => {
  if (!settings.relay_paths) return;
  paths = new RegExp(settings.relay_paths);
  if (direct !== undefined) {
    globalThis.fetch = function fetch(input, options = undefined) {
      return relayedFetch(input, options);
    };
  }
  subscribe("undici:request:create", (/** @type {any} */ { request }) => {
    notice(request.method, String(request.origin), request.path, request.headers.includes(ENVELOPE));
  });
  subscribe("http.client.request.start", (/** @type {any} */ { request }) => {
    notice(request.method, "http://unknown", request.path.replace(/^https?:\/\/[^/]+/, ""), false);
  });
};

/** Reports whether a model call has gone round the relay because it could not be reached. */
const isCutOff = () => cutOff;

module.exports = { install, isCutOff };
