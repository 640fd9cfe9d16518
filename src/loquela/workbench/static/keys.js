// Commands: each has a label and keys, from which its button, its shortcut and the shortcut sheet all come.

import { dialog, h, toast } from "./dom.js";

const SIGNS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc" };

/** With a Korean keyboard, or a French one's digits, the key's place stands in for its character. */
function nameOf(event) {
  const placed = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  const foreign = /^[^\x20-\x7e]$|^Process$/.test(event.key) || (/^\d$/.test(placed) && /^[&"'(]$/.test(event.key));
  const key = SIGNS[event.key] ?? (foreign && placed ? placed : event.key);
  const sign = key.length === 1 && !/[a-z↑↓←→]/i.test(key);
  const control = (event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey;
  const modifiers = [control && "Ctrl+", event.altKey && !sign && "Alt+", event.shiftKey && !sign && "Shift+"];
  return modifiers.filter(Boolean).join("") + (key.length === 1 ? key.toUpperCase() : key);
}

/** Whether the key belongs to an input method that is putting a character together. */
export const composing = (event) => event.isComposing || event.keyCode === 229;

export const DIGITS = [..."123456789"];

export const grouped = (group, commands) =>
  Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, { group, ...command }]));

const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

/** A key that was held back, given to the field that has opened since. */
function type(field, event) {
  if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) document.execCommand("insertText", false, event.key);
  else if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key === "Enter" && field.form) field.form.requestSubmit();
  else field.dispatchEvent(new KeyboardEvent("keydown", event));
}

/**
 * Commands are `{group, label, keys, run(key)}`.
 * Keys that are pressed while an edit is on its way are held back, since the edit may move the cursor or the words.
 */
export class Commands {
  constructor(commands, store, signal) {
    Object.assign(this, { commands, store, held: [], running: 0 });
    document.addEventListener("keydown", (event) => this.press(event), { signal });
    document.addEventListener("pointerdown", () => (this.tabbed = false), { signal });
    store.on("saving", () => setTimeout(() => this.release()), signal);
  }

  get busy() {
    return !this.store.trouble && (this.running > 0 || this.store.pending.length > 0);
  }

  commandFor(event) {
    return Object.values(this.commands).find(({ keys }) => keys?.includes(nameOf(event)));
  }

  press(event) {
    const { target, key } = event;
    if (isTyping(target) || event.defaultPrevented || document.querySelector("dialog[open], :popover-open")) return;
    // A control that was reached with Tab keeps its own keys; one that was clicked does not take the space bar.
    this.tabbed ||= key === "Tab";
    const own = ["Enter", " "].includes(key) || (target.type === "radio" && key.startsWith("Arrow"));
    if (this.tabbed && own && target.matches("button, a, summary, input")) return;
    const printable = key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (!this.commandFor(event) && !(printable && (this.busy || this.held.length))) return;
    event.preventDefault();
    if (!event.repeat || !this.held.length) this.held.push(event);
    this.release();
  }

  release() {
    while (this.held.length && !this.busy) {
      const [event, focused] = [this.held.shift(), document.activeElement];
      if (isTyping(focused)) type(focused, event);
      else if (!document.querySelector("dialog[open]")) this.run(this.commandFor(event), nameOf(event));
    }
  }

  async run(command, key) {
    try {
      const result = command?.run(key);
      if (!(result instanceof Promise)) return;
      this.running++;
      await result.finally(() => (this.running--, setTimeout(() => this.release())));
    } catch (error) {
      toast(error.message, "error");
    }
  }

  /** A click does not take the focus, so that the keys go on working. */
  button(name, content = undefined, kind = ".quiet") {
    const command = this.commands[name];
    const key = command.keys?.[0];
    const properties = {
      type: "button",
      title: key ? `${command.label} (${key})` : command.label,
      "aria-label": content instanceof SVGElement ? command.label : undefined,
      onmousedown: (event) => document.activeElement.matches("textarea") || event.preventDefault(),
      onclick: () => this.run(command),
    };
    const hint = key && h("kbd", { "aria-hidden": "true" }, key.replace("Shift+", "⇧"));
    return h(`button${kind}`, properties, content ?? [command.short ?? command.label, hint]);
  }

  showSheet(...more) {
    const listed = Object.values(this.commands).filter(({ keys }) => keys);
    const sections = [...Map.groupBy(listed, ({ group }) => group)].map(([group, commands]) =>
      sheetSection(
        group,
        commands.map(({ label, keys, shown }) => [label, ...(shown ?? keys)]),
      ),
    );
    dialog("Keyboard shortcuts", h(".sheet", sections, more), { wide: true });
  }
}

export const sheetSection = (title, rows, tag = "kbd") =>
  h(
    "section",
    h("h3", title),
    rows.map(([label, ...keys]) =>
      h(
        "p",
        h("span", label),
        keys.map((key) => h(tag, key)),
      ),
    ),
  );
