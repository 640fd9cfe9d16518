// The list of utterances.

import { clock, fill, h } from "../dom.js";
import { ENDINGS } from "../store.js";

const ROWS_IN_BLOCK = 30;

export function wordElement([text, styles, , target], tag = "span") {
  const element = document.createElement(tag);
  element.className = `w ${styles}${text === "," ? " comma" : ""}`;
  element.append(text || "no speech");
  if (target) element.append(h("small", target));
  return element;
}

/**
 * Rows lie in blocks, which the browser lays out only when they are near the screen and which are filled only then.
 * That keeps a transcript of hours as quick as one of minutes.
 */
export class Transcript {
  constructor({ store, cursor, signal }) {
    Object.assign(this, { store, cursor, rows: new Map(), marked: [], values: null, found: new Map(), held: null });
    this.element = h(".transcript", { tabIndex: 0, role: "list", "aria-label": "Transcript", lang: store.language });
    this.announcer = h(".unseen", { "aria-live": "polite" });
    const near = (entries) => {
      for (const { target, isIntersecting } of entries) if ((target.near = isIntersecting)) this.drawBlock(target);
    };
    this.observer = new IntersectionObserver(near, { root: this.element, rootMargin: "1500px" });
    store.on("change", () => this.draw(), signal);
    store.on("saving", () => this.drawNear(), signal);
    cursor.addEventListener("move", ({ detail }) => this.mark(!detail.still));
    this.draw();
  }

  draw() {
    const lines = this.store.lines.filter(this.cursor.shown);
    const blocks = this.element.children;
    const count = Math.ceil(lines.length / ROWS_IN_BLOCK);
    while (blocks.length > count) (this.observer.unobserve(blocks[count]), blocks[count].remove());
    while (blocks.length < count) this.observer.observe(this.element.appendChild(h(".block")));
    [...blocks].forEach((block, number) => {
      block.lines = lines.slice(number * ROWS_IN_BLOCK, (number + 1) * ROWS_IN_BLOCK);
      block.style.setProperty("--rows", block.lines.length);
    });
    this.drawNear();
  }

  drawNear() {
    for (const block of this.element.children) if (block.near) this.drawBlock(block);
    this.mark(false);
  }

  /** Rows that stay are not moved, since that would take the focus from an editor and break off a composition. */
  drawBlock(block) {
    const rows = block.lines.map((line) => this.rowOf(line));
    for (const child of [...block.children]) if (!rows.includes(child) && !child.matches(".new")) child.remove();
    rows.forEach((row, place) => {
      if (row.parentNode === block && (!place || row.compareDocumentPosition(rows[place - 1]) & 2)) return;
      if (place) rows[place - 1].after(row);
      else block.prepend(row);
    });
  }

  rowOf(line) {
    const { store } = this;
    const row = this.rows.get(line.key) ?? h(".row", { role: "listitem", key: line.key });
    const waiting = store.waitingFor(line.key);
    const before = store.lines[store.places.get(line.key) - 1];
    const activity = line.activity !== (before?.activity ?? "") && (line.activity || "No activity");
    const found = this.found.get(line.key);
    const state = [line, waiting, activity, store.colour(line.speaker), this.values?.get(line.key), found];
    this.rows.set(line.key, row);
    if (line.key === this.held || row.state?.every((part, place) => part === state[place])) return row;
    row.state = state;
    row.classList.toggle("drafted", line.drafted);
    row.classList.toggle("waiting", Boolean(waiting));
    row.style.setProperty("--speaker", state[3]);
    const words = line.words.map((word, index) => Object.assign(wordElement(word), { index }));
    for (const index of found ?? []) words[index].classList.add("found");
    const said = [
      words.flatMap((word) => [" ", word]),
      h("span.ending", ENDINGS[line.ending] ?? ""),
      line.codes.map((code) => h("span.tag", code)),
      line.unaligned && h("span.tag.warn", { title: line.unaligned }, "does not fit the sound"),
    ];
    const check = line.drafted ? "Mark as checked" : "Mark as not checked";
    return fill(
      row,
      activity && h(".activity", activity),
      h("span.when", line.span && `${line.estimated && store.format !== "draft" ? "≈" : ""}${clock(line.span[0], 1)}`),
      h("button.who", { tabIndex: -1, title: "Give it to the next speaker" }, line.speaker),
      h(".said", waiting?.do === "retype" ? waiting.text : said),
      h("span.value", state[4]),
      h("button.tick", { tabIndex: -1, title: check, "aria-label": check }),
    );
  }

  /** The row of a line, drawn if it was not. */
  row(key) {
    const block = [...this.element.children].find(({ lines }) => lines.some((line) => line.key === key));
    if (block) this.drawBlock(block);
    return block && this.rows.get(key);
  }

  redrawRow(key) {
    if (this.rows.has(key)) this.rows.get(key).state = null;
    this.drawNear();
  }

  mark(scroll) {
    const { cursor } = this;
    for (const element of this.marked) element.classList.remove("current", "chosen");
    const row = this.row(cursor.key);
    const words = cursor.onWord
      ? [...(row?.querySelectorAll(".w") ?? [])].slice(cursor.words.start, cursor.words.stop)
      : [];
    const rows = cursor.anchor === cursor.key ? [row] : cursor.lines.map((line) => this.rowOf(line));
    this.marked = [...rows, ...words].filter(Boolean);
    for (const element of this.marked) element.classList.add(element === row ? "current" : "chosen");
    if (!scroll || !row) return;
    row.scrollIntoView({ block: "nearest" });
    this.announcer.textContent = (words.length ? words : [row]).map((element) => element.textContent).join(" ");
  }

  /** Underlines the word that is being heard. */
  showHeard(seconds) {
    const index = this.cursor.line?.words.findIndex(([, , span]) => span && span[0] <= seconds && seconds < span[1]);
    const word = this.rows.get(this.cursor.key)?.querySelectorAll(".w")[index];
    if (word === this.heard) return;
    this.heard?.classList.remove("heard");
    (this.heard = word)?.classList.add("heard");
  }
}
