// One recording's transcript as this tab knows it, and the edits that are on their way to the server.

import { call, poll, preferences, session } from "./api.js";
import { toast } from "./dom.js";

const TAB = crypto.randomUUID();
const RETRY_MS = 1000;
const stores = new Map();
let sent = 0;

addEventListener("beforeunload", (event) => {
  if ([...stores.values()].some((store) => store.unsaved)) event.preventDefault();
});

/** Stores outlive their pages, so that an edit is still sent, and can still be undone, after the user has moved on. */
export function storeOf(code) {
  const id = `${code} ${session.author}`;
  if (!stores.has(id)) stores.set(id, new Store(code));
  return stores.get(id);
}

/** Events: `change`, with the keys of the lines that changed, and `saving`. */
class Store extends EventTarget {
  constructor(code) {
    super();
    Object.assign(this, { code, path: `r/${code}`, version: null, lines: [], places: new Map(), pending: [] });
    Object.assign(this, { undone: [], done: [], trouble: "", typing: false, pitch_edits: [], current: null });
  }

  get style() {
    return preferences.style || (this.format === "cha" ? "chat" : "salt");
  }

  get unsaved() {
    return this.pending.length > 0 || this.typing;
  }

  line(key) {
    return this.lines[this.places.get(key)];
  }

  /** The speaker's colour, as a style sheet's variable. */
  colour(speaker) {
    return `var(--speaker-${this.speakers.findIndex(({ id }) => id === speaker) % 6})`;
  }

  on(type, listener, signal) {
    this.addEventListener(type, (event) => listener(event.detail), { signal });
  }

  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  take({ lines, order, pitch_edits, ...rest }) {
    const news = order || rest.outdated !== this.outdated;
    Object.assign(this, rest, pitch_edits && { pitch_edits });
    const changed = new Map(lines?.map((line) => [line.key, line]));
    if (order) {
      this.lines = order.map((key) => changed.get(key) ?? this.line(key));
      this.places = new Map(order.map((key, place) => [key, place]));
    }
    if (news) this.emit("change", changed);
  }

  async refresh() {
    const since = this.version;
    const view = await call(`${this.path}?style=${preferences.style}${since === null ? "" : `&since=${since}`}`);
    if (since === this.version && !this.sending) this.take(view);
  }

  watch(signal) {
    const look = async () => {
      if (this.pending.length) return;
      const trouble = await this.refresh().then(
        () => "",
        (error) => error.message,
      );
      if (trouble !== this.trouble && !this.pending.length) this.setTrouble(trouble);
    };
    poll(look, 1000, signal);
  }

  /** A long transcript comes without its editable text, which is slower to make and is fetched next. */
  async loadTexts() {
    const bare = this.lines.filter((line) => line.text === undefined);
    const texts = bare.length ? await call(`${this.path}/texts?style=${this.style}`) : {};
    for (const line of bare) line.text = texts[line.key];
  }

  setTrouble(trouble) {
    this.trouble = trouble;
    this.emit("saving");
  }

  setTyping(typing) {
    if (typing === this.typing) return;
    this.typing = typing;
    this.emit("saving");
  }

  waitingFor(key) {
    return this.pending.findLast(({ edit }) => edit.key === key || edit.keys?.includes(key))?.edit;
  }

  /**
   * Resolves, once the edit is on the disk, with its revision: `null` if it changed nothing. Rejects if it is refused.
   * `base` is the version at which the user looked.
   */
  send(edit, { base = this.version, stack = this.done } = {}) {
    if (this.trouble && [edit.key, ...(edit.keys ?? [])].some((key) => key && this.waitingFor(key))) {
      return Promise.reject(new Error("An earlier change to this utterance is still waiting to be saved."));
    }
    return new Promise((resolve, reject) => {
      this.pending.push({ edit, base, stack, number: ++sent, resolve, reject });
      this.emit("saving");
      if (this.pending.length === 1) this.flush();
    });
  }

  async flush() {
    while (this.pending.length) {
      const { edit, base, stack, number, resolve, reject } = this.pending[0];
      const body = { edit, base, number, tab: TAB, since: this.version, style: this.style };
      this.sending = true;
      const answer = await call(`${this.path}/edits`, "POST", body).catch((error) => error);
      this.sending = false;
      if (answer.passing) {
        this.setTrouble(answer.message);
        await new Promise((wake) => setTimeout(wake, RETRY_MS));
        continue;
      }
      if (answer instanceof Error) {
        await this.refresh().catch(() => {});
        this.pending.shift();
        reject(answer);
      } else {
        this.pending.shift();
        this.take(answer);
        if (answer.revision) stack.push(answer.revision);
        if (answer.revision && edit.do !== "revert") this.undone.length = 0;
        resolve(answer.revision);
      }
      this.setTrouble("");
    }
  }

  /** Undoes this tab's last edit or, with `redo`, its last undoing. Gives the keys of the lines that changed. */
  async undo({ redo = false } = {}) {
    const [from, stack] = redo ? [this.undone, this.done] : [this.done, this.undone];
    if (this.pending.length) throw new Error("Wait until the last change is saved.");
    if (!from.length)
      return (toast(`There is nothing to ${redo ? "redo" : "undo"}. Earlier work is in the history.`), []);
    const before = new Set(this.lines);
    await this.send({ do: "revert", revision: from.pop() }, { stack });
    return this.lines.filter((line) => !before.has(line)).map((line) => line.key);
  }
}

export const ENDINGS = {
  statement: ".",
  question: "?",
  exclamation: "!",
  abandoned: "…",
  interrupted: "—",
  prompt: "…?",
};

/** An estimated time is often late, so a little more is played. */
export const toPlay = (line) =>
  line?.span && (line.estimated ? [Math.max(0, line.span[0] - 0.3), line.span[1] + 0.15] : line.span);

export const plainText = (line) => line.words.map(([text]) => text).join(" ") + (ENDINGS[line.ending] ?? "");
