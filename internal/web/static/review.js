// The review forms. PASS is saved at once; FAIL asks for the step and then the note.

const forms = [...document.forms].filter((form) => form.matches(".review"));
forms.forEach(prepare);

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
  const verdict = /** @type {RadioNodeList} */ (form.elements.namedItem("verdict"));

  const sayStep = () => {
    const step = steps.find((input) => input.checked);
    picked.textContent = step ? `At step ${step.value}. ↑ ↓ choose another; Enter goes on.` : "Choose the step with ↑ ↓ or a click, then press Enter.";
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
    if (verdict.value === "PASS") form.requestSubmit();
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
    form.requestSubmit();
  });
}

export {};
