// What is entered about the person in a recording.

import { call, session } from "../api.js";
import { dialog, field, h, select, suggest } from "../dom.js";

export const TITLES = {
  participant: "Participant",
  age: "Age",
  sex: "Sex",
  language: "Language",
  group: "Group",
  date: "Date",
  task: "Task",
};
export const AGE_HINT = "Write an age as 4;6 (years;months), 72 (years) or 30 months.";

/** A control for each detail. `known` is what the study's tables say, which holds where nothing is entered. */
export function detailControls(entered = {}, known = {}) {
  const { languages, recordings } = session.study;
  for (const [name, ...usual] of [
    ["participant"],
    ["group"],
    ["task", "conversation", "narrative", "picture description"],
  ]) {
    suggest(`known-${name}`, [...recordings.map((recording) => recording.known[name]), ...usual]);
  }
  const common = (name) => ({ value: entered[name] ?? "", "aria-label": TITLES[name] });
  const text = (name, more) =>
    h("input", { ...common(name), placeholder: known[name] ?? "", maxLength: 80, autocomplete: "off", ...more });
  const unstated = (name, otherwise) => ["", (!entered[name] && known[name]) || otherwise];
  const controls = {
    participant: text("participant", { list: "known-participant" }),
    age: text("age", { placeholder: known.age || "e.g. 4;6", size: 7 }),
    sex: select([unstated("sex", "Not given"), ["female", "Female"], ["male", "Male"]], common("sex")),
    language: select([unstated("language", "Find out"), ...Object.entries(languages)], common("language")),
    group: text("group", { list: "known-group" }),
    date: h("input", { ...common("date"), type: "date" }),
    task: text("task", { list: "known-task" }),
  };
  followParticipant(controls, recordings);
  return controls;
}

/** At a second visit, what stays the same is filled in from the last, unless it has been entered by hand. */
function followParticipant(controls, recordings) {
  const byDate = recordings.toSorted((a, b) => a.known.date.localeCompare(b.known.date));
  const filled = {};
  controls.participant.oninput = ({ target }) => {
    const own = byDate.filter(({ known }) => known.participant && known.participant === target.value.trim());
    for (const name of ["sex", "language", "group", "task"]) {
      if (controls[name].value !== (filled[name] ?? "")) continue;
      filled[name] = controls[name].value = own.findLast(({ entered }) => entered[name])?.entered[name] ?? "";
    }
  };
}

export const valuesOf = (controls) =>
  Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim()]));

export function editDetails(recording) {
  const controls = detailControls(recording.entered, recording.known);
  const hints = {
    participant: "A code, not a name. Use the same one at every visit.",
    task: "Change over time is shown between visits with the same task.",
    age: AGE_HINT,
  };
  const body = Object.entries(controls).map(([name, control]) => field(TITLES[name], control, hints[name]));
  const submit = () => call(`r/${recording.code}/details`, "PUT", valuesOf(controls));
  return dialog(`About ${recording.name}`, h(".pairs", body), { confirm: "Save", submit });
}
