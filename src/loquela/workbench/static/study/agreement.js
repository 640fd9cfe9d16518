// How well annotators agree, and the link by which they work blind.

import { editScheme } from "../annotate/scheme.js";
import { call, session } from "../api.js";
import { button, empty, fill, h, icon, table } from "../dom.js";

const figure = (value, digits, unit = "") =>
  h("td.number", value === null ? h("span.soft", "–") : value.toFixed(digits) + unit);

function agreementTable(title, unit, rows) {
  const row = ({ title: name, scope, units, given, percent, alpha }) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td.number", `${units.toLocaleString("en")} ${scope}`),
      figure(given, 0),
      figure(percent, 1, "%"),
      figure(alpha, 2),
    );
  const headings = [title, "Judged by two or more", unit, "Pairs that agree", "Krippendorff's α"];
  return rows.length > 0 && h(".card.list", table(headings, rows.map(row), ".numbers"));
}

export async function showAgreement(page, signal) {
  const { annotators, labels, scales } = await call("agreement");
  if (signal.aborted) return;
  const blind = h(
    "a.button.primary",
    { href: `/${session.study.blind_token}/`, target: "_blank" },
    "Start a blind session",
  );
  const scheme = button(
    [icon("tag"), "Labels and scales"],
    async () => (await editScheme()) && showAgreement(page, signal),
  );
  const work = annotators.map(({ name, utterances, scores }) =>
    h("tr", h("th", { scope: "row" }, name), figure(utterances, 0), figure(scores, 0)),
  );
  const shared = [...labels, ...scales].some(({ units }) => units);
  const about =
    "In a blind session an annotator sees recordings under codes, with no file name, age or group. No annotator is shown another's labels or scores.";
  fill(
    page,
    h(
      ".content",
      h(".title", h("div", h("h1", "Agreement"), h("p.soft", about)), h(".buttons", scheme, blind)),
      shared
        ? [
            agreementTable("Label", "Given by anyone", labels),
            agreementTable("Scale", "Scores", scales),
            h(
              "p.soft",
              "α is 1 for perfect agreement and 0 for chance; 0.8 is usually asked for. It is missing where all answers are the same. A rare label can have many agreeing pairs and a low α.",
            ),
          ]
        : h(
            ".card",
            empty(
              "tag",
              "Nothing to compare yet",
              "Agreement appears once two people, each under their own name, have annotated the same utterances or scored the same recordings.",
            ),
          ),
      work.length > 0 && h(".card.list", table(["Annotator", "Utterances", "Scores"], work, ".numbers")),
    ),
  );
}
