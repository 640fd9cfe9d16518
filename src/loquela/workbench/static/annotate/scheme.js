// Defining the study's labels and clinical scales.

import { call, session } from "../api.js";
import { button, dialog, fill, h, icon, iconButton, select, table } from "../dom.js";

const SCOPES = [
  ["utterance", "Utterances"],
  ["span", "Spans of words"],
  ["word", "Words"],
];
const RULES = [
  ["majority", "Majority"],
  ["mean", "Rounded mean"],
];

export async function editScheme() {
  const { scheme: before, presets } = await call("scheme");
  const { labels, scales } = structuredClone(before);
  const lists = h("div");
  const bound = (item, name, label, more) => ({
    value: item[name],
    "aria-label": label,
    oninput: ({ target }) => (item[name] = target.value),
    ...more,
  });
  const row = (list, item, cells) => {
    const remove = iconButton("close", `Remove ${item.title}`, () => (list.splice(list.indexOf(item), 1), draw()));
    const title = h("input", bound(item, "title", "Name", { required: true, maxLength: 60 }));
    return h(
      "tr",
      [title, ...cells, remove].map((cell) => h("td", cell)),
    );
  };
  const labelRow = (label) =>
    row(labels, label, [
      select(SCOPES, bound(label, "scope", "Goes on", { disabled: label.number > 0 })),
      h("input", bound(label, "description", "When to give it", { maxLength: 300 })),
    ]);
  const scaleRow = (scale) => {
    const levels = h("textarea", { value: scale.levels.join("\n"), rows: 3, required: true, "aria-label": "Levels" });
    levels.oninput = () => (scale.levels = levels.value.split("\n").filter((level) => level.trim()));
    const lowest = h("input", {
      type: "number",
      value: scale.lowest,
      required: true,
      "aria-label": "Lowest score",
      oninput: () => (scale.lowest = Number(lowest.value)),
    });
    return row(scales, scale, [select(RULES, bound(scale, "rule", "Final score")), lowest, levels]);
  };
  const adder = (text, list, item, place) =>
    button(
      [icon("plus"), text],
      () => {
        list.push(structuredClone(item));
        draw();
        lists.querySelectorAll("section")[place].querySelector("tbody tr:last-child input").focus();
      },
      ".small",
    );

  function draw() {
    fill(
      lists,
      h(
        "section",
        h("h3", "Labels"),
        labels.length > 0 && table(["Name", "Goes on", "When to give it", ""], labels.map(labelRow), ".labels"),
        adder("Label", labels, { name: "", title: "", scope: "utterance", description: "" }, 0),
      ),
      h(
        "section",
        h("h3", "Clinical scales"),
        scales.length > 0 &&
          table(["Name", "Final score", "From", "Levels, one on each line", ""], scales.map(scaleRow), ".scales"),
        adder("Scale", scales, { name: "", title: "", levels: [], lowest: 1, rule: "majority" }, 1),
      ),
    );
  }

  const usePreset = (preset) => () => {
    for (const [list, more] of [
      [labels, preset.labels],
      [scales, preset.scales],
    ]) {
      list.push(...structuredClone(more).filter((item) => !list.some(({ name }) => name === item.name)));
    }
    draw();
  };
  draw();
  const body = h(
    ".scheme",
    h(
      "p",
      "Each label becomes a measure, and each scale a column of the results. Removing one hides its answers; they stay in the history.",
    ),
    h(
      ".buttons.start",
      Object.entries(presets).map(([name, preset]) => button([icon("plus"), name], usePreset(preset), ".small")),
    ),
    lists,
  );
  const submit = async () => (session.study.scheme = await call("scheme", "PUT", { before, labels, scales }));
  return dialog("Labels and scales", body, { confirm: "Save", submit, wide: true });
}
