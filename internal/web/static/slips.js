// Tells answers from slips: words typed where keys are shortcuts, and double clicks.

/** Keys that follow within this many milliseconds may be one word. */
const typingPause = 400;
/** No shortcut needs Shift, so a capital that answers waits this long for the rest of its word. */
const capitalPause = 1500;
/** Words that begin many notes, and whose first letter is a shortcut that opens the note. */
const openingWord = /^(no|not|nothing|never|needs?|fails?|failed|false|forgot|forgets)$/;
/** Few words begin with more of the keys that answer. */
const mostAnswersInWord = 3;

/**
 * Reports whether a key would type a character, and is not going to a field.
 * @param {KeyboardEvent} event
 */
export function isLooseCharacter(event) {
  const inField = event.target instanceof Element && event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  return [...event.key].length === 1 && !inField && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** Notices a word that is typed outside any field, and takes back what its letters did. */
export class Typing {
  /** @type {{key: string, at: number, shifted: boolean, answers: boolean, stray: boolean, revert?: () => void}[]} */
  #keys = [];
  /** The last key outside a field, with what has been typed since. @type {{word: string, revert?: () => void} | null} */
  #opening = null;

  /**
   * @param {string} answerKeys The letters that store or withdraw something.
   * @param {() => HTMLInputElement | HTMLTextAreaElement | null} openNote Returns the field that is to have the word.
   */
  constructor(answerKeys, openNote) {
    this.answerKeys = answerKeys;
    this.openNote = openNote;
    addEventListener("keydown", (event) => this.#press(event), true);
    addEventListener("pointerdown", () => ([this.#keys, this.#opening] = [[], null]), true);
  }

  /**
   * Says how to take back what the key that is being pressed does.
   * @param {() => void} revert
   */
  remember(revert) {
    const last = this.#keys.at(-1);
    if (last) last.revert = revert;
    if (this.#opening) this.#opening.revert = revert;
  }

  /** How many milliseconds may pass before the last key is known to begin no word. */
  get pause() {
    const last = this.#keys.at(-1);
    return last?.shifted && last.answers ? capitalPause : typingPause;
  }

  /**
   * Reports whether a key is a small letter straight after a capital, which no shortcut needs.
   * @param {KeyboardEvent} event
   */
  followsCapital(event) {
    const last = this.#keys.at(-1);
    const isSmallLetter = /^\p{Ll}$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey;
    return isSmallLetter && last !== undefined && last.shifted && event.timeStamp - last.at <= this.pause;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // These keys only shape the next letter, as for a capital or an accent.
    if (event.repeat || ["Shift", "AltGraph", "Dead"].includes(event.key)) return;
    this.#mendOpeningWord(event);
    // The capital may have been a shortcut that opened a field.
    const beginsSentence = this.followsCapital(event);
    const counts = beginsSentence || isLooseCharacter(event);
    const last = this.#keys.at(-1);
    if (!counts || (last && !beginsSentence && event.timeStamp - last.at > typingPause)) this.#keys = [];
    if (!counts || (event.key === " " && this.#keys.length === 0)) return;
    const letter = event.key.toLowerCase();
    // A space scrolls and, like an answer, is no sign of a word, unless it follows a letter that meant nothing.
    const scrolls = event.key === " " && !this.#keys.some((key) => key.stray);
    const stray = !scrolls && !document.querySelector(`[data-key~="${CSS.escape(letter)}"]`);
    const shifted = event.shiftKey && letter !== event.key;
    this.#keys.push({ key: event.key, at: event.timeStamp, shifted, answers: scrolls || this.answerKeys.includes(letter), stray });
    if (this.#keys.length > mostAnswersInWord && this.#keys.every((key) => key.answers)) this.#keys.shift();
    if (!beginsSentence && !this.#isWord()) return;
    const keys = this.#keys.splice(0);
    this.#opening = null;
    for (const key of [...keys].reverse()) key.revert?.();
    const note = this.openNote();
    if (!note) return;
    event.preventDefault();
    if (/\S$/.test(note.value)) note.value += " ";
    note.value += keys.map(({ key }) => key).join("");
    note.focus();
  }

  /**
   * Gives a note such as "not approved" its first letter, and takes back what that did.
   * @param {KeyboardEvent} event
   */
  #mendOpeningWord(event) {
    const opening = this.#opening;
    this.#opening = isLooseCharacter(event) ? { word: event.key } : null;
    if (!opening || this.#opening) return;
    if (/^[a-z]$/.test(event.key)) this.#opening = { ...opening, word: opening.word + event.key };
    if (!/^[ ,.:]$/.test(event.key) || !openingWord.test(opening.word)) return;
    opening.revert?.();
    const note = this.openNote();
    if (!note) return;
    const before = note.value.slice(0, 1 - opening.word.length);
    note.value = before.replace(/\S$/, "$& ") + opening.word;
    note.focus();
  }

  #isWord() {
    const others = this.#keys.filter((key) => !key.answers);
    // Many notes begin with "Un", which is two shortcuts.
    return (others.length > 1 && others.some((key) => key.stray)) || /un$/i.test(this.#keys.map(({ key }) => key).join(""));
  }
}

/** Nobody reads anything in this many milliseconds, and a double tap takes fewer. */
const doubleTap = 300;

/**
 * Drops the second click of a double click within an element, which would fall on what the
 * first one brought up. Clicks that keys make are left alone.
 * @param {Element} within
 * @param {() => void} [dropped]
 */
export function dropDoubleClicks(within, dropped) {
  /** @type {{at: number, on: Element | null}} */
  let last = { at: -Infinity, on: null };
  const check = (/** @type {Event} */ event) => {
    if (!(event instanceof MouseEvent) || event.detail === 0 || !(event.target instanceof Element)) return;
    // A label passes its click on to its input, with the same time.
    if (event.timeStamp === last.at) return;
    const on = event.target.closest("button, label");
    const again = event.detail > 1 || (on === last.on && event.timeStamp - last.at < doubleTap);
    last = { at: event.timeStamp, on };
    if (!on || !again) return;
    event.preventDefault();
    event.stopPropagation();
    dropped?.();
  };
  within.addEventListener("click", check, true);
}
