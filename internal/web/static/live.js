// Keeps a live page up to date, and says so when it cannot.

const interval = 2000;
// A server that takes longer than this is said to be slow, and is still waited for.
const patience = 10000;

const note = document.createElement("p");
note.className = "note caution behind";
note.role = "status";

// The content as it was last received, and when it was last known to be right.
let shown = document.querySelector("main")?.innerHTML;
let checked = new Date();

/**
 * Says that the page is behind.
 * @param {string} why
 */
function warn(why) {
  const today = checked.toDateString() === new Date().toDateString();
  const since = today ? checked.toLocaleTimeString() : checked.toLocaleString();
  const text = `This page stopped updating at ${since}: ${why}.`;
  if (note.textContent !== text) note.textContent = text;
  if (!note.isConnected) document.body.append(note);
}

/**
 * Shows the page's present content, unless something in it is in use.
 * @param {Element} main
 * @returns {Promise<string>} Why the page is behind, or nothing if it is not.
 */
async function refresh(main) {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (!response.ok || !fresh) return `the server answers with error ${response.status}. Reload to see why`;
  if (fresh.innerHTML === shown) return "";
  if (main.querySelector(":focus-visible") || !getSelection()?.isCollapsed) {
    return "it has news, and waits while you have something selected. Click beside it to go on";
  }
  shown = fresh.innerHTML;
  main.replaceWith(fresh);
  return "";
}

async function stayLive() {
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  const started = performance.now();
  if (!document.hidden) {
    const slow = setTimeout(warn, patience, "the server is slow to answer");
    const why = await refresh(main).catch(() => "the server cannot be reached");
    clearTimeout(slow);
    if (why) {
      warn(why);
    } else {
      checked = new Date();
      note.remove();
    }
  }
  // A page that is slow to make is asked for less often, but within a minute.
  setTimeout(stayLive, Math.min(60000, Math.max(interval, 10 * (performance.now() - started))));
}

setTimeout(stayLive, interval);
