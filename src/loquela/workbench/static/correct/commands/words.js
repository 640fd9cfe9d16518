// Commands on the selected words.

import { ask } from "../../dom.js";
import { grouped } from "../../keys.js";
import { showMasking } from "../masking.js";

export function words(desk) {
  const { store, cursor } = desk;
  const chosen = () => {
    if (!cursor.onWord) throw new Error("Select a word first: click it, or use ← and →.");
    return { do: "words", key: cursor.key, ...cursor.words };
  };
  const mark = (how) => async () => store.send({ ...chosen(), how });
  const typed = (how, title, label, value) => () => {
    const [edit, base] = [chosen(), store.version];
    const selected = cursor.line.words.slice(edit.start, edit.stop);
    const submit = (text) => store.send({ ...edit, how, text }, { base });
    ask(title(selected.map(([text]) => text).join(" ")), label, {
      value: value(selected),
      submit,
      lang: store.language,
    });
  };
  const asTyped = (selected) => selected.map(([text]) => text).join(" ");
  return grouped("Words", {
    retype: {
      label: "Replace",
      keys: ["R"],
      run: typed("replace", (text) => `Replace “${text}”`, "What was said", asTyped),
    },
    maze: { label: "Maze: repeated or taken back", short: "Maze", keys: ["M"], run: mark("maze") },
    filler: { label: "Filler", keys: ["F"], run: mark("filler") },
    fragment: { label: "Broken-off word", short: "Broken off", keys: ["B"], run: mark("fragment") },
    unintelligible: { label: "Unintelligible", keys: ["X"], run: mark("unintelligible") },
    omitted: {
      label: "A word was left out before it",
      short: "Omission",
      keys: ["O"],
      run: typed(
        "omitted",
        (text) => `Left out before “${text}”`,
        "The missing word",
        () => "",
      ),
    },
    target: {
      label: "Target form",
      short: "Target",
      keys: ["T"],
      run: typed(
        "target",
        (text) => `Target form of “${text}”`,
        "The word that was meant",
        ([word]) => word[3],
      ),
    },
    erase: { label: "Delete the word", keys: ["Backspace"], run: mark("replace") },
    mask: { label: "Mask names", short: "Mask", keys: ["P"], run: () => void showMasking(desk) },
  });
}
