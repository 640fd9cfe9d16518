// Typing an utterance, in its place in the list.

import { fill, h, toast } from "../dom.js";
import { composing } from "../keys.js";
import { chooseVersion } from "../saving.js";
import { toPlay } from "../store.js";

const PATIENCE_MS = 80;

/** Where the selected words stand in the editable text, which has codes between them. */
function placeOfWords(line, { start, stop }) {
  let [from, to] = [0, 0];
  line.words.slice(0, stop).forEach(([text], index) => {
    const found = line.text.indexOf(text, to);
    if (index === start) from = found < 0 ? to : found;
    if (found >= 0) to = found + text.length;
  });
  return [from, to];
}

/**
 * When the word at the caret is said. People correct from left to right, so it is counted from the end if it can
 * be.
 */
function timeAtCaret(line, { value, selectionStart }) {
  const rest = value.slice(selectionStart);
  if (!line || !/[\p{L}\d]/u.test(rest)) return undefined;
  const place = line.text.endsWith(rest) ? line.text.length - rest.length : selectionStart;
  const heard = ([, , span], index) => span && placeOfWords(line, { start: index, stop: index + 1 })[1] >= place;
  return line.words.find(heard)?.[2][0];
}

export class Editor {
  constructor(desk) {
    this.desk = desk;
    this.close = null;
    desk.signal.addEventListener("abort", () => this.close?.("save"));
    desk.store.on("change", () => this.close && this.recover(), desk.signal);
  }

  /** An edit from elsewhere may have moved the row that is being typed in, or taken it away. */
  recover() {
    if (!this.input.isConnected) this.desk.transcript.row(this.desk.transcript.held);
    if (!this.input.isConnected) this.close("save");
    else if (document.activeElement === document.body) this.input.focus();
  }

  /** `draft` is the state of an attempt that was refused. */
  edit(key, draft = undefined) {
    const { store, cursor, transcript } = this.desk;
    const line = store.line(key);
    if (!line) return undefined;
    if (line.text === undefined) return store.loadTexts().then(() => this.edit(key, draft));
    this.close?.("save");
    const waiting = store.waitingFor(key);
    if (waiting && store.trouble) throw new Error("An earlier change to this utterance is still waiting to be saved.");
    const [row, base, original] = [transcript.row(key), draft?.base ?? store.version, waiting?.text ?? line.text];
    transcript.held = key;
    const end = original.replace(/\s*[.?!]$/, "").length;
    const blank = line.words.every(([, styles]) => styles.includes("untranscribed"));
    const selection = blank
      ? [0, original.length]
      : cursor.onWord && !draft
        ? placeOfWords(line, cursor.words)
        : [end, end];
    this.open(
      row,
      { original, text: original, selection, line, span: toPlay(line), check: line.drafted, ...draft },
      (text, how) => {
        transcript.held = null;
        const check = how === "next" && line.drafted;
        if (how !== "cancel" && (text !== original || check)) {
          const edit = text === original ? { do: "check", keys: [key] } : { do: "retype", key, text, check };
          const next = how === "next" && cursor.find(1);
          const again = (attempt) => this.edit(key, attempt);
          const saved = this.save(text.trim() ? edit : { do: "delete", keys: [key] }, base, again, line);
          // Drawing the next place would keep the answer waiting, so the answer gets a moment first.
          const moment = new Promise((wake) => setTimeout(wake, PATIENCE_MS));
          const goOn = async () => (
            await Promise.race([saved, moment]),
            this.close || this.desk.goTo(store.line(next.key))
          );
          if (next) this.desk.commands.run({ run: goOn });
        } else if (how === "next") this.desk.goTo(cursor.find(1));
        transcript.redrawRow(key);
      },
    );
    return undefined;
  }

  insert(place, draft = undefined) {
    const { after, speaker, span } = place;
    const { store, transcript } = this.desk;
    this.close?.("save");
    const row = h(
      ".row.new",
      { "--speaker": store.colour(speaker) },
      h("span.when"),
      h("span.who", speaker),
      h(".said"),
    );
    const neighbour = transcript.row(after ?? store.lines[0]?.key);
    if (neighbour) neighbour[after ? "after" : "before"](row);
    else this.desk.blank.append(row);
    this.open(row, { original: "", text: "", span, ...draft }, async (text, how) => {
      row.remove();
      if (how === "cancel" || !text.trim()) return;
      const edit = { do: "insert", ...place, text };
      const known = store.places;
      await this.save(edit, store.version, (again) => this.insert(place, again));
      const added = store.lines.findLast(({ key }) => !known.has(key));
      if (added && !this.close) (this.desk.cursor.moveTo(added.key), this.desk.cursor.selectTime(null));
    });
  }

  /** Typed words are never thrown away: a refusal opens the editor again, and a conflict asks. */
  async save(edit, base, reopen, line = undefined) {
    const { store, cursor, signal } = this.desk;
    const place = store.places.get(edit.key ?? edit.after) ?? 0;
    try {
      await store.send(edit, { base });
    } catch (error) {
      if (edit.text === undefined) return toast(error.message, "error");
      if (error.status !== 409) {
        if (signal.aborted) return toast(`Not saved: “${edit.text}” ${error.message}`, "error");
        if (edit.key) cursor.moveTo(edit.key);
        return reopen({ text: edit.text, error: error.message, base });
      }
      const theirs = store.line(edit.key);
      if (line && !(await chooseVersion(theirs, edit.text))) return undefined;
      const { speaker, span, estimated } = line ?? edit;
      const after = store.line(edit.after)?.key ?? store.lines[place - 1]?.key ?? null;
      return this.save(
        theirs ? edit : { do: "insert", after, speaker, span, estimated, text: edit.text },
        store.version,
        reopen,
        line,
      );
    }
    return undefined;
  }

  open(row, { original, text, selection, line, span, check, error }, done) {
    const { store, player, transcript } = this.desk;
    const input = h("textarea", {
      value: text,
      rows: 1,
      "aria-label": "Utterance",
      spellcheck: false,
      lang: store.language,
    });
    const hint = (key, what) => h("span", h("kbd", key), what);
    const hints = [
      hint("Enter", check ? "save, mark as checked, go on" : "save and go on"),
      hint("⇧Enter", "save"),
      hint("Ctrl+Enter", "split here"),
      player && hint("Tab", "play from the caret"),
      hint("Esc", "cancel"),
    ];
    fill(row.querySelector(".said"), input, error ? h("p.error", { role: "alert" }, error) : h("p.hints", hints));
    const close = (how) => {
      if (this.close !== close) return;
      this.close = null;
      const focused = document.activeElement === input;
      done(input.value, how);
      store.setTyping(false);
      if (focused) transcript.element.focus({ preventScroll: true });
    };
    Object.assign(this, { close, input });
    input.oninput = () => {
      if (!CSS.supports("field-sizing", "content")) input.style.height = `${input.scrollHeight + 2}px`;
      store.setTyping(input.value !== original);
    };
    // Switching windows, or a row being moved by another tab's edit, is no reason to leave the utterance.
    input.onblur = () =>
      setTimeout(() => {
        if (!document.hasFocus() || document.activeElement === input) return;
        close("save");
      });
    input.onkeydown = (event) => {
      if (composing(event) || !["Enter", "Escape", ...(player && !event.shiftKey ? ["Tab"] : [])].includes(event.key))
        return;
      event.preventDefault();
      if (event.key === "Tab" && (player.playing || !span))
        return this.desk.commands.run(this.desk.commands.commands.play);
      if (event.key === "Tab") return player.play(...span, Math.max(span[0], (timeAtCaret(line, input) ?? 0) - 1));
      if (event.key === "Escape") return close("cancel");
      if (event.ctrlKey || event.metaKey) {
        const [first, second] = [input.value.slice(0, input.selectionStart), input.value.slice(input.selectionStart)];
        input.value = `${first.replace(/[\s,.]*$/, "")}${/[?!]\s*$/.test(first) ? "" : "."} ${second.replace(/^[\s,]+/, "")}`;
      }
      return close(event.shiftKey || event.ctrlKey || event.metaKey ? "save" : "next");
    };
    input.oninput();
    input.focus({ preventScroll: true });
    input.setSelectionRange(...(selection ?? [text.length, text.length]));
    row.scrollIntoView({ block: "nearest" });
    if (span && !original) player?.play(...span);
  }
}
