// Showing whether everything is saved, and what to do when it is not.

import { session } from "./api.js";
import { button, dialog, field, fill, h, icon } from "./dom.js";
import { plainText } from "./store.js";

export function savedState(store, signal) {
  const state = h("span.saved", { role: "status" });
  const draw = () => {
    const [kind, text] = store.pending.length
      ? store.trouble
        ? ["bad", "Not saved"]
        : ["soft", "Saving…"]
      : store.typing
        ? ["warn", "Not saved yet"]
        : ["good", "Saved"];
    state.className = `saved ${kind}`;
    fill(state, kind === "good" && icon("check"), text);
  };
  store.on("saving", draw, signal);
  draw();
  return state;
}

export function troubleBanner(store, signal) {
  const banner = h(".banner.bad", { role: "alert", hidden: true });
  let shown;
  const draw = () => {
    const count = store.pending.length;
    const waiting = count === 1 ? "1 change is" : `${count} changes are`;
    const text = `${store.trouble} ${count ? `${waiting} not saved: keep this tab open.` : "Your work so far is saved."}`;
    banner.hidden = !store.trouble;
    if (text !== shown)
      fill(
        banner,
        h("span", (shown = text)),
        button("Reconnect…", () => reconnect(store)),
      );
  };
  store.on("saving", draw, signal);
  return banner;
}

/** Each launch has a new token. With the new link, this tab carries on and sends what is waiting. */
function reconnect(store) {
  const link = h("input", { type: "url", required: true, placeholder: `${location.origin}/…` });
  const texts = store.pending.map(({ edit }) => edit.text).filter(Boolean);
  const body = [
    h("p", "Start Loquela again on the same study, and paste the address of the tab that opens."),
    field("The new address", link),
    texts.length > 0 && field("Typed, and not yet saved", h("textarea", { readOnly: true, value: texts.join("\n") })),
  ];
  const submit = async () => {
    const url = new URL(link.value);
    if (url.origin !== location.origin) throw new Error(`Start Loquela with --port ${location.port}.`);
    const base = `/${url.pathname.split("/")[1]}/`;
    const study = await fetch(`${base}api/study`)
      .then((response) => response.json())
      .catch(() => ({}));
    if (study.identity !== session.study.identity) throw new Error("This study is not open at that address.");
    session.base = base;
    history.replaceState(null, "", base + location.hash);
  };
  dialog("Reconnect", body, { confirm: "Reconnect", submit });
}

/** Both versions of an utterance that was changed in two places. Resolves with whether to use this tab's. */
export function chooseVersion(theirs, mine) {
  const body = [
    h("p", "While you were typing, this utterance was changed in another tab or program. Yours is not saved yet."),
    h(
      ".versions",
      h(
        "section",
        h("h3", "Saved"),
        h("p", theirs ? (theirs.text ?? plainText(theirs)) : h("em", "Deleted or merged")),
      ),
      h("section", h("h3", "Yours"), h("p", mine)),
    ),
  ];
  return dialog("Changed elsewhere", body, { confirm: "Use mine", cancel: "Keep the saved one", firm: true });
}
