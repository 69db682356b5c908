// Blind labelling. A key shows the next question at once, from the items already
// loaded, and the answer counts as saved only when the server says so.

import { find, showItem, showLateNote, showRest, showStatus, showTallies, showTrouble, wordsFor } from "./label-view.js";
import { listener, send, unsent } from "./outbox.js";
import { notAnswering, post, reason, refusedWith, whileOpen } from "./post.js";
import { dropDoubleClicks, Typing } from "./slips.js";

/** @typedef {import("./label-view.js").Item} Item */
/** @typedef {import("./label-view.js").Question} Question */
/** @typedef {import("./label-view.js").Tally} Tally */

const run = find(".labelling").dataset.run ?? "";
const note = /** @type {HTMLInputElement} */ (find("#note"));
const buttons = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-outcome]")]);
const queue = new URLSearchParams();
new FormData(/** @type {HTMLFormElement} */ (find("#queue"))).forEach((value, name) => queue.append(name, String(value)));

/** The first is on screen. @type {Item[]} */
let ahead = [];
/** @type {Item[]} */
let skipped = [];
/** What Undo goes back through, latest last. A skip has no question. @type {{item: Item, question?: Question}[]} */
let done = [];
let loading = false;
let exhausted = false;
/** An answer was saved while items were loading, so the tallies that come with those may be behind. */
let savedMeanwhile = false;
/** The browser is now someone else's, so whoever is at the page may be too. */
let signedOut = false;
/** The answer just given, if a note that is begun now may be its reason. @type {Question | undefined} */
let justAnswered;

const typing = new Typing(`z${buttons.map((button) => button.dataset.key).join("")}`, () => note);

/** @param {Item} item */
const unanswered = (item) => item.questions.filter((question) => !question.outcome);
/** @param {Item[]} items */
const tokensOf = (items) => items.flatMap((item) => item.questions.map((question) => question.token));
/** @returns {Question | undefined} */
const current = () => ahead[0] && unanswered(ahead[0])[0];

function show() {
  showItem(ahead[0], current());
  note.value = current()?.note ?? "";
  offerToMoveNote();
  showRest(exhausted && ahead.length === 0, skipped.length);
  find("#undo").toggleAttribute("disabled", done.length === 0);
  void load();
}

/** @param {string} token */
const draftOf = (token) => `assay-label-note ${document.body.dataset.actor} ${token}`;

/** Keeps what was typed with its question, before another is shown or the page is left. */
function keepNote() {
  const question = current();
  if (!question) return;
  question.note = note.value;
  if (note.value) sessionStorage.setItem(draftOf(question.token), note.value);
  else sessionStorage.removeItem(draftOf(question.token));
}

/** Returns the earlier answer that the note in the field may have been meant for. */
const likelyOwnerOfNote = () => (justAnswered?.outcome && note.value.trim() && !signedOut ? justAnswered : undefined);

function offerToMoveNote() {
  showLateNote(likelyOwnerOfNote(), current());
}

/** Saves the note in the field with the answer just given. */
function moveNote() {
  const owner = likelyOwnerOfNote();
  if (!owner) return;
  owner.note = `${owner.note} ${note.value}`.trim();
  save(owner, owner.outcome);
  note.value = "";
  keepNote();
  show();
}

/** @param {Item} item It is shown next. */
function bringBack(item) {
  skipped = skipped.filter((other) => other !== item);
  ahead = [item, ...ahead.filter((other) => other !== item)];
}

/**
 * @param {Question} question
 * @param {string} outcome Empty withdraws the label.
 */
function save(question, outcome) {
  send(run, new URLSearchParams([...queue, ["token", question.token], ["outcome", outcome], ["note", question.note]]));
  showStatus("Saving…");
}

/** @param {string} outcome */
function answer(outcome) {
  const [item, question] = [ahead[0], current()];
  if (!question || signedOut) return;
  keepNote();
  save(question, outcome);
  sessionStorage.removeItem(draftOf(question.token));
  question.outcome = outcome;
  done.push({ item, question });
  if (unanswered(item).length === 0) ahead.shift();
  const earlier = justAnswered;
  // After the last question, a note can belong to no other.
  const invitesReason = outcome !== "PASS" || !current() || "pairwise" in find(".labelling").dataset;
  justAnswered = invitesReason && !current()?.note ? question : undefined;
  typing.remember(() => {
    undo();
    justAnswered = earlier;
  });
  show();
}

function skip() {
  const [item] = ahead;
  if (!item || signedOut) return;
  keepNote();
  for (const question of unanswered(item)) save(question, "skip");
  done.push({ item });
  justAnswered = undefined;
  skipped.push(...ahead.splice(0, 1));
  show();
}

function undo() {
  const last = signedOut ? undefined : done.pop();
  if (!last) return;
  keepNote();
  justAnswered = undefined;
  const { item, question } = last;
  if (question) {
    const { outcome } = question;
    save(question, "");
    question.outcome = "";
    typing.remember(() => answer(outcome));
  }
  bringBack(item);
  show();
}

function revisit() {
  keepNote();
  justAnswered = undefined;
  ahead = [...skipped.splice(0), ...ahead];
  done = done.filter((step) => step.question);
  show();
}

/** @param {unknown} error Null says that the server has answered. */
function noteWhoIsHere(error) {
  signedOut = refusedWith(error, 409) || refusedWith(error, 401);
  find(".dock").toggleAttribute("data-stopped", signedOut);
  showTrouble(signedOut ? `Labelling is paused: ${reason(error)}.` : "");
}

async function load() {
  if (loading || exhausted || ahead.length > 4) return;
  loading = true;
  savedMeanwhile = false;
  const except = new Set([...unsent().map(({ fields }) => fields.get("token") ?? ""), ...tokensOf([...ahead, ...skipped])]);
  const fields = new URLSearchParams([...queue, ...[...except].map((token) => ["except", token])]);
  const trouble = (/** @type {string} */ why) => showTrouble(`No more items could be loaded: ${why}.`);
  try {
    accept(await post(`/label/${run}/next`, fields, { slow: () => trouble(notAnswering), repeatable: true }));
  } catch (error) {
    noteWhoIsHere(error);
    if (!signedOut && (ahead.length === 0 || unsent().length === 0)) trouble(reason(error));
    await new Promise((resolve) => setTimeout(resolve, refusedWith(error, 422) ? 10000 : 1000));
  }
  loading = false;
  void load();
}

/** @param {{items: {tokens: string[], html: string, reference: string}[], tallies: Tally[], reworded: boolean}} reply */
function accept(reply) {
  const wasEmpty = ahead.length === 0;
  // Undo may have brought back an item since the request was sent.
  const known = new Set(tokensOf([...ahead, ...skipped, ...done.map((step) => step.item)]));
  let isNew = false;
  for (const { tokens, html, reference } of reply.items) {
    const questions = tokens
      .map((token, criterion) => ({ token, criterion, outcome: "", note: sessionStorage.getItem(draftOf(token)) ?? "" }))
      .filter(({ token }) => token && !known.has(token));
    if (questions.length > 0) ahead.push({ html, reference, questions });
    isNew ||= questions.length > 0;
  }
  exhausted = !isNew;
  find("#reworded").hidden = !reply.reworded;
  noteWhoIsHere(null);
  if (!savedMeanwhile || find("#mine").textContent === "–") showTallies(reply.tallies);
  if (wasEmpty) showWithoutInterrupting();
}

/** Shows what has arrived, and leaves a note that is being typed as it is. */
function showWithoutInterrupting() {
  const [typed, wasTyping] = [note.value, document.activeElement === note];
  show();
  note.value ||= typed;
  if (wasTyping) note.focus();
  offerToMoveNote();
}

/** Keeps the page's items from others, and drops those that went to them while it was asleep. */
async function keep() {
  const fields = new URLSearchParams(tokensOf([...ahead, ...skipped]).map((token) => ["token", token]));
  try {
    /** @type {{lost: string[]}} */
    const { lost } = await post(`/label/${run}/keep`, fields, { slow: () => showTrouble(`Note that ${notAnswering}.`), repeatable: true });
    noteWhoIsHere(null);
    // The item on screen stays, or an answer meant for it would fall on the next.
    const isKept = (/** @type {Item} */ item) => item === ahead[0] || queue.has("overlap") || !unanswered(item).some(({ token }) => lost.includes(token));
    [ahead, skipped] = [ahead.filter(isKept), skipped.filter(isKept)];
    showRest(exhausted && ahead.length === 0, skipped.length);
    exhausted = false;
    void load();
  } catch (error) {
    noteWhoIsHere(error);
  }
}

listener.saved = (sent, reply) => {
  if (signedOut) noteWhoIsHere(null);
  const isOfThisPage = sent.run === run && [...queue].every(([name]) => String(sent.fields.getAll(name)) === String(queue.getAll(name)));
  if (isOfThisPage) showTallies(reply.tallies);
  savedMeanwhile ||= isOfThisPage;
  showRest(exhausted && ahead.length === 0, skipped.length);
  const outcome = sent.fields.get("outcome") ?? "";
  if (unsent().length > 0) showStatus("Saving…");
  else if (outcome === "skip") showStatus("Skipped");
  else if (!outcome) showStatus("Withdrawn");
  else showStatus(`${wordsFor(outcome)}: saved${sent.fields.get("note") ? " with note" : ""}`);
};
listener.delayed = (error) => {
  noteWhoIsHere(error);
  showStatus("Not saved");
};
listener.refused = ({ fields }) => {
  showStatus("Not saved");
  const step = done.findLast(({ question }) => question?.token === fields.get("token"));
  if (!step?.question) return;
  done = done.filter((other) => other !== step);
  keepNote();
  step.question.outcome = "";
  if (!ahead.includes(step.item)) ahead.splice(1, 0, step.item);
  if (ahead[0] === step.item) show();
};

for (const button of buttons) button.addEventListener("click", () => answer(button.dataset.outcome ?? ""));
find("#skip").addEventListener("click", skip);
find("#undo").addEventListener("click", undo);
find("#revisit").addEventListener("click", revisit);
dropDoubleClicks(find(".dock"), () => showStatus("Second click ignored"));
// A click that is dropped must not leave the focus on its button either.
find(".dock").addEventListener("mousedown", (event) => {
  if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
});
note.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) note.blur();
  // Outside the field this key scrolls.
  if (event.key === "ArrowUp" && !event.isComposing) moveNote();
});
note.addEventListener("input", () => {
  offerToMoveNote();
  // "Saved" is about the last answer, and must not be read as about this note.
  if (find("#status").textContent?.includes(": saved")) showStatus("");
});
// A word that was begun outside the field arrives with the focus, and no input event.
note.addEventListener("focus", offerToMoveNote);
find("#late-note button").addEventListener("click", moveNote);
addEventListener("pagehide", keepNote);
// The dock is always in view.
find("#trouble").before(find("#unsent"));

whileOpen(keep);
void load();
