// One widget for each type of question. Its `value()` is undefined until the listener has answered.

import { el } from "./page.js";

const DONT_KNOW = "dont_know";
const clamp = (value) => Math.min(1, Math.max(0, value));

function option(type, name, text, value, key) {
  const input = el("input", { type, name, value });
  return el("label.option", {}, input, el("span", {}, key && el("kbd", { "aria-hidden": true }, key), text));
}

function choices(question) {
  // Where the options show numbers of their own, a key means that number and not a place.
  const numbered = question.options.some((text) => /^[-−+]?\d/.test(text));
  const keys = question.options.map((text, place) => (numbered ? parseInt(text) : place + 1));
  const labels = question.options.map((text, place) => option("radio", question.id, text, place, !numbered && place < 9 && place + 1));
  const long = question.options.some((text) => text.length + (text.match(/[가-힣]/g)?.length ?? 0) > 26);
  const row = el(`div.options.of-${labels.length}${long ? ".long" : ""}`, {}, labels);
  const inputs = labels.map((label) => label.control);
  return {
    body: row,
    value: () => (inputs.some((input) => input.checked) ? inputs.findIndex((input) => input.checked) : undefined),
    press: (digit) => keys.includes(digit) && (inputs[keys.indexOf(digit)].click(), true),
  };
}

/** A line or a square that has no mark until it is touched, so that nothing anchors the answer. */
function surface(question, axes) {
  let point = null;
  const thumb = el("span.thumb", { hidden: true });
  const field = el(axes === 1 ? "div.line" : "div.square", { tabIndex: 0, role: "slider", "aria-label": question.prompt }, thumb);
  const off = () => field.closest("fieldset:disabled");
  const put = (x, y) => {
    point = [clamp(x), axes === 1 ? 0.5 : clamp(y)];
    thumb.hidden = false;
    Object.assign(thumb.style, { left: `${100 * point[0]}%`, top: `${100 * (1 - point[1])}%` });
    const [across, up] = point.map((share) => Math.round(100 * share));
    field.ariaValueNow = across;
    if (axes === 2) field.ariaValueText = `${question.options[1]} ${across}%, ${question.options[3]} ${up}%`;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const follow = (event) => {
    const box = field.getBoundingClientRect();
    put((event.clientX - box.left) / box.width, 1 - (event.clientY - box.top) / box.height);
  };
  field.onpointerdown = (event) => off() || (field.setPointerCapture(event.pointerId), follow(event));
  field.onpointermove = (event) => field.hasPointerCapture(event.pointerId) && follow(event);
  field.onkeydown = (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1], Home: [-99, 0], End: [99, 0] }[event.key];
    if (!step || off()) return;
    event.preventDefault();
    const [x, y] = point ?? [0.5, 0.5];
    const size = event.shiftKey ? 0.1 : 0.02;
    put(x + size * (axes === 1 ? step[0] + step[1] : step[0]), y + size * step[1]);
  };
  const ends = question.options.map((text, place) => el(`span.end-${place}`, {}, text));
  return {
    body: el(axes === 1 ? "div.vas" : "div.plane", {}, field, ends),
    focus: field,
    value: () => {
      if (!point) return undefined;
      return axes === 1 ? Math.round(1000 * point[0]) / 10 : point.map((share) => Math.round(200 * share - 100) / 100);
    },
    clear: () => ([point, thumb.hidden] = [null, true]),
  };
}

function marks(question, words) {
  const none = option("checkbox", "", question.options[0], "", 1);
  const boxes = words.map((word, place) => option("checkbox", "", word, place));
  const inputs = [none, ...boxes].map((label) => label.control);
  const onchange = ({ target }) => {
    for (const input of target === none.control ? inputs.slice(1) : [none.control]) input.checked = false;
  };
  return {
    body: el("div.options.marks", { onchange }, none, boxes),
    value: () => {
      const chosen = inputs.slice(1).flatMap((input, place) => (input.checked ? [place] : []));
      return chosen.length || none.control.checked ? chosen : undefined;
    },
    press: (digit) => digit === 1 && (none.control.click(), true),
    clear: () => inputs.forEach((input) => (input.checked = false)),
  };
}

function freeText(question, placeholder) {
  const area = el("textarea", { rows: 2, maxLength: 2000, placeholder, "aria-label": question.prompt });
  return { body: area, focus: area, value: () => area.value.toWellFormed?.() ?? area.value };
}

export function widget(question, words, wording) {
  const makers = {
    vas: () => surface(question, 1),
    plane: () => surface(question, 2),
    words: () => marks(question, words),
    text: () => freeText(question, wording.optional),
  };
  const inner = (makers[question.type] ?? (() => choices(question)))();
  const unsure = question.dont_know && question.type !== "text" && option("radio", question.id, question.dont_know, DONT_KNOW, !question.options.some((text) => /^0/.test(text)) && "0");
  const title = el("div.prompt", { id: `prompt-${question.id}` }, question.prompt, question.hint && el("small", {}, question.hint));
  const node = el("div.question", { tabIndex: -1, role: "group", "aria-labelledby": title.id }, title, inner.body);
  node.dataset.id = question.id;
  if (unsure) {
    unsure.classList.add("unsure");
    node.append(unsure);
  }
  node.onchange = ({ target }) => {
    node.classList.remove("missing");
    if (unsure && target === unsure.control) inner.clear?.();
    else if (unsure) unsure.control.checked = false;
  };
  return {
    id: question.id,
    node,
    focus: (options) => (inner.focus ?? node).focus(options),
    value: () => (unsure && unsure.control.checked ? DONT_KNOW : inner.value()),
    press: (digit) => inner.press?.(digit) || (digit === 0 && unsure && (unsure.control.click(), true)),
  };
}
