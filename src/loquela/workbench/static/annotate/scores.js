// One rater's clinical scores of a recording.

import { call, session } from "../api.js";
import { button, fill, h, toast } from "../dom.js";

export async function drawScores(element, store) {
  const { scales } = session.study.scheme;
  const scores = scales.length ? await call(`${store.path}/scores`) : {};
  const save = async (scale, body) => {
    const saved = call(`${store.path}/scores/${encodeURIComponent(scale.name)}`, body ? "PUT" : "DELETE", body);
    await saved.then(
      () => toast("Score saved."),
      (error) => toast(`Not saved. ${error.message}`, "error"),
    );
    drawScores(element, store);
  };
  const level = (scale, score, text) => {
    const radio = h("input", {
      type: "radio",
      name: scale.name,
      checked: scores[scale.name] === score,
      onchange: () => save(scale, { score }),
    });
    return h("label.level", radio, h("span", score !== null && h("strong", `${score} `), text));
  };
  const fields = scales.map((scale) =>
    h(
      "fieldset",
      h("legend", scale.title),
      scale.levels.map((text, place) => level(scale, scale.lowest + place, text)),
      level(scale, null, "Cannot be rated"),
      scale.name in scores && button("Withdraw", () => save(scale), ".quiet.small"),
    ),
  );
  const focused = [...element.querySelectorAll("input")].indexOf(document.activeElement);
  fill(
    element,
    h("h2", "Your scores of this recording"),
    fields.length ? fields : h("p.soft", "No clinical scale is defined yet."),
  );
  element.querySelectorAll("input")[focused]?.focus();
}
