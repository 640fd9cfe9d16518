// The formats in which a recording, or the whole study, can be saved.

import { download, session } from "../api.js";
import { h, icon, menu, toast } from "../dom.js";

const TRANSCRIPTS = {
  cha: "CHAT",
  slt: "SALT",
  textgrid: "Praat TextGrid",
  eaf: "ELAN",
  txt: "Plain text",
  rttm: "RTTM speaker turns",
};
const ANNOTATIONS = { conllu: "Parses and labels (CoNLL-U)", labels: "Labels (CSV)", scores: "Clinical scores (CSV)" };

export function downloadMenu(path, withSound, label = "Download") {
  const save = async (format) => {
    toast("Preparing the file…");
    toast((await download(`${path}/${format}`)) || "Downloaded.");
  };
  const items = (formats) =>
    Object.entries(formats).map(([format, text]) => h("button", { onclick: () => save(format) }, text));
  return menu(
    [icon("download"), label],
    [
      h("h3", "Transcript"),
      items(Object.fromEntries(session.study.writable.map((name) => [name, TRANSCRIPTS[name] ?? name]))),
      h("h3", "Annotation"),
      items(ANNOTATIONS),
      withSound && [h("h3", "Sound"), items({ wav: "With names silenced (WAV)" })],
    ],
  );
}
