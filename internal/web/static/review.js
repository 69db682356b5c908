// The review forms. PASS is saved at once; FAIL asks for the step and then the note.
// Whatever else is typed goes to the note.

import { notAnswering, post, reason, showRefusal, whileOpen } from "./post.js";
import { dropDoubleClicks, isLooseCharacter, Typing } from "./slips.js";

const forms = [...document.forms].filter((form) => form.matches(".review"));
/** The form that a key is about to send, and its timer. @type {{form: HTMLFormElement, timer: number} | null} */
let pending = null;

/** The form that the keys answer for. */
const keyed = () => forms.find((form) => form.querySelector("[name=verdict][data-key=p]"));
/** @param {HTMLFormElement} form */
const verdictOf = (form) => /** @type {RadioNodeList} */ (form.elements.namedItem("verdict"));
/** @param {HTMLFormElement} form */
const needsNote = (form) => ["FAIL", "NOT_JUDGEABLE"].includes(verdictOf(form).value);

// Once a verdict needs a note, no letter is a shortcut.
addEventListener("keydown", (event) => {
  const form = keyed();
  if (!form || !needsNote(form) || form.ariaBusy || typing.followsCapital(event)) return;
  if (event.key === "Escape") startOver(form);
  if (!isLooseCharacter(event) || event.key === " ") return;
  event.stopImmediatePropagation();
  if (event.repeat) event.preventDefault();
  else form.querySelector("textarea")?.focus();
}, true);

const typing = new Typing("pz", () => {
  keyed()?.classList.add("writing");
  return keyed()?.querySelector("textarea") ?? null;
});

/**
 * Leaves a form with no verdict chosen. Its note stays.
 * @param {HTMLFormElement} form
 */
function startOver(form) {
  for (const input of form.elements) {
    if (input instanceof HTMLInputElement && input.type === "radio") input.checked = false;
  }
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/**
 * Sends a form after a pause, in which the key may turn out to begin a word. The next page
 * could not tell, and a double tap is over by then too.
 * @param {HTMLFormElement} form
 */
function submitSoon(form) {
  cancelPending();
  pending = { form, timer: window.setTimeout(sendPending, typing.pause) };
  typing.remember(() => {
    cancelPending();
    startOver(form);
  });
}

function cancelPending() {
  clearTimeout(pending?.timer);
  pending = null;
}

function sendPending() {
  const form = pending?.form;
  cancelPending();
  form?.requestSubmit();
}

// A link that is followed during the pause would lose the PASS, so that is sent first.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  const then = pending?.form.elements.namedItem("then");
  if (!link || link.hash || !(then instanceof HTMLInputElement)) return;
  event.preventDefault();
  // A queue moves on by itself, and its Next would then pass over a trace.
  if (!pending?.form.dataset.keep || link.rel !== "next") then.value = link.href;
  sendPending();
});

/**
 * Keeps a queue's trace from other reviewers while the page is open, and its note
 * for a reload or an undo.
 * @param {HTMLFormElement} form
 */
function keepOpen(form) {
  const { keep, trace } = form.dataset;
  const note = form.querySelector("textarea");
  if (!keep || !trace || !note) return;
  const draft = `assay-note ${document.body.dataset.actor} ${trace}`;
  note.value = sessionStorage.getItem(draft) ?? "";
  addEventListener("pagehide", () => sessionStorage.setItem(draft, note.value));
  const fields = new URLSearchParams({ id: trace, basis: String(new FormData(form).get("basis")) });
  const warning = "Before you answer";
  const warn = (/** @type {string} */ why) => showRefusal(form, `${warning}: ${why}.`);
  whileOpen(async () => {
    try {
      await post(keep, fields, { slow: () => warn(notAnswering), repeatable: true });
      const shown = form.querySelector(".refusal");
      if (shown?.textContent?.startsWith(warning)) shown.remove();
    } catch (error) {
      warn(reason(error));
    }
  });
}

forms.forEach(prepare);
forms.forEach(keepOpen);

const undo = document.forms.namedItem("undo");
if (undo) {
  dropDoubleClicks(undo);
  undo.querySelector("button")?.addEventListener("click", (event) => {
    event.preventDefault();
    // Straight after a PASS, it is that PASS that is meant.
    const passing = forms.find((form) => verdictOf(form).value === "PASS");
    if (!passing) submitSoon(undo);
    else if (!passing.ariaBusy) {
      cancelPending();
      startOver(passing);
    }
  });
}

// With several arms on the page, the keys answer for none until one is chosen.
if (document.querySelector(".arms")) {
  giveKeysTo(null);
  document.addEventListener("change", (event) => {
    const arm = event.target instanceof Element && event.target.matches("[type=radio]") && event.target.closest(".arm");
    if (arm) giveKeysTo(arm);
  });
}

/** @param {Element | null} arm */
function giveKeysTo(arm) {
  for (const input of document.querySelectorAll("input")) {
    const chosen = input.closest(".arm") === arm;
    if (input.name === "verdict") input.dataset.key = chosen ? input.value.charAt(0).toLowerCase() : "";
    if (input.name === "arm") input.checked = chosen;
  }
}

/** @param {HTMLFormElement} form */
function prepare(form) {
  const note = form.querySelector("textarea");
  const picked = form.querySelector(".picked");
  if (!note || !picked) return;
  const steps = [...document.querySelectorAll("input")].filter((input) => input.name === "step" && input.form === form);
  const verdict = verdictOf(form);
  dropDoubleClicks(form);

  const sayStep = () => {
    const step = steps.find((input) => input.checked);
    picked.textContent = step ? `At step ${step.value}. ↑ ↓ choose another; then type what is wrong.` : "Choose the step with ↑ ↓ or a click, then type what is wrong.";
    step?.closest(".step")?.scrollIntoView({ block: "nearest" });
  };

  const startFail = () => {
    const only = steps[Number(form.dataset.onlyStep) - 1];
    const suspect = steps.find((input) => input.closest(".flagged"));
    const visible = steps.find((input) => input.getBoundingClientRect().top > 0);
    const step = steps.find((input) => input.checked) ?? only ?? suspect ?? visible ?? steps.at(-1);
    if (step) step.checked = true;
    sayStep();
    (only || !step ? note : step).focus();
    if (only) picked.textContent = `At step ${step?.value}.`;
  };

  form.addEventListener("click", (event) => {
    if (!(event.target instanceof HTMLInputElement) || event.target.name !== "verdict") return;
    cancelPending();
    typing.remember(() => startOver(form));
    if (verdict.value === "PASS") submitSoon(form);
    else if (verdict.value === "FAIL") startFail();
    else note.focus();
  });

  // Arrow keys would check the next verdict, and so could save a PASS unasked.
  form.addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement && /^Arrow(Up|Down)$/.test(event.key)) event.preventDefault();
    if (event.target instanceof HTMLInputElement && /^Arrow(Left|Right)$/.test(event.key)) event.target.blur();
  });

  for (const step of steps) {
    step.addEventListener("change", () => {
      cancelPending();
      verdict.value = "FAIL";
      sayStep();
    });
    step.addEventListener("keydown", (event) => {
      // While a step is being chosen, no arrow leaves the page.
      if (event.key.startsWith("Arrow")) event.stopPropagation();
      if (event.key !== "Enter") return;
      event.preventDefault();
      note.focus();
    });
  }

  note.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (needsNote(form) && !event.repeat) form.requestSubmit();
  });
}
