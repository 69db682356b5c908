// Serves one JavaScript function to assay, as JSON lines. Needs Node 18 or later.
"use strict";

/**
 * @typedef {{role: string, source: string, name: string, side_pipes: boolean}} Settings
 * @typedef {(...args: unknown[]) => unknown} Served
 */

// The block keeps these names out of the global scope, where `node -e` would put them.
{
  const { subscribe } = require("node:diagnostics_channel");
  const { closeSync, existsSync } = require("node:fs");
  const { Socket } = require("node:net");
  const { dirname, isAbsolute, resolve, sep } = require("node:path");
  const { createInterface } = require("node:readline");
  const { pathToFileURL } = require("node:url");
  const { inspect } = require("node:util");

  const GREETING = 0;
  const LONGEST_FACT = 8192;
  const MOST_CAUSES = 32;
  const LIST_KEYS = ["messages", "tool_calls", "retrieved", "attachments"];
  const project = process.cwd() + sep;

  /**
   * Imports an ES or CommonJS module, and returns a caller that passes the
   * function as many arguments as it asks for.
   * @param {Settings} settings
   * @returns {Promise<(args: unknown[]) => unknown>}
   */
  const load = async ({ source, name }) => {
    const namespace = await import(pathToFileURL(resolve(source)).href);
    const path = (name || "default").split(".");
    const last = path.pop() ?? "";
    for (const root of [namespace, namespace.default]) {
      const owner = path.reduce((value, key) => value?.[key], root);
      /** @type {Served | undefined} */
      const served = owner?.[last];
      if (typeof served === "function") {
        // A parameter with a default is not counted in length, and keeps it
        // unless its name asks for our second argument.
        const asksByName = /^[^)]*,\s*(context|ctx|criterion)\s*=/.test(String(served));
        const count = asksByName || served.length === 0 ? Infinity : served.length;
        return (args) => served.apply(owner, args.slice(0, count));
      }
    }
    const known = Object.entries({ ...namespace.default, ...namespace })
      .filter(([, value]) => typeof value === "function")
      .map(([key]) => key);
    throw `${source} exports no function ${name || "by default"}. Its functions are: ${known.join(", ") || "none"}`;
  };

  /**
   * Reads a generator or a stream to its end.
   * @param {AsyncIterable<unknown>} stream
   * @param {string} key its name in the result, which says whether it is text or a list
   * @returns {Promise<unknown>}
   */
  const drain = async (stream, key) => {
    const chunks = [];
    for await (const chunk of stream) chunks.push(chunk);
    if (LIST_KEYS.includes(key)) return chunks;
    if (chunks.every((chunk) => typeof chunk === "string")) return chunks.join("");
    if (chunks.every((chunk) => chunk instanceof Uint8Array)) return Buffer.concat(chunks).toString();
    if (key === "output") throw new TypeError("a generator must yield text");
    return chunks;
  };

  /**
   * Reads the answer in a fetch Response.
   * @param {Response} response
   * @returns {Promise<unknown>}
   */
  const readResponse = async (response) => {
    const { status, url, headers } = response;
    const type = headers.get("content-type") ?? "";
    if (type.startsWith("text/event-stream")) throw new TypeError("a Response of events is no answer: return its text");
    const body = await response.text();
    if (!response.ok) throw Object.assign(new Error(`HTTP ${status}`), { status, url, body });
    return type.startsWith("application/json") ? JSON.parse(body) : body;
  };

  /**
   * Reads the result of the AI SDK's streamText, whose textStream leaves errors out.
   * @param {{fullStream: AsyncIterable<{type: string, error?: unknown}>, text: PromiseLike<string>}} result
   * @returns {Promise<string>}
   */
  const readStreamedText = async (result) => {
    for await (const part of result.fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "abort") throw new Error("the stream was aborted");
    }
    return result.text;
  };

  /**
   * Returns a value in a form of which JSON.stringify loses nothing: at any depth,
   * promises are awaited and streams are read.
   * @param {unknown} pending
   * @param {string} key its name in the result
   * @param {unknown[]} holders the objects that it lies within
   * @returns {Promise<unknown>}
   */
  const settle = async (pending, key = "output", holders = []) => {
    /** @type {any} */
    const value = await pending;
    const isAnswer = key === "output";
    if (isAnswer && (typeof value === "function" || typeof value === "symbol")) {
      throw new TypeError(`a ${typeof value} has no JSON form`);
    }
    if (holders.length === 0 && typeof value === "number" && !Number.isFinite(value)) {
      throw new TypeError(`${value} has no JSON form`);
    }
    if (value === null || typeof value !== "object") return isAnswer ? (value ?? null) : value;
    if (value instanceof Error && isAnswer && holders.length <= 1) throw value;
    if (value instanceof Error) return describe(value);
    if (typeof value.toJSON === "function") return value;
    if (holders.includes(value)) throw new TypeError("an object that holds itself has no JSON form");

    const within = [...holders, value];
    const tag = value[Symbol.toStringTag];
    if (tag === "Response") return readResponse(value);
    if (tag === "Blob") return value.text();
    if ("textStream" in value && "fullStream" in value) return readStreamedText(value);
    if (Symbol.asyncIterator in value || (Symbol.iterator in value && "next" in value)) {
      return settle(drain(value, key), key, within);
    }
    if (Array.isArray(value) || value instanceof Set) {
      return Promise.all([...value].map((member) => settle(member, "", within)));
    }
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    if (isAnswer && entries.length === 0 && !["Object", "Map", undefined].includes(value.constructor?.name)) {
      throw new TypeError(`a ${value.constructor.name} has no JSON form`);
    }
    const members = await Promise.all(entries.map(([name, member]) => settle(member, name, within)));
    return Object.fromEntries(entries.map(([name], i) => [name, members[i]]));
  };

  /**
   * Returns what assay needs in order to tell an outage from a crash.
   * @param {any} error
   * @param {Set<unknown>} seen
   * @returns {Record<string, unknown>}
   */
  const factsOf = (error, seen = new Set()) => {
    seen.add(error);
    if (error === null || typeof error !== "object") return { message: String(error), own: true };
    /** @param {unknown} value */
    const text = (value) => (typeof value === "string" ? value : value ? inspect(value) : "").slice(0, LONGEST_FACT);
    const classes = [text(error.name)];
    for (let kind = Object.getPrototypeOf(error); kind; kind = Object.getPrototypeOf(kind)) {
      classes.push(text(kind.constructor?.name));
    }
    const frame = /^\s+at .*:\d+.*$/m.exec(text(error.stack))?.[0] ?? "";
    const origin = /.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(frame)?.[1] ?? /\bnode:[\w/]+/.exec(frame)?.[0];
    const { response } = error;
    const headers = error.headers ?? error.responseHeaders ?? response?.headers;
    const statuses = [error.status, error.statusCode, response?.status, response?.statusCode, error.$metadata?.httpStatusCode];
    const errors = Array.isArray(error.errors) ? error.errors : [];
    // Node gives a code to its group of the failures of one connection.
    const isGroup = error instanceof AggregateError && !("code" in error);
    /** @param {unknown[]} others */
    const chain = (others) => others.flatMap((other) => (other && !seen.has(other) && seen.size < MOST_CAUSES ? [factsOf(other, seen)] : []));
    return {
      classes,
      origin,
      own: origin === undefined,
      message: text(error.message ?? error),
      code: typeof error.code === "string" ? error.code : "",
      status: statuses.find((status) => Number.isInteger(status) && status >= 400 && status < 600),
      url: text(error.url ?? error.config?.url ?? response?.url),
      body: text(error.responseBody ?? response?.data ?? error.body ?? error.error),
      retry_after: text(headers?.get?.("retry-after") ?? headers?.["retry-after"]),
      members: chain(isGroup ? errors : []),
      causes: chain([error.cause, error.lastError, error.error, ...errors]),
    };
  };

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
   * Formats an exception with only the user's frames, and paths relative to the project.
   * @param {unknown} error
   * @returns {string}
   */
  const describe = (error) =>
    (typeof error === "string" && error ? error : inspect(error))
      .replace(/\n\s+at .*(\[eval\]|\bnode:)[^\n{]*/g, "")
      .replaceAll(pathToFileURL(project).href, "")
      .replaceAll(project, "");

  /**
   * Lists the files that would have met an import that failed.
   * @param {any} error
   * @returns {string[]}
   */
  const missingModules = (error) => {
    const name = /^Cannot find module '(.+?)'/.exec(error?.message)?.[1] ?? "";
    if (error?.code === "ERR_MODULE_NOT_FOUND" && isAbsolute(name)) return [name];
    const importer = error?.requireStack?.[0];
    if (!importer || !(name.startsWith(".") || isAbsolute(name))) return [];
    const stem = resolve(dirname(importer), name);
    return [stem, `${stem}.js`, `${stem}.json`, resolve(stem, "index.js")];
  };

  /**
   * Has each of the user's modules reported before it runs, and each file before it is
   * used. A worker thread is given this function as text, so it uses nothing around it.
   * @param {typeof require} require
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

  const main = async () => {
    /** @type {Settings} */
    const settings = JSON.parse(process.argv.pop() ?? "");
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

    let call;
    try {
      call = await load(settings);
    } catch (error) {
      send({ id: GREETING, error: describe(error), fatal: true });
      return;
    }
    send({ id: GREETING, result: null });

    for await (const line of createInterface({ input })) {
      const { id, args } = JSON.parse(line);
      const read = ["judge", "metric"].includes(settings.role) ? watch(args[0]) : undefined;
      try {
        latestReply = [];
        const result = await settle(call(args));
        send({ id, result, read, state: settings.role === "target" ? await settle(args[1]?.state, "state") : undefined });
      } catch (error) {
        for (const path of missingModules(error)) report(path);
        send({ id, error: describe(error), exception: { ...factsOf(error), during: latestReply } });
      }
    }
  };

  void main();
}
