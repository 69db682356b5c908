// Tells assay of the modules that the code loads, and the files that it uses.
"use strict";

const { closeSync, existsSync } = require("node:fs");

/**
 * Has each of the user's modules reported before it runs, and each file before it is
 * used. A worker thread is given this function as text, so it uses nothing around it.
 * @param {NodeJS.Require} require
 * @param {(report: Record<string, unknown>) => void} tell
 * @returns {(path: string) => void} what reports one more module
 */
const followFiles = (require, tell) => {
  /** @type {any} */
  const fs = require("node:fs");
  /** @type {any} */
  const modules = require("node:module");
  const { createHash } = require("node:crypto");
  const { Session } = require("node:inspector");
  const { isAbsolute, resolve, sep } = require("node:path");
  const { fileURLToPath } = require("node:url");
  const { readFileSync, statSync } = fs;

  /** @param {string} path */
  const report = (path) => {
    if (!isAbsolute(path) || path.split(sep).includes("node_modules")) return;
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return tell({ loaded: { path } });
    tell({ loaded: { path, digest: `sha256:${createHash("sha256").update(readFileSync(path)).digest("hex")}` } });
  };
  // CommonJS modules and JSON files enter this cache, however they are imported.
  modules._cache = new Proxy(modules._cache, {
    set: (cache, path, entry) => {
      report(String(path));
      return Reflect.set(cache, path, entry);
    },
  });
  // Only the inspector sees every ES module in every version of Node.
  /** @param {{params: {url: string, isModule?: boolean}}} event */
  const parsed = ({ params }) => {
    if (params.isModule && params.url.startsWith("file:") && !params.url.includes("[eval")) report(fileURLToPath(params.url));
  };
  const session = new Session();
  session.connect();
  session.on("Debugger.scriptParsed", parsed).on("Debugger.scriptFailedToParse", parsed);
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });

  // Each path is reported again only when it has changed.
  const reported = new Map();
  /**
   * @param {string} use
   * @param {unknown} name
   */
  const opened = (use, name) => {
    if (typeof name !== "string" && !(name instanceof URL) && !Buffer.isBuffer(name)) return;
    const path = resolve(name instanceof URL ? fileURLToPath(name) : String(name));
    if (path.split(sep).includes("node_modules")) return;
    const found = use === "write" ? undefined : statSync(path, { bigint: true, throwIfNoEntry: false });
    const stamp = found ? `${found.size}:${found.mtimeNs}` : "";
    if ((use === "read" && found && !found.isFile()) || reported.get(use + path) === stamp) return;
    reported.set(use + path, stamp);
    tell({ opened: { path, use, stamp } });
  };
  /**
   * @param {unknown} name
   * @param {any} flags
   */
  const open = (name, flags) => {
    const writes = typeof flags === "number" ? flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR) : typeof flags === "string" && /[wa+]/.test(flags);
    opened(writes ? "write" : "read", name);
  };
  /**
   * @param {string | URL} name
   * @param {{recursive?: boolean}} [options]
   */
  const list = (name, options) => {
    opened("list", name);
    for (const entry of options?.recursive ? readdirSync(name, { withFileTypes: true }) : []) {
      if (entry.isDirectory()) list(resolve(name instanceof URL ? fileURLToPath(name) : name, entry.name), options);
    }
  };
  /** @param {unknown} name */
  const write = (name) => opened("write", name);
  const { readdirSync } = fs;
  /** @type {Record<string, (...args: any[]) => unknown>} */
  const notes = {
    open,
    readFile: (name, options) => open(name, options?.flag),
    readdir: list,
    opendir: list,
    writeFile: write,
    appendFile: write,
    unlink: write,
    rm: write,
    mkdir: (name) => fs.existsSync(name) || write(name),
    rename: (from, to) => [from, to].forEach(write),
    copyFile: (from, to) => [opened("read", from), write(to)],
  };
  for (const [name, note] of Object.entries(notes)) {
    for (const [owner, key] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) {
      owner[key] = new Proxy(owner[key], {
        apply: (original, self, args) => {
          try {
            note(...args);
          } catch {
            // The call will meet the same fault by itself.
          }
          return Reflect.apply(original, self, args);
        },
      });
    }
  }
  modules.syncBuiltinESMExports();
  return report;
};

/**
 * Has worker threads follow their files too.
 * @param {(report: Record<string, unknown>) => void} tell
 * @returns {() => void} what passes on the reports that they have made so far
 */
const followWorkers = (tell) => {
  /** @type {any} */
  const threads = require("node:worker_threads");
  const name = "assay files";
  const channel = new threads.BroadcastChannel(name);
  channel.onmessage = (/** @type {{data: Record<string, unknown>}} */ { data }) => tell(data);
  channel.unref();
  const preload = `import { createRequire } from "node:module";
    const channel = new BroadcastChannel(${JSON.stringify(name)});
    channel.unref();
    (${followFiles})(createRequire(process.execPath), (report) => channel.postMessage(report));`;
  // Before Node 18.18 a worker can be given nothing to load first, and only its own file is seen.
  const flags = process.allowedNodeEnvironmentFlags.has("--import") ? ["--import", `data:text/javascript,${encodeURIComponent(preload)}`] : [];
  threads.Worker = new Proxy(threads.Worker, {
    construct: (original, [file, options], derived) => {
      const path = options?.eval || String(file).startsWith("data:") ? "" : file;
      if (path && existsSync(path)) closeSync(require("node:fs").openSync(path, "r")); // to open it reports it
      return Reflect.construct(original, [file, { ...options, execArgv: [...flags, ...(options?.execArgv ?? [])] }], derived);
    },
  });
  require("node:module").syncBuiltinESMExports();
  return () => {
    for (let next = threads.receiveMessageOnPort(channel); next; next = threads.receiveMessageOnPort(channel)) tell(next.message);
  };
};

module.exports = { followFiles, followWorkers };
