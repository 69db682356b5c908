/** An answer from the server that says no. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status 422 means that sending the same again cannot help, and
   * 409 that the browser is no longer signed in as the page's visitor.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Who the page was drawn for. The server takes nothing from it under another name. */
export const visitor = { actor: document.body.dataset.actor ?? "", source: document.body.dataset.source ?? "" };

/** A request that takes this many milliseconds is reported. */
const slowAfter = 4000;
/** One that may be sent again is given up after this many. */
const giveUpAfter = 20000;

/** Why nothing has come of a request that is slow. */
export const notAnswering = "the server is not answering";

/**
 * Sends fields to an action and returns its JSON.
 * @param {string} path
 * @param {URLSearchParams} fields
 * @param {object} options
 * @param {() => void} options.slow Called if the server keeps it waiting.
 * @param {boolean} [options.repeatable] Sending it twice does no harm, so it need not be waited out.
 * @returns {Promise<any>}
 */
export async function post(path, fields, { slow, repeatable }) {
  const headers = { Accept: "application/json", "Assay-Drawn-For": new URLSearchParams(visitor).toString() };
  const timer = setTimeout(slow, slowAfter);
  try {
    const response = await fetch(path, { method: "POST", body: fields, headers, signal: repeatable ? AbortSignal.timeout(giveUpAfter) : null });
    const isJSON = response.headers.get("Content-Type") === "application/json";
    const reply = isJSON ? await response.json() : { error: { message: await response.text() } };
    if (response.ok) return reply;
    throw new Refusal(reply.error.message.trim(), response.status);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Says why a request failed.
 * @param {unknown} error
 */
export function reason(error) {
  if (error instanceof Refusal) return error.message;
  return error instanceof DOMException && error.name === "TimeoutError" ? notAnswering : "the server cannot be reached";
}

/**
 * Reports whether a request was refused with a status.
 * @param {unknown} error
 * @param {number} status
 */
export function refusedWith(error, status) {
  return error instanceof Refusal && error.status === status;
}

/**
 * Calls a function every half minute, and whenever the visitor comes back to the page.
 * @param {() => unknown} renew
 */
export function whileOpen(renew) {
  setInterval(renew, 30000);
  addEventListener("focus", renew);
}

/**
 * Says, within a form, what is wrong.
 * @param {HTMLFormElement} form
 * @param {string} message
 */
export function showRefusal(form, message) {
  const note = form.querySelector(".refusal") ?? form.appendChild(document.createElement("p"));
  note.className = "refusal note bad";
  note.role = "alert";
  note.textContent = message;
}
