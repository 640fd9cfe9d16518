// Who the link says the listener is, and the way back to Prolific or Mechanical Turk.

import { el } from "./page.js";

const query = new URLSearchParams(location.search);
// A platform's placeholder that was not filled in, such as {{%PROLIFIC_PID%}}, is no id.
const given = (name) => (/^\{.*\}$/.test(query.get(name)) ? "" : (query.get(name) ?? "").trim().slice(0, 100));
const TURK = ["https://www.mturk.com", "https://workersandbox.mturk.com"];

export const isPreview = given("assignmentId") === "ASSIGNMENT_ID_NOT_AVAILABLE";

export const identity = given("PROLIFIC_PID")
  ? { platform: "prolific", id: given("PROLIFIC_PID"), session: given("SESSION_ID") }
  : given("workerId")
    ? { platform: "mturk", id: given("workerId"), session: given("assignmentId") }
    : { platform: "", id: given("id"), session: "" };

export function wayBack(code, wording) {
  if (identity.platform === "prolific") {
    const href = `https://app.prolific.com/submissions/complete?cc=${encodeURIComponent(code)}`;
    return el("a.button.primary", { href }, wording.back_to_prolific);
  }
  const site = given("turkSubmitTo").replace(/\/$/, "");
  if (identity.platform !== "mturk" || !TURK.includes(site)) return null;
  return el("form", { method: "post", action: `${site}/mturk/externalSubmit` },
    el("input", { type: "hidden", name: "assignmentId", value: identity.session }),
    el("input", { type: "hidden", name: "code", value: code }),
    el("button.primary", {}, wording.submit_hit));
}
