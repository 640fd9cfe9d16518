// Search and replace.

import { button, counted, h, iconButton, toast } from "../dom.js";
import { composing } from "../keys.js";

export class Search {
  constructor(desk) {
    Object.assign(this, { desk, hits: [] });
    this.find = h("input", {
      type: "search",
      maxLength: 80,
      placeholder: "Find words",
      "aria-label": "Find words",
      oninput: () => this.look(),
    });
    this.text = h("input", { placeholder: "Replace with", "aria-label": "Replace with", maxLength: 80 });
    this.count = h("span.soft", { role: "status" });
    this.element = h(
      ".search",
      { role: "search", hidden: true },
      this.find,
      this.count,
      iconButton("left", "Previous match", () => this.step(-1)),
      iconButton("right", "Next match", () => this.step(1)),
      this.text,
      button("Replace", () => this.replace()),
      button("Replace all", () => this.replaceAll()),
      h("span.spacer"),
      iconButton("close", "Close the search", () => this.close()),
    );
    this.element.onkeydown = (event) => {
      if (composing(event)) return;
      if (event.key === "Escape") (event.preventDefault(), this.close());
      if (event.key === "Enter" && event.target === this.find) this.step(event.shiftKey ? -1 : 1);
      if (event.key === "Enter" && event.target === this.text) this.replace();
    };
    desk.store.on("change", () => this.element.hidden || this.look(), desk.signal);
  }

  open() {
    this.element.hidden = false;
    this.find.focus();
    this.find.select();
    this.look();
  }

  close() {
    this.element.hidden = true;
    this.look();
    this.desk.transcript.element.focus();
  }

  /** Where no whole word matches, words that hold the text are found: Korean words carry their endings. */
  look() {
    const { store, transcript } = this.desk;
    const wanted = this.element.hidden ? [] : this.find.value.normalize().toLowerCase().split(/\s+/).filter(Boolean);
    const matching = (same) =>
      store.lines.flatMap(({ key, words }, place) =>
        words.flatMap((_, start) =>
          wanted.every((word, step) => same(words[start + step]?.[0].toLowerCase() ?? "", word))
            ? [{ key, place, start, stop: start + wanted.length }]
            : [],
        ),
      );
    const whole = wanted.length ? matching((said, word) => said === word) : [];
    this.hits = whole.length || wanted.length !== 1 ? whole : matching((said, word) => said.includes(word));
    this.whole = whole.length > 0;
    this.count.textContent = !wanted.length
      ? ""
      : `${this.hits.length || "None"} found${this.hits.length && !this.whole ? " inside words" : ""}`;
    const indices = (hits) => hits.flatMap(({ start }) => wanted.map((_, step) => start + step));
    transcript.found = new Map(
      [...Map.groupBy(this.hits, ({ key }) => key)].map(([key, hits]) => [key, indices(hits)]),
    );
    transcript.drawNear();
  }

  order({ place, start }) {
    const { cursor } = this.desk;
    return place - cursor.place || (cursor.onWord ? start - cursor.words.start : 1);
  }

  step(step) {
    const hits = step > 0 ? this.hits : this.hits.toReversed();
    const hit = hits.find((candidate) => this.order(candidate) * step > 0) ?? hits[0];
    if (hit) this.desk.cursor.selectWords(hit.key, hit);
  }

  async replace() {
    const { store } = this.desk;
    const hit = this.hits.find((candidate) => this.order(candidate) === 0);
    if (hit) await store.send({ ...this.replacing(), only: [hit.key, hit.start] });
    this.step(1);
  }

  replacing() {
    return { do: "replace", find: this.find.value.normalize(), text: this.text.value.normalize(), inside: !this.whole };
  }

  async replaceAll() {
    const count = this.hits.length;
    if (await this.desk.store.send(this.replacing())) toast(`Replaced in ${counted(count, "place")}.`);
  }
}
