// Annotating, one utterance at a time. An annotator sees their own labels only.

import { call, preferences, session } from "../api.js";
import { askActivity } from "../correct/commands/utterances.js";
import { Cursor } from "../correct/cursor.js";
import { button, checkbox, empty, fill, h, icon, toast } from "../dom.js";
import { Commands, DIGITS } from "../keys.js";
import { playCommands, transport } from "../sound/transport.js";
import { toPlay } from "../store.js";
import { editScheme } from "./scheme.js";
import { drawScores } from "./scores.js";
import { drawSentence } from "./sentence.js";
import { drawTree } from "./tree.js";

const SCOPES = { utterance: "On the utterance", span: "On the selected span", word: "On the selected words" };

export function showAnnotate(desk) {
  const { store, tools, body } = desk;
  if (store.lines.length) return new Annotator(desk);
  fill(tools);
  return fill(body, empty("text", "Nothing to annotate yet", "This recording needs a transcript first."));
}

class Annotator {
  constructor({ store, player, signal, tools, body }) {
    Object.assign(this, { store, player, cursor: new Cursor(store, signal), everyone: !store.targets.length, page: 0 });
    const { cursor } = this;
    cursor.shown = ({ speaker }) => this.everyone || store.targets.includes(speaker);
    this.commands = new Commands(
      { ...(player && playCommands(player, () => toPlay(cursor.line))), ...this.ownCommands() },
      store,
      signal,
    );
    [this.progress, this.sentence, this.palette, this.tree, this.scores] = [
      h(".progress"),
      h(".sentence"),
      h(".palette"),
      h(".tree"),
      h("section.scores"),
    ];
    const square = (name, picture) => this.commands.button(name, icon(picture), ".quiet.square");
    const scheme = !session.study.blind && button([icon("tag"), "Labels and scales"], () => this.editScheme());
    fill(tools, square("undo", "undo"), square("redo", "redo"), scheme, square("sheet", "keys"));
    const onchange = ({ target }) => ((this.everyone = target.checked), this.start());
    const steps = h(
      ".steps",
      this.progress,
      store.targets.length > 0 && checkbox("All speakers", { onchange }),
      h("span.spacer"),
      this.commands.button("previous"),
      this.commands.button("next"),
      this.commands.button("done", undefined, ".primary"),
    );
    const grammar = h(
      "section.card",
      h("h2", "Grammar", h("small", "Choose a word to correct it. Corrections are shared by all annotators.")),
      this.tree,
    );
    const main = h(
      ".main.annotating",
      { tabIndex: -1 },
      steps,
      h("section.card", this.sentence, this.palette),
      grammar,
    );
    fill(
      body,
      player && transport(player, this.commands, (seconds) => player.play(seconds), this.commands.button("playOn")),
      h(".columns", main, h("aside", this.scores)),
    );
    cursor.addEventListener("move", () => this.draw());
    main.focus();
    this.start();
    drawScores(this.scores, store);
  }

  get labels() {
    return session.study.scheme.labels;
  }

  /** An utterance that was read before a label was defined has to be read again. */
  isDone({ reading }) {
    return Boolean(reading) && this.labels.every(({ number }) => number <= reading.offered);
  }

  start() {
    const { cursor, store } = this;
    const lines = store.lines.filter(cursor.shown);
    const resumed = cursor.place > 0 && cursor.shown(cursor.line) && cursor.line;
    cursor.moveTo((resumed || (lines.find((line) => !this.isDone(line)) ?? lines[0] ?? cursor.line)).key);
  }

  async editScheme() {
    if (await editScheme()) (this.draw(), drawScores(this.scores, this.store));
  }

  goTo(line) {
    if (!line) return toast("There is no further utterance.");
    this.cursor.moveTo(line.key);
    return line.span && preferences.autoplay ? this.player?.play(...toPlay(line)) : this.player?.stop();
  }

  ownCommands() {
    const { store, cursor } = this;
    const step = (key) => (key.endsWith("←") ? -1 : 1);
    const word = (key) => {
      const index = cursor.onWord ? cursor.word + step(key) : 0;
      if (cursor.line.words[index])
        cursor.moveTo(cursor.key, { word: index, extend: cursor.onWord && key.startsWith("Shift") });
    };
    const done = async () => {
      const [key, next] = [cursor.key, cursor.find(1)];
      if (next) this.goTo(next);
      await store.send({ do: "read", key });
      if (!next) toast("That was the last utterance.");
    };
    const undo = async (redo) => {
      const [key] = await store.undo({ redo });
      if (key) cursor.moveTo(key);
    };
    const turn = () => ((this.page = 9 * (this.page + 1) < this.labels.length ? this.page + 1 : 0), this.draw());
    const [move, label] = ["Move", "Label"];
    return {
      previous: { group: move, label: "Previous", keys: ["↑"], run: () => this.goTo(cursor.find(-1)) },
      next: { group: move, label: "Skip", keys: ["↓"], run: () => this.goTo(cursor.find(1)) },
      open: {
        group: move,
        label: "Next that is not done",
        keys: ["G"],
        run: () => this.goTo(cursor.find(1, (line) => !this.isDone(line), true)),
      },
      word: { group: move, label: "Previous or next word", keys: ["←", "→"], run: word },
      span: { group: move, label: "Select a span", keys: ["Shift+←", "Shift+→"], run: word },
      label: {
        group: label,
        label: "Give or take off a label",
        keys: DIGITS,
        shown: ["1", "…", "9"],
        run: (digit) => this.toggle(this.ordered[9 * this.page + Number(digit) - 1]),
      },
      turn: { group: label, label: "Give the digits to the next nine labels", keys: ["0"], run: turn },
      done: { group: label, label: "Done, next", keys: ["Enter"], run: done },
      withdraw: {
        group: label,
        label: "Withdraw my answers",
        keys: ["Backspace"],
        run: () => store.send({ do: "read", key: cursor.key, read: false }),
      },
      activity: { group: label, label: "Set the activity", keys: ["A"], run: () => askActivity(store, [cursor.line]) },
      undo: { group: label, label: "Undo", keys: ["Ctrl+Z"], run: () => undo(false) },
      redo: { group: label, label: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: () => undo(true) },
      sheet: { group: move, label: "Keyboard shortcuts", keys: ["?"], run: () => this.commands.showSheet() },
    };
  }

  get ordered() {
    return Object.keys(SCOPES).flatMap((scope) => this.labels.filter((label) => label.scope === scope));
  }

  has({ name, scope }) {
    const { line, onWord, words } = this.cursor;
    const tags = line.reading?.tags.filter(({ label }) => label === name) ?? [];
    if (scope === "utterance") return tags.length > 0;
    const fits = ({ start, stop }) => start === words.start && (scope === "word" || stop === words.stop);
    return onWord && tags.some(fits);
  }

  async toggle(label) {
    const { key, onWord, words } = this.cursor;
    if (!label) return;
    if (label.scope !== "utterance" && !onWord) throw new Error("Select the words first: click them, or use ← and →.");
    await this.store.send({ do: "label", key, tag: { label: label.name, ...words }, given: !this.has(label) });
  }

  draw() {
    const { store, cursor } = this;
    if (!cursor.line) return;
    const lines = store.lines.filter(cursor.shown);
    const done = lines.filter((line) => this.isDone(line)).length;
    const bar = h("progress", { value: done, max: lines.length, "aria-label": "Utterances done" });
    fill(
      this.progress,
      h("strong", `${lines.indexOf(cursor.line) + 1} of ${lines.length}`),
      bar,
      h("span.soft", `${done} done by ${session.author}`),
    );
    drawSentence(this);
    this.drawPalette();
    this.parse(cursor.line);
  }

  drawPalette() {
    const { ordered } = this;
    const choice = (label) => {
      const digit = ordered.indexOf(label) - 9 * this.page + 1;
      const properties = {
        title: label.description,
        "aria-pressed": this.has(label),
        onmousedown: (event) => event.preventDefault(),
        onclick: () => this.toggle(label),
      };
      return h(
        "button",
        properties,
        digit >= 1 && digit <= 9 && h("kbd", { "aria-hidden": "true" }, digit),
        label.title,
      );
    };
    const groups = [...Map.groupBy(ordered, ({ scope }) => scope)].map(([scope, labels]) =>
      h(".group", h("span.title", SCOPES[scope]), h("div", labels.map(choice))),
    );
    const start = !session.study.blind && button("Choose labels", () => this.editScheme(), ".primary");
    const focused = [...this.palette.querySelectorAll("button")].indexOf(document.activeElement);
    fill(
      this.palette,
      groups,
      ordered.length > 9 && h("p.soft", h("kbd", "0"), " gives the digits to the next nine labels."),
      !ordered.length &&
        h(".banner", h("span", "No labels are defined yet. Start from a preset, or make your own."), start),
    );
    this.palette.querySelectorAll("button")[focused]?.focus();
  }

  async parse(line) {
    if (this.parsed === line) return;
    if (this.parsed?.key !== line.key) fill(this.tree, h("p.soft", "Parsing…"));
    this.parsed = line;
    const morphs = await call(`${this.store.path}/parse/${line.key}`).catch((error) => error);
    if (this.parsed !== line) return;
    if (morphs.length) drawTree(this.tree, this.store, line, morphs);
    else fill(this.tree, h("p.soft", morphs.message ?? "There are no words to parse."));
  }
}
