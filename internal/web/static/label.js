// Blind labelling. A key shows the next item at once, from those already loaded,
// and the answer counts as saved only when the server says so.

import { Outbox } from "./outbox.js";
import { post, reason, Refusal } from "./post.js";

/** @typedef {{token: string, html: string, note?: string, skipped?: boolean}} Item */
/** @typedef {{total: number, answered: number, counted: number, skipped: number, needed: number, mine: number}} Progress */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const { run, actor } = find(".labelling").dataset;
const note = /** @type {HTMLInputElement} */ (find("#note"));
const form = /** @type {HTMLFormElement} */ (find("#queue"));
const queue = new URLSearchParams();
new FormData(form).forEach((value, name) => queue.append(name, String(value)));

/** The first is on screen. @type {Item[]} */
const ahead = [];
/** Answered or skipped, latest last. @type {Item[]} */
const behind = [];
let loading = false;
let exhausted = false;

const outbox = new Outbox(`/label/${run}/answer`, `assay-label ${JSON.stringify([run, actor])} `, {
  saved(fields, reply) {
    showProgress(reply.progress);
    if (find("#trouble").dataset.passing) showTrouble("");
    find("#status").textContent = outbox.waiting.length > 0 ? "Saving…" : fields.get("outcome") ? `${fields.get("outcome")} saved` : "Withdrawn";
  },
  delayed(why) {
    showTrouble(`Not saved yet: ${why}. Trying again; this browser keeps your answers (${outbox.waiting.length}) until then.`, true);
    find("#status").textContent = "Not saved";
  },
  refused(fields, why) {
    showTrouble(`Not saved: ${why}.`);
    find("#status").textContent = "Not saved";
    const at = behind.findLastIndex((item) => item.token === fields.get("token"));
    if (at >= 0) ahead.splice(1, 0, ...behind.splice(at, 1));
    if (ahead.length === 1) showItem();
  },
});

/**
 * @param {string} message
 * @param {boolean} passing The next success clears it.
 */
function showTrouble(message, passing = false) {
  const trouble = find("#trouble");
  trouble.textContent = message;
  trouble.hidden = !message;
  trouble.dataset.passing = passing ? "yes" : "";
}

/** @param {Progress} p */
function showProgress(p) {
  find("#mine").textContent = p.mine.toLocaleString("en");
  Object.assign(find("#progress"), { value: p.counted, max: p.needed > 0 ? p.counted + p.needed : p.total });
  const skipped = p.skipped > 0 ? `; ${p.skipped} skipped, counted as unknown` : "";
  find("#needed").textContent = p.needed > 0 ? `${p.needed} more for a corrected rate${skipped}` : `${p.counted} of ${p.total.toLocaleString("en")} in the sample${skipped}`;
}

function showItem() {
  const [item] = ahead;
  const place = find("#item");
  place.innerHTML = item?.html ?? ""; // drawn by the server's templates, which escape all text
  place.dataset.token = item?.token ?? "";
  note.value = item?.note ?? "";
  find("#undo").toggleAttribute("disabled", behind.length === 0);
  find("#end").hidden = Boolean(item) || !exhausted;
  const skipped = behind.filter((passed) => passed.skipped).length;
  find("#end h2").textContent = skipped > 0 ? `Only the ${skipped} that you skipped are left` : "Nothing is left to label";
  find("#end p").textContent = skipped > 0 ? "Each counts as unknown, and widens the interval, until it is answered." : "Every trace has a label, or is on another labeller's screen.";
  find("#revisit").hidden = skipped === 0;
  scrollTo(0, 0);
}

async function load() {
  if (loading || exhausted || ahead.length > 4) return;
  loading = true;
  const fields = new URLSearchParams(queue);
  const unsaved = outbox.waiting.map((answer) => answer.fields.get("token") ?? "");
  const except = [...unsaved, ...[...ahead, ...behind.filter((item) => item.skipped)].map((item) => item.token)];
  for (const token of except) fields.append("except", token);
  try {
    /** @type {{items: Item[], progress: Progress}} */
    const reply = await post(`/label/${run}/next`, fields);
    const wasEmpty = ahead.length === 0;
    exhausted = reply.items.length === 0;
    ahead.push(...reply.items.filter((item) => !ahead.some((other) => other.token === item.token)));
    if (find("#mine").textContent === "–") showProgress(reply.progress);
    if (outbox.waiting.length === 0 && find("#trouble").dataset.passing) showTrouble("");
    if (wasEmpty) showItem();
  } catch (error) {
    const final = error instanceof Refusal && error.status === 422;
    if (final || outbox.waiting.length === 0) showTrouble(`No more items could be loaded: ${reason(error)}.`, !final);
    await new Promise((resolve) => setTimeout(resolve, final ? 10000 : 1000));
  }
  loading = false;
  void load();
}

/**
 * @param {Item} item
 * @param {string} outcome Empty withdraws the label.
 */
function save(item, outcome) {
  const fields = new URLSearchParams(queue);
  fields.set("token", item.token);
  fields.set("outcome", outcome);
  fields.set("note", item.note ?? "");
  outbox.add(fields);
  find("#status").textContent = "Saving…";
}

/** @param {string} outcome Empty skips the item. */
function answer(outcome) {
  const [item] = ahead;
  if (!item) return;
  Object.assign(item, { note: note.value, skipped: !outcome });
  save(item, outcome || "skip");
  behind.push(...ahead.splice(0, 1));
  showItem();
  void load();
}

for (const button of document.querySelectorAll("button")) {
  const { outcome } = button.dataset;
  if (outcome) button.addEventListener("click", () => answer(outcome));
}
find("#skip").addEventListener("click", () => answer(""));
find("#undo").addEventListener("click", () => {
  const item = behind.pop();
  if (!item) return;
  if (!item.skipped) save(item, "");
  if (ahead[0]) ahead[0].note = note.value;
  ahead.unshift(item);
  showItem();
});
find("#revisit").addEventListener("click", () => location.reload());
note.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) note.blur();
});

void load();
