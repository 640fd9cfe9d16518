// Headline measures that follow the transcript. Each leads to the utterances behind it.

import { call } from "../api.js";
import { button, checkbox, counted, fill, h } from "../dom.js";

const SETTLE_MS = 500;
const number = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 20 ? 1 : 2 });

export class Measures {
  constructor(desk) {
    Object.assign(this, { desk, store: desk.store, checkedOnly: false, chosen: null, result: null });
    const onchange = ({ target }) => ((this.checkedOnly = target.checked), this.update());
    [this.title, this.list, this.note] = [h("small"), h(".values", h("p.soft", "Measuring…")), h("p")];
    this.choice = checkbox("Only the checked part", { onchange });
    this.element = h("section.measures", h("h2", "Measures", this.title), this.choice, this.list, this.note);
    this.filter = h(".banner", { hidden: true });
    desk.store.on("change", () => this.update(), desk.signal);
    this.update();
  }

  update() {
    this.choice.hidden = !this.checkedOnly && !this.store.lines.some(({ drafted }) => drafted);
    this.list.ariaBusy = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.measure(), SETTLE_MS);
  }

  async measure() {
    if (this.desk.signal.aborted) return;
    if (this.measuring) return this.update();
    const asked = [this.store.version, this.checkedOnly].join();
    this.measuring = true;
    const failed = (error) => ({ measures: [], withheld: error.message });
    this.result = await call(`${this.store.path}/measures?checked=${this.checkedOnly}`).catch(failed);
    this.measuring = false;
    this.list.ariaBusy = asked !== [this.store.version, this.checkedOnly].join();
    this.draw();
  }

  draw() {
    const { measures, withheld, speaker, convention, drafted } = this.result;
    const rows = measures.map((measure) => {
      const { name, label, unit, value, headline, missing } = measure;
      const properties = { title: missing || headline, disabled: value === null, "aria-pressed": name === this.chosen };
      const shown = value === null ? "–" : [number(value), unit === "%" && "%"];
      const row = h("button.measure", { ...properties, "data-name": name }, h("span", label), h("strong", shown));
      row.onclick = () => this.choose(name === this.chosen ? null : name);
      return row;
    });
    this.title.textContent = speaker ? `${speaker}, counted as in ${convention.toUpperCase()}` : "";
    fill(this.list, rows, withheld && h("p.soft", withheld));
    this.note.className = drafted ? "notice" : "soft";
    const draft = `${counted(drafted ?? 0, "utterance")} of these ${drafted === 1 ? "is" : "are"} still a draft, so the numbers may be off.`;
    this.note.textContent = !rows.length ? "" : drafted ? draft : "Choose a number to see its utterances.";
    if (this.chosen) this.narrow();
  }

  choose(name) {
    const { cursor, transcript } = this.desk;
    this.chosen = name;
    this.draw();
    this.narrow();
    cursor.moveTo(
      (cursor.shown(cursor.line) ? cursor.line : (this.store.lines.find(cursor.shown) ?? cursor.line))?.key,
    );
    transcript.element.focus({ preventScroll: true });
  }

  narrow() {
    const { cursor, transcript } = this.desk;
    const measure = this.result.measures.find(({ name }) => name === this.chosen);
    const values =
      measure &&
      new Map(measure.behind.map(([key, value]) => [key, typeof value === "number" ? number(value) : value]));
    transcript.values = values;
    cursor.shown = values ? ({ key }) => values.has(key) || key === transcript.held : () => true;
    this.filter.hidden = !measure;
    if (measure) {
      const text = [h("strong", measure.label), `: ${counted(values.size, "utterance")}. ${measure.definition}`];
      fill(
        this.filter,
        h("span", text),
        button("Show all", () => this.choose(null)),
      );
    }
    transcript.draw();
  }
}
