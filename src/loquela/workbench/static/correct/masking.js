// Choosing the names to mask.

import { call } from "../api.js";
import { checkbox, counted, dialog, field, fill, h, toast } from "../dom.js";

export async function showMasking({ store, cursor, recording, sound }) {
  const selected = cursor.onWord ? cursor.line.words.slice(cursor.words.start, cursor.words.stop) : [];
  const words = selected.filter(([, styles]) => !styles.includes("masked")).map(([text]) => text.replace(/'s$/, ""));
  const [base, place] = [store.version, { key: cursor.key, ...cursor.words }];
  const typed = h("input", { value: words.join(" "), autocomplete: "off", spellcheck: false, autofocus: true });
  const only = words.length > 0 && checkbox("Only the selected words, here. For a name that is also an ordinary word.");
  const capitals = Object.assign(
    checkbox("Only where it begins with a capital: it also stands here as an ordinary word."),
    { hidden: true },
  );
  const suggestions = h(".suggestions", h("p.soft", "Looking for names…"));
  const heard = sound ? " and silenced in the sound" : "";
  const body = [
    h(
      "p",
      `A masked name is replaced by “Name” in the text${heard}: in every download, report and listening clip. Your original files are not changed.`,
    ),
    h("fieldset", h("legend", "These may be names"), suggestions),
    field("Other names", typed, "Separate them with spaces. Read the transcript too: no search finds every name."),
    only,
    capitals,
    store.names.length > 0 && h("p.soft", `Already masked: ${store.names.join(", ")}.`),
  ];
  const chosen = () => {
    const ticked = [...suggestions.querySelectorAll(":checked")].map(({ value }) => value);
    return [...ticked, ...(only.control?.checked ? [] : typed.value.normalize().split(/[\s,;]+/))].filter(Boolean);
  };
  const said = new Set(store.lines.flatMap((line) => line.words.map(([text]) => text)));
  const twoWays = (name) => name !== name.toLowerCase() && said.has(name) && said.has(name.toLowerCase());
  typed.oninput = suggestions.onchange = () => (capitals.hidden = !chosen().some(twoWays));
  typed.oninput();
  const submit = async () => {
    const [here, names] = [only.control?.checked, chosen()];
    const capitalised = names.filter((name) => capitals.control.checked && twoWays(name));
    const anyCase = names.filter((name) => !capitalised.includes(name));
    if (!here && !names.length) throw new Error("Tick or type at least one name.");
    const count = () =>
      store.lines.flatMap((line) => line.words).filter(([, styles]) => styles.includes("masked")).length;
    const before = count();
    if (here) await store.send({ do: "mask_words", ...place }, { base });
    if (anyCase.length) await store.send({ do: "mask", names: anyCase });
    if (capitalised.length) await store.send({ do: "mask", names: capitalised, capitalised: true });
    const inName = names.some((name) => recording.name.toLowerCase().includes(name.toLowerCase()));
    const warning = inName ? " The name is also in the file's name, which stands in the results: rename the file." : "";
    const seconds = store.masks.reduce((total, [start, end]) => total + Math.min(end, sound?.duration) - start, 0);
    const silenced = sound ? ` In all, ${seconds.toFixed(1)} s of the sound is silenced.` : "";
    toast(`Masked ${counted(count() - before, "word")}.${silenced}${warning}`, inName ? "error" : "");
  };
  dialog("Mask names", body, { confirm: "Mask", submit });
  const names = await call(`${store.path}/names`).catch((error) => error);
  const boxes = names.map?.(([name, count]) =>
    checkbox([name, h("small", count ? `${count}×` : "in the header")], { value: name }),
  );
  fill(suggestions, boxes?.length ? boxes : h("p.soft", names.message ?? "No word looks like a name."));
}
