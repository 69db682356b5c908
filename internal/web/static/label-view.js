// What the labelling page shows. label.js decides what that is.

/**
 * @typedef {object} Question
 * @property {string} token
 * @property {number} criterion Its place among the page's criteria.
 * @property {string} outcome Empty until it is answered.
 * @property {string} note
 */
/** @typedef {{html: string, reference: string, questions: Question[]}} Item */
/** @typedef {{total: number, left: number, needed: number, enough: number, mine: number}} Tally */

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const criteria = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-criterion]")]);
/** @type {Item | undefined} */
let shown;

/** @param {number} n */
const count = (n) => n.toLocaleString("en");

/**
 * Returns the words of an outcome's button.
 * @param {string} outcome
 */
export function wordsFor(outcome) {
  return document.querySelector(`[data-outcome="${outcome}"] span`)?.textContent ?? "";
}

/**
 * Shows an item, or none, with the question that the buttons answer.
 * @param {Item | undefined} item
 * @param {Question | undefined} current
 */
export function showItem(item, current) {
  const place = find("#item");
  if (item !== shown) {
    // Both are drawn by the server's templates, which escape all text.
    place.innerHTML = item?.html ?? "";
    find("#reference div").innerHTML = item?.reference ?? "";
    find("#reference").hidden = !item?.reference;
    scrollTo(0, 0);
    shown = item;
  }
  place.dataset.token = current?.token ?? "";
  criteria.forEach((row, criterion) => {
    const question = item?.questions.find((asked) => asked.criterion === criterion);
    row.ariaCurrent = criterion === (current?.criterion ?? 0) ? "step" : null;
    const state = row.querySelector("output");
    if (state) state.textContent = item && !question ? "not asked here" : wordsFor(question?.outcome ?? "");
  });
  // A button that kept the focus would answer again on Space or Enter.
  place.focus({ preventScroll: true });
}

/** @param {Tally[]} tallies One for each criterion. */
export function showTallies(tallies) {
  const furthest = tallies.reduce((a, b) => (b.needed > a.needed || (b.needed === a.needed && b.left > a.left) ? b : a));
  const { total, left, needed, enough } = furthest;
  const pairs = "pairs" in find(".labelling").dataset;
  const [units, figure] = pairs ? ["pairs", "the comparison"] : ["traces", "the judge's rate"];
  const which = tallies.length > 1 ? ` on “${criteria[tallies.indexOf(furthest)].dataset.criterion}”` : "";
  let words = `All the ${units} have been read.`;
  if (needed > 0) words = `At most ${needed} more to go: it takes ${enough} ${units} to correct ${figure}${which}.`;
  else if (left > 0) words = `Enough to correct ${figure}. Stop when you like: at most ${count(left)} are left, and each makes it surer.`;
  find("#needed").textContent = words;
  find("#mine").textContent = count(tallies.reduce((sum, tally) => sum + tally.mine, 0));
  Object.assign(find("#progress"), needed > 0 ? { max: enough, value: enough - needed } : { max: total, value: total - left });
  find("#end").dataset.left = String(left);
}

/**
 * Shows what is left beside the item on screen.
 * @param {boolean} ended There is no such item, and the server has no more.
 * @param {number} skipped
 */
export function showRest(ended, skipped) {
  find("#revisit").hidden = skipped === 0;
  find("#revisit b").textContent = count(skipped);
  find("#end").hidden = !ended;
  const withOthers = Number(find("#end").dataset.left) > 0;
  let [title, detail] = ["Nothing is left to label", withOthers ? "The rest are open on someone else's page, or on a sheet." : "Every trace has a label."];
  if (skipped > 0) [title, detail] = ["Only what you skipped is left", "Each counts as unknown, and makes the rate less sure, until it is answered."];
  find("#end h2").textContent = title;
  find("#end p").textContent = detail;
}

/**
 * Says where the note in the field will go, if it may have been meant for an earlier answer.
 * @param {Question | undefined} answered
 * @param {Question | undefined} current
 */
export function showLateNote(answered, current) {
  find("#late-note").hidden = !answered;
  if (!answered) return;
  find("#late-note > span").textContent = current ? "This note will go with your next answer, not your last." : "This note is not saved.";
  find("#late-note b").textContent = wordsFor(answered.outcome);
}

/** @param {string} message Empty says that all is well. */
export function showTrouble(message) {
  find("#trouble").textContent = message;
  find("#trouble").hidden = !message;
}

/** @param {string} message */
export function showStatus(message) {
  find("#status").textContent = message;
}
