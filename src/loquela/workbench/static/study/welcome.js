// With no study named: make one, or open one.

import { call, session } from "../api.js";
import { button, field, fill, h } from "../dom.js";

export function showWelcome(page) {
  const { home, studies } = session.study;
  const error = h("p.error", { role: "alert" });
  const open = (choice) =>
    call("study", "POST", choice).then(
      () => location.reload(),
      ({ message }) => (error.textContent = message),
    );
  const form = (label, hint, action, key, kind) => {
    const input = h("input", { required: true, autocomplete: "off" });
    const onsubmit = (event) => (event.preventDefault(), open({ [key]: input.value }));
    return h("form", { onsubmit }, field(label, input, hint), h(`button${kind}`, action));
  };
  fill(
    page,
    h(
      ".content.welcome",
      h("h1", "From a recording to a checked report"),
      h(
        "p.soft",
        "Add recordings, correct Loquela's draft, and print the measures. Everything stays on this computer.",
      ),
      h(
        ".card",
        h("h2", "Start a study"),
        form(
          "Name",
          `A study is a folder of recordings. It will be made in ${home}.`,
          "Create the study",
          "name",
          ".primary",
        ),
      ),
      h(
        ".card",
        h("h2", "Open a study"),
        h(
          ".buttons.start",
          studies.map((name) => button(name, () => open({ name }))),
          button("The synthetic example", () => open({ example: true })),
        ),
        form("Another folder", "Its full path.", "Open the folder", "folder", ""),
      ),
      error,
    ),
  );
  page.querySelector("input").focus();
}
