// The questions of one step, locked until its sound has been played.

import { el } from "./page.js";
import { Player } from "./player.js";
import { widget } from "./questions.js";

/** `load` gets the sounds, if there are any, and `send` takes the reply. */
export function form({ top, questions, words = [], wording, load, send }) {
  const widgets = questions.map((question) => widget(question, words, wording));
  const rows = questions.flatMap((question, place) => [question.heading && el("h2", {}, question.heading), widgets[place].node]);
  const fields = el(questions.length > 8 ? "fieldset.compact" : "fieldset", { disabled: Boolean(load) }, rows);
  const next = el("button.primary", { disabled: Boolean(load) }, wording.next);
  const notice = el("p.notice", { role: "alert" });
  let since = performance.now();
  let sent = false;

  const player = load && new Player(load, wording, () => {
    if (player.plays > 1) return;
    fields.disabled = next.disabled = false;
    since = performance.now();
    widgets[0]?.focus({ preventScroll: true });
  });

  const finish = (answers) => {
    if (sent) return;
    sent = fields.disabled = next.disabled = true;
    Player.stop();
    send({ answers, plays: player?.plays ?? 0, response_ms: Math.round(performance.now() - since) });
  };

  const submit = (event) => {
    event.preventDefault();
    if (next.disabled) return;
    const missing = widgets.filter((one) => one.value() === undefined);
    for (const one of missing) one.node.classList.add("missing");
    notice.textContent = missing.length ? wording.unanswered : "";
    if (missing.length) missing[0].focus();
    else finish(Object.fromEntries(widgets.map((one) => [one.id, one.value()])));
  };

  document.onkeydown = (event) => {
    if (sent || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("textarea, dialog")) return;
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    if (event.code === "KeyR") player?.toggle();
    else if (event.key === "Enter" && !event.target.closest("button")) submit(event);
    else if (digit && !fields.disabled) {
      const current = widgets.find((one) => one.node.contains(event.target)) ?? widgets.find((one) => one.value() === undefined);
      if (current?.press(Number(digit))) (widgets[widgets.indexOf(current) + 1] ?? current).focus();
    }
  };

  const unheard = load && el("button.quiet", { type: "button", onclick: () => finish(null) }, wording.unheard);
  return el("form", { onsubmit: submit, onchange: () => (notice.textContent = "") },
    el("section.card.stimulus", {}, top, player?.node),
    widgets.length > 0 && el("section.card", {}, fields),
    notice,
    el("div.actions", {}, unheard, next),
    load && el("p.keys", {}, wording.keys));
}
