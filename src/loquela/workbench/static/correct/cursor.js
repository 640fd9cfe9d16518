// What is selected: one or more utterances, words in the current one, and a stretch of time.

import { clamp } from "../dom.js";

/** Event: `move`. */
export class Cursor extends EventTarget {
  constructor(store, signal) {
    super();
    Object.assign(this, { store, key: null, place: 0, word: 0, wordAnchor: 0, onWord: false, time: null });
    this.shown = () => true;
    this.moveTo((store.line(store.current) ?? store.lines.find(({ drafted }) => drafted) ?? store.lines[0])?.key);
    store.on("change", () => this.settle(), signal);
  }

  get line() {
    return this.store.line(this.key);
  }

  get lines() {
    const places = [this.anchor, this.key].map((key) => this.store.places.get(key) ?? this.place);
    return this.store.lines.slice(Math.min(...places), Math.max(...places) + 1).filter(this.shown);
  }

  get keys() {
    return this.lines.map(({ key }) => key);
  }

  get words() {
    return { start: Math.min(this.word, this.wordAnchor), stop: Math.max(this.word, this.wordAnchor) + 1 };
  }

  get wordSpan() {
    const spans = this.line?.words
      .slice(this.words.start, this.words.stop)
      .map(([, , span]) => span)
      .filter(Boolean);
    return spans?.length ? [spans[0][0], spans.at(-1)[1]] : null;
  }

  /** After an edit the line may be gone, or shorter. */
  settle() {
    const { lines, places } = this.store;
    if (!places.has(this.key)) return this.moveTo(lines[Math.min(this.place, lines.length - 1)]?.key);
    if (!places.has(this.anchor)) this.anchor = this.key;
    const last = Math.max(0, this.line.words.length - 1);
    [this.word, this.wordAnchor] = [Math.min(this.word, last), Math.min(this.wordAnchor, last)];
    this.place = places.get(this.key);
    this.dispatchEvent(new CustomEvent("move", { detail: { still: true } }));
  }

  moveTo(key, { word = undefined, extend = false, following = false } = {}) {
    const sameLine = extend && key === this.key;
    Object.assign(this, { key, word: word ?? 0, onWord: word !== undefined, place: this.store.places.get(key) ?? 0 });
    if (!extend || sameLine) this.anchor = sameLine ? this.anchor : key;
    if (!sameLine) this.wordAnchor = this.word;
    this.store.current = key;
    this.dispatchEvent(new CustomEvent("move", { detail: { following } }));
  }

  selectWords(key, { start, stop }) {
    this.moveTo(key, { word: start });
    this.moveTo(key, { word: stop - 1, extend: true });
  }

  selectTime(span) {
    this.time = span;
    this.dispatchEvent(new CustomEvent("move", { detail: { still: true } }));
  }

  /** The next line in a direction that is on show and passes the test; with `around`, from the other end if need be. */
  find(step, test = () => true, around = false) {
    const { lines } = this.store;
    const [later, earlier] = [lines.slice(this.place + 1), lines.slice(0, this.place)];
    const order = step > 0 ? [later, earlier] : [earlier.reverse(), later.reverse()];
    return (around ? [...order.flat(), this.line] : order[0]).find((line) => line && this.shown(line) && test(line));
  }

  stepWord(step, extend) {
    const count = this.line?.words.length ?? 0;
    const word = this.onWord || extend ? this.word + step : step > 0 ? 0 : count - 1;
    const next = !extend && (word < 0 || word >= count) && this.find(step);
    if (next) this.moveTo(next.key, { word: step > 0 ? 0 : Math.max(0, next.words.length - 1) });
    else if (count) this.moveTo(this.key, { word: clamp(word, 0, count - 1), extend });
  }
}
