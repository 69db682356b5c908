// Keys, and copying commands. This is no module, so that it also runs in a catalog opened from disk.

// A key that is held down acts once. It neither presses a button again and again, nor
// types into a field that it opened.
/** @type {EventTarget | null} */
let pressedOn = null;
addEventListener("keydown", (event) => {
  if (!event.repeat) pressedOn = event.target;
  if (!event.repeat || !(event.target instanceof Element)) return;
  const inField = event.target.matches("textarea, input");
  const presses = event.key === "Enter" && !(event.target.matches("textarea") && event.target === pressedOn);
  if (presses || (inField && event.key.length === 1 && event.target !== pressedOn)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}, true);

document.addEventListener("keydown", (event) => {
  const from = event.target;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !(from instanceof HTMLElement)) return;
  if (from.matches("textarea, select, input:not([type=radio], [type=checkbox])")) {
    if (event.key === "Escape") from.blur();
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const targets = [...document.querySelectorAll(`[data-key~="${CSS.escape(key)}"]`)].filter((e) => e.checkVisibility());
  const target = targets[0];
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  // A key that is held down must not answer for traces that nobody has read.
  if (event.repeat && !("repeats" in target.dataset)) return;
  if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) target.focus();
  // Arms side by side unfold together.
  else if (target.matches("summary")) targets.forEach((each) => each instanceof HTMLElement && each.click());
  else target.click();
});

document.addEventListener("click", async (event) => {
  const command = event.target instanceof Element && event.target.closest("[data-copy]");
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
  } catch {
    // The clipboard is closed to pages served over plain HTTP from another machine.
    getSelection()?.selectAllChildren(command);
    return;
  }
  command.toggleAttribute("data-copied", true);
  setTimeout(() => command.removeAttribute("data-copied"), 1200);
});
