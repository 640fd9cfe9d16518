// Everything that can be done to a transcript from the keyboard.

import { sheetSection } from "../../keys.js";
import { moving } from "./moving.js";
import { timeline } from "./timeline.js";
import { utterances } from "./utterances.js";
import { words } from "./words.js";

const CODES = [
  ["Maze", "(the dog) the dog", "<the dog> [/] the dog"],
  ["Filler", "um", "&-um"],
  ["Broken off", "ba*", "&+ba"],
  ["Unintelligible", "XX", "xxx"],
  ["Left out", "*is", "0is"],
  ["Target form", "goed[EW:went]", "goed [: went]"],
  ["Abandoned", "and then>", "and then +..."],
];

export function correctionCommands(desk) {
  const sheet = () => desk.commands.showSheet(sheetSection("Codes to type: SALT, then CHAT", CODES, "code"));
  return {
    ...(desk.player && timeline(desk)),
    ...moving(desk),
    ...utterances(desk),
    ...words(desk),
    sheet: { group: "Move", label: "Keyboard shortcuts", keys: ["?"], run: sheet },
  };
}
