// Building the page. Text only ever becomes text nodes, so nothing in a transcript or a file name can become markup.

/** `h("button.primary", {onclick}, "Save")`. Children may be nested lists; `null` and `false` are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  fill(element, children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.className += ` ${value}`;
    else if (name.includes("-") || name === "role" || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

const ICONS = {
  play: "M7 4.500v15l12-7.500z",
  pause: "M8 5v14M16 5v14",
  loop: "M17 2l4 4-4 4M3 11V9a3 3 0 013-3h15M7 22l-4-4 4-4M21 13v2a3 3 0 01-3 3H3",
  undo: "M9 14L4 9l5-5M4 9h10a6 6 0 010 12h-3",
  redo: "M15 14l5-5-5-5M20 9H10a6 6 0 000 12h3",
  check: "M5 12.500l4.500 4.500L19 7.500",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5",
  shield: "M12 3l8 3v6c0 4.500-3.300 7.800-8 9-4.700-1.200-8-4.500-8-9V6z",
  history: "M3 12a9 9 0 103-6.700L3 8M3 3v5h5M12 7.500V12l3 2",
  download: "M12 3v12M7 10l5 5 5-5M4 20h16",
  upload: "M12 16V4M7 9l5-5 5 5M4 20h16",
  keys: "M3 6h18v12H3zM7 10h.010M11 10h.010M15 10h.010M8 14h8",
  person: "M12 4a4 4 0 100 8 4 4 0 000-8zM4.500 20c1-3.500 4-5 7.500-5s6.500 1.500 7.500 5",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  sound: "M4 10v4M8 6v12M12 3v18M16 8v8M20 11v2",
  text: "M6 3h9l4 4v14H6zM9 12h7M9 16h7",
  print: "M7 8V3h10v5M7 17H4V8h16v9h-3M7 14h10v7H7z",
  chart: "M4 20V4M4 20h16M9 16v-5M14 16V7M19 16v-8",
  tag: "M3 3h8l10 10-8 8L3 11zM7.500 7.500h.010",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", "data-icon": name, viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

export const iconButton = (name, label, onclick) =>
  h("button.quiet.square", { type: "button", title: label, "aria-label": label, onclick }, icon(name));

export const button = (label, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, label);

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

export const checkbox = (label, properties) =>
  h("label.choice", h("input", { type: "checkbox", ...properties }), label);

/** `options` are pairs of value and text. */
export const select = (options, properties) =>
  h(
    "select",
    properties,
    options.map(([value, text]) => h("option", { value }, text)),
  );

/** Makes the list of suggestions that a field names in its `list`. */
export function suggest(id, values) {
  document.getElementById(id)?.remove();
  document.body.append(
    h(
      "datalist",
      { id },
      [...new Set(values)].map((value) => value && h("option", { value })),
    ),
  );
}

export const table = (headings, rows, kind = "") =>
  h(
    `table${kind}`,
    h(
      "thead",
      h(
        "tr",
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h("tbody", rows),
  );

export const empty = (name, title, text, ...actions) =>
  h(".empty", icon(name), h("h2", title), h("p", text), h(".buttons", actions));

export function toast(message, kind = "") {
  const note = h(".toast", { class: kind }, message);
  fill(document.getElementById("toasts"), note);
  setTimeout(() => note.remove(), kind === "error" ? 8000 : 3000);
}

/**
 * A modal form. It resolves with what `submit` returns, or with `undefined` when dismissed.
 * If `submit` throws, the message is shown and the form stays open.
 */
export function dialog(title, body, { confirm, cancel = confirm ? "Cancel" : "Close", submit, wide, firm } = {}) {
  const error = h("p.error", { role: "alert" });
  const ok = confirm && h("button.primary", confirm);
  const form = h(
    "form",
    h("h2", title),
    h(".body", body),
    error,
    h(".buttons", cancel && button(cancel, () => box.close()), ok),
  );
  const box = h("dialog", { class: wide && "wide", "aria-label": title }, form);
  let result;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!ok) return;
    ok.disabled = true;
    form.classList.add("busy");
    try {
      result = (await submit?.()) ?? true;
      box.close();
    } catch (failure) {
      error.textContent = failure.message;
    }
    ok.disabled = false;
    form.classList.remove("busy");
  };
  box.addEventListener("cancel", (event) => (firm || ok?.disabled) && event.preventDefault());
  document.body.append(box);
  box.showModal();
  const closed = new Promise((resolve) => (box.onclose = () => (box.remove(), resolve(result))));
  return Object.assign(closed, { close: () => box.close() });
}

export function ask(title, label, { value = "", confirm = "Save", hint, submit = (text) => text, ...rest } = {}) {
  const input = h("input", { value, autocomplete: "off", spellcheck: false, ...rest });
  const answer = dialog(title, field(label, input, hint), { confirm, submit: () => submit(input.value.trim()) });
  input.select();
  return answer;
}

/** A button that opens a list of links or buttons. */
export function menu(label, items) {
  const list = h(".menu", { popover: "auto", onclick: () => list.hidePopover() }, items);
  const opener = h("button", { type: "button", popoverTargetElement: list }, label);
  list.onbeforetoggle = () => {
    const box = opener.getBoundingClientRect();
    Object.assign(list.style, { top: `${box.bottom + 4}px`, right: `${innerWidth - box.right}px` });
  };
  return h("span", opener, list);
}

export function clock(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const rounded = Math.floor(Math.max(0, seconds) * scale + 1e-6) / scale;
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
