// Earlier revisions, and the choice to make when the transcript file has changed under them.

import { call } from "../api.js";
import { button, counted, dialog, fill, h, table, toast } from "../dom.js";

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

function comparison({ changes, count }, left, right) {
  if (!count) return h("p.soft", "The words and speakers are the same.");
  const cell = (lines) => h("td", lines.length ? lines.map((text) => h("p", text)) : h("em.soft", "nothing"));
  return [
    table(
      [left, right],
      changes.map(([a, b]) => h("tr", cell(a), cell(b))),
      ".comparison",
    ),
    count > changes.length && h("p.soft", `The first ${changes.length} of ${count} differences.`),
  ];
}

export async function showHistory(store) {
  const revisions = await call(`${store.path}/history`);
  if (!revisions.length)
    return dialog(
      "History",
      h("p", "Nothing has been changed yet. Each change will be listed here, with its author and time."),
    );
  const preview = h(".preview", { tabIndex: 0, role: "region", "aria-label": "Differences" });
  let chosen;
  const choose = async (revision) => {
    chosen = revision;
    const differences = await call(`${store.path}/differences?revision=${revision.id}`);
    if (chosen === revision) fill(preview, comparison(differences, "Then", "Now"));
  };
  const items = revisions.map((revision, place) =>
    h(
      "label",
      h("input", { type: "radio", name: "revision", checked: !place, onchange: () => choose(revision) }),
      h("span", revision.summary, h("small", `${revision.author || "Loquela"}, ${when(revision.time)}`)),
    ),
  );
  choose(revisions[0]);
  const submit = async () => {
    const masked = store.masks.length + store.names.length;
    await store.send({ do: "restore", revision: chosen.id });
    const unmasked = store.masks.length + store.names.length < masked;
    toast(
      `Restored. Later revisions stay in the history.${unmasked ? " Names that were masked since are no longer masked." : ""}`,
      unmasked ? "error" : "",
    );
  };
  const list = h(".revisions", { role: "radiogroup", "aria-label": counted(items.length, "revision") }, items);
  return dialog("History", h(".history", list, preview), {
    confirm: "Restore this revision",
    cancel: "Close",
    submit,
    wide: true,
  });
}

async function chooseSource(store) {
  const option = (value, text) =>
    h("label.choice", h("input", { type: "radio", name: "keep", value, required: true }), text);
  const body = h(
    "div",
    h("p", "Both are kept, whichever you choose: the file is never changed, and your corrections stay in the history."),
    h(".preview", comparison(await call(`${store.path}/differences`), "The file", "Corrected here")),
    option("corrected", "Go on with the version corrected here"),
    option("file", "Go on with the file. Masks, pitch corrections and labels on unchanged utterances carry over."),
  );
  const submit = () => store.send({ do: "source", keep: body.querySelector(":checked").value });
  dialog("The transcript file has changed", body, { confirm: "Continue", submit, wide: true });
}

export function sourceBanner(store, signal) {
  const text =
    "The transcript file has changed since it was corrected here. Until you choose, the corrected one is used.";
  const banner = h(
    ".banner.warn",
    { hidden: !store.outdated },
    h("span", text),
    button("Compare and choose", () => chooseSource(store)),
  );
  store.on("change", () => (banner.hidden = !store.outdated), signal);
  return banner;
}
