// Choosing the age norms from which the reports take percentiles.

import { call, session } from "../api.js";
import { button, dialog, field, h, select } from "../dom.js";
import { upload } from "./upload.js";

export function chooseNorms(current) {
  const groups = new Set(session.study.recordings.map(({ known }) => known.group).filter(Boolean));
  const file = h("input", { type: "file", accept: ".json" });
  const group = select(
    [["", "No"], ...[...groups].map((name) => [name, `From the group “${name}”`]), ["everyone", "From everyone"]],
    {},
  );
  const remove = async () => (await call("norms", "DELETE"), box.close());
  const body = [
    h(
      "p",
      "With norms, each participant's report shows percentiles for their age. Loquela comes with none: they are made from a study of typical speakers.",
    ),
    current && h(".banner", h("span", `In use: ${current}`), button("Stop using them", remove, ".small")),
    field("A file of norms from another study", file),
    field("Or make them from this study", group, "They are saved in its folder as norms.json, which you can pass on."),
  ];
  const submit = () => {
    if (!file.files.length === !group.value) throw new Error("Choose either a file or a group.");
    return group.value ? call("norms", "POST", group.value) : upload(file.files[0], "norms.json", () => {});
  };
  const box = dialog("Age norms", body, { confirm: "Use these norms", submit });
  return box;
}
