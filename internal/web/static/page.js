// What every served page does: sending forms and staying up to date.

import "./live.js";
import { watchOutbox } from "./outbox.js";
import { notAnswering, post, reason, showRefusal } from "./post.js";

watchOutbox();

// The Back button may bring back a page as it was left, with a form half sent.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("form[aria-busy], .review, .labelling")) location.reload();
});

document.addEventListener("change", (event) => {
  const field = event.target;
  if ((field instanceof HTMLSelectElement || field instanceof HTMLInputElement) && "submits" in field.dataset) field.form?.requestSubmit();
});

// A form is sent in the background, so that a refusal leaves what was typed in place.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const fields = new URLSearchParams();
  new FormData(form, event.submitter).forEach((value, name) => fields.append(name, String(value)));
  form.ariaBusy = "true";
  try {
    const action = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
    const reply = await post(action, fields, { slow: () => showRefusal(form, `Still waiting: ${notAnswering}.`) });
    const to = new URL(reply.location, location.href);
    const samePage = to.pathname + to.search === location.pathname + location.search;
    location.assign(to);
    if (samePage && to.hash) location.reload();
  } catch (error) {
    showRefusal(form, `${form.dataset.failure ?? "Not saved"}: ${reason(error)}`);
    form.ariaBusy = null;
  }
});
