import { post, reason, Refusal } from "./post.js";

/**
 * Answers on their way to the server, sent one at a time and in order. Each is
 * kept in the browser's storage until the server says that it is on disk, so a
 * reload or an outage loses none. Sending one twice does no harm.
 */
export class Outbox {
  /** @type {{key: string, fields: URLSearchParams}[]} */
  waiting = [];
  #count = 0;

  /**
   * @param {string} path The action that takes an answer.
   * @param {string} prefix Begins the keys under which this labeller's answers are kept.
   * @param {object} tell
   * @param {(fields: URLSearchParams, reply: any) => void} tell.saved
   * @param {(why: string) => void} tell.delayed The answer will be sent again.
   * @param {(fields: URLSearchParams, why: string) => void} tell.refused It will not.
   */
  constructor(path, prefix, tell) {
    this.path = path;
    this.prefix = prefix;
    this.tell = tell;
    for (const key of Object.keys(localStorage).sort()) {
      if (key.startsWith(prefix)) this.waiting.push({ key, fields: new URLSearchParams(localStorage.getItem(key) ?? "") });
    }
    if (this.waiting.length > 0) void this.#send();
  }

  /** @param {URLSearchParams} fields */
  add(fields) {
    const key = `${this.prefix}${Date.now()}-${String(this.#count++).padStart(6, "0")}`;
    localStorage.setItem(key, fields.toString());
    if (this.waiting.push({ key, fields }) === 1) void this.#send();
  }

  async #send(pause = 250) {
    const { key, fields } = this.waiting[0];
    /** @type {() => void} */
    let report;
    try {
      const reply = await post(this.path, fields);
      report = () => this.tell.saved(fields, reply);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 422)) {
        this.tell.delayed(reason(error));
        setTimeout(() => this.#send(Math.min(2 * pause, 4000)), pause);
        return;
      }
      report = () => this.tell.refused(fields, error.message);
    }
    localStorage.removeItem(key);
    this.waiting.shift();
    if (this.waiting.length > 0) void this.#send();
    report();
  }
}
