// Labels on their way to the server. Each is kept in the browser's storage until the
// server says that it is on disk, so a reload or an outage loses none. Every page sends
// its visitor's, in order, and says when any are stuck. Sending one twice does no harm.

import { notAnswering, post, reason, refusedWith, visitor } from "./post.js";

/** @typedef {{key: string, run: string, actor: string, fields: URLSearchParams}} Answer */

const prefix = "assay-label ";
const retryAfter = 1000;

/** What a labelling page is told. */
export const listener = {
  /** @type {(answer: Answer, reply: any) => void} */
  saved() {},
  /** The answer will be sent again. @type {(error: unknown) => void} */
  delayed() {},
  /** It will not. @type {(answer: Answer) => void} */
  refused() {},
};

let count = 0;
let sending = false;
/** Why the visitor's answers are stuck, if they are. */
let delay = "";
/** Why one was refused for good. */
let refusal = "";

/** @returns {Answer[]} Everyone's, oldest first. */
function stored() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  return keys.sort().map((key) => {
    const [run, actor] = JSON.parse(key.slice(prefix.length, key.lastIndexOf(" ")));
    return { key, run, actor, fields: new URLSearchParams(localStorage.getItem(key) ?? "") };
  });
}

/** Lists the visitor's answers that are not saved yet. */
export function unsent() {
  return stored().filter((answer) => answer.actor === visitor.actor);
}

/**
 * Keeps an answer, and starts to send it.
 * @param {string} run
 * @param {URLSearchParams} fields
 */
export function send(run, fields) {
  const order = `${Date.now()}-${String(count++).padStart(6, "0")}`;
  localStorage.setItem(`${prefix}${JSON.stringify([run, visitor.actor])} ${order}`, fields.toString());
  refusal = "";
  void flush();
}

/** Sends what waits, and tries again until nothing does. */
export async function flush() {
  if (sending) return;
  sending = true;
  while (unsent().length > 0) {
    // Two tabs that sent at once could put an answer after its own withdrawal.
    // Browsers have no locks on a page that came over plain HTTP from another machine.
    const waiting = setTimeout(stuck, 5000, notAnswering);
    const sendNow = () => {
      clearTimeout(waiting);
      return sendAll();
    };
    await (navigator.locks?.request(prefix, sendNow) ?? sendNow());
    if (unsent().length > 0) await new Promise((resolve) => setTimeout(resolve, retryAfter));
  }
  sending = false;
  delay = "";
  announce();
}

/** Sends each run's answers up to the first that fails. Another project's may be among them. */
async function sendAll() {
  const failed = new Set();
  for (;;) {
    const answer = unsent().find(({ run }) => !failed.has(run));
    if (!answer) return;
    const settled = await sendOne(answer);
    if (!settled) failed.add(answer.run);
  }
}

/**
 * Reports whether the server saved the answer or refused it for good.
 * @param {Answer} answer
 */
async function sendOne(answer) {
  try {
    const reply = await post(`/label/${answer.run}/answer`, answer.fields, { slow: () => stuck(notAnswering), repeatable: true });
    localStorage.removeItem(answer.key);
    listener.saved(answer, reply);
    return true;
  } catch (error) {
    if (!refusedWith(error, 422)) {
      stuck(reason(error));
      listener.delayed(error);
      return false;
    }
    localStorage.removeItem(answer.key);
    refusal = reason(error);
    listener.refused(answer);
    return true;
  }
}

/** @param {string} why */
function stuck(why) {
  delay = why;
  announce();
}

/** @param {number} n */
const answers = (n) => (n === 1 ? "1 answer" : `${n} answers`);

function announce() {
  const all = stored();
  const lines = refusal ? [`Not saved: ${refusal}.`] : [];
  for (const actor of new Set(all.map((answer) => answer.actor))) {
    const kept = answers(all.filter((answer) => answer.actor === actor).length);
    if (actor !== visitor.actor) lines.push(`Not saved yet: this browser keeps ${kept} by ${actor}, until it is used as ${actor} again.`);
    else if (delay) lines.push(`Not saved yet: ${delay}. This browser keeps your ${kept}, and tries again.`);
  }
  const note = document.querySelector("#unsent");
  if (!(note instanceof HTMLElement) || !note.firstElementChild) return;
  // An alert that is written again is read out again.
  if (note.firstElementChild.textContent !== lines.join(" ")) note.firstElementChild.textContent = lines.join(" ");
  note.hidden = lines.length === 0;
  note.role = note.hidden ? null : "alert";
  note.querySelector("button")?.toggleAttribute("hidden", all.length === 0);
}

function discard() {
  const all = stored();
  if (!confirm(`Throw away ${answers(all.length)}? They have not been saved.`)) return;
  for (const { key } of all) localStorage.removeItem(key);
  location.reload();
}

/** Sends what earlier pages left, and what other tabs fail to send. */
export function watchOutbox() {
  document.querySelector("#unsent button")?.addEventListener("click", discard);
  announce();
  void flush();
  setInterval(flush, 3000);
}
