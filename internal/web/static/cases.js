// J and K move through the case table.

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  const typing = event.target instanceof Element && event.target.matches("input, select");
  if (!step || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const links = [...document.querySelectorAll("a.open")];
  const next = links[links.findIndex((link) => link === document.activeElement) + step];
  if (next instanceof HTMLElement) next.focus();
});

export {};
