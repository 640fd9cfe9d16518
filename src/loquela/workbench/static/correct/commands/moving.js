// Commands that move the cursor.

import { toast } from "../../dom.js";
import { grouped } from "../../keys.js";

/** A recogniser mostly mishears several words in a row, and they are replaced together. */
function doubtfulRuns({ words }) {
  const runs = [];
  words.forEach(([, styles], index) => {
    if (!styles.includes("doubtful")) return;
    if (runs.at(-1)?.stop === index) runs.at(-1).stop++;
    else runs.push({ start: index, stop: index + 1 });
  });
  return runs;
}

export function moving(desk) {
  const { store, cursor, player } = desk;
  const doubtful = (step) => {
    const runs = (line) => (step > 0 ? doubtfulRuns(line) : doubtfulRuns(line).reverse());
    const ahead = ({ start }) => !cursor.onWord || (start - cursor.words.start) * step > 0;
    const here = cursor.line && runs(cursor.line).find(ahead);
    const line = here ? cursor.line : cursor.find(step, (other) => runs(other).length, true);
    if (!line) return toast("No doubtful word is left.");
    cursor.selectWords(line.key, here ?? runs(line)[0]);
    return desk.playWords(0.7);
  };
  const step = (key) => (key.endsWith("↑") || key.endsWith("←") ? -1 : 1);
  const extend = (key) => {
    const line = cursor.find(step(key));
    if (line) cursor.moveTo(line.key, { extend: true });
  };
  const unchecked = () => desk.goTo(cursor.find(1, ({ drafted }) => drafted, true)) || toast("Everything is checked.");
  return grouped("Move", {
    line: { label: "Previous or next utterance", keys: ["↑", "↓"], run: (key) => desk.goTo(cursor.find(step(key))) },
    word: { label: "Previous or next word", keys: ["←", "→"], run: (key) => cursor.stepWord(step(key)) },
    lines: { label: "Select several utterances", keys: ["Shift+↑", "Shift+↓"], run: extend },
    words: {
      label: "Select several words",
      keys: ["Shift+←", "Shift+→"],
      run: (key) => cursor.stepWord(step(key), true),
    },
    ends: {
      label: "First or last utterance",
      keys: ["Home", "End"],
      run: (key) => desk.goTo(store.lines.filter(cursor.shown).at(key === "End" ? -1 : 0)),
    },
    doubtful: {
      label: "Next or previous doubtful word",
      short: "Next doubtful",
      keys: ["N", "Shift+N"],
      run: (key) => doubtful(key === "Shift+N" ? -1 : 1),
    },
    unchecked: { label: "Next unchecked utterance", keys: ["G"], run: unchecked },
    search: { label: "Search and replace", keys: ["Ctrl+F", "/"], run: () => desk.search.open() },
    clear: {
      label: "Clear the selection",
      keys: ["Esc"],
      run: () => (cursor.selectTime(null), cursor.moveTo(cursor.key), player?.stop()),
    },
  });
}
