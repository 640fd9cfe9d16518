// Commands on whole utterances.

import { ask, counted, suggest, toast } from "../../dom.js";
import { DIGITS, grouped } from "../../keys.js";

const LONGEST_GUESS_S = 4;

/** A new utterance takes the selected time, or else the silence after the current one. */
function insert({ store, cursor, editor, sound }) {
  const { lines, speakers } = store;
  const after = cursor.time ? lines.findLast(({ span }) => span && span[0] <= cursor.time[0]) : cursor.line;
  const start = after ? after.span?.[1] : 0;
  const end = Math.min(
    lines[(store.places.get(after?.key) ?? -1) + 1]?.span?.[0] ?? sound?.duration,
    start + LONGEST_GUESS_S,
  );
  const span = cursor.time ?? (sound && start !== undefined ? [start, Math.max(end || 0, start + 0.5)] : null);
  const speaker = (speakers.find(({ id }) => id !== after?.speaker) ?? speakers[0])?.id ?? "CHI";
  editor.insert({
    after: (after ?? (cursor.line?.span ? null : cursor.line))?.key ?? null,
    speaker,
    span,
    estimated: !cursor.time,
  });
}

export function utterances(desk) {
  const { store, cursor, editor } = desk;
  const send = (edit) => cursor.line && store.send(edit);
  const check = () => {
    const [keys, next] = [cursor.keys, store.lines.slice(store.places.get(cursor.keys.at(-1)) + 1).find(cursor.shown)];
    const saved = send({ do: "check", keys });
    desk.goTo(next);
    saved?.catch((error) => toast(error.message, "error"));
  };
  const split = async () => {
    const heard = cursor.line?.words.findIndex(([, , span]) => span && span[0] + span[1] > 2 * desk.player?.position);
    const [key, before] = [cursor.key, cursor.onWord ? cursor.words.start : Math.max(0, heard)];
    if (await send({ do: "split", key, before })) cursor.moveTo(store.lines[store.places.get(key) + 1].key);
  };
  const merge = async () => {
    const keys =
      cursor.keys.length > 1 ? cursor.keys : store.lines.slice(cursor.place, cursor.place + 2).map(({ key }) => key);
    if (await send({ do: "merge", keys })) cursor.moveTo(keys[0]);
  };
  const remove = async (keys = cursor.keys) =>
    (await send({ do: "delete", keys })) && toast(`Deleted ${counted(keys.length, "utterance")}. Ctrl+Z undoes it.`);
  const speaker = (digit) => {
    const submit = (name) => send({ do: "speaker", keys: cursor.keys, speaker: name.replace(/\s+/g, " ") });
    if (store.speakers[digit - 1]) return submit(store.speakers[digit - 1].id);
    const value = `SP${store.speakers.length + 1}`;
    return void ask("A new speaker", "Name or code", { value, required: true, maxLength: 80, submit });
  };
  const undo = async (redo) => {
    const [key] = await store.undo({ redo });
    if (key && key !== cursor.key) cursor.moveTo(key);
  };
  return grouped("Utterances", {
    edit: { label: "Edit", keys: ["Enter", "E"], run: () => editor.edit(cursor.key) },
    check: { label: "Mark as checked, and go on", short: "Checked", keys: ["C"], run: check },
    uncheck: {
      label: "Mark as not checked",
      keys: ["Shift+C"],
      run: () => send({ do: "check", keys: cursor.keys, checked: false }),
    },
    speaker: { label: "Change the speaker", keys: DIGITS, shown: ["1", "…", "9"], run: speaker },
    split: { label: "Split before the selected word", short: "Split", keys: ["S"], run: split },
    merge: { label: "Merge with the next", short: "Merge", keys: ["J"], run: merge },
    insert: { label: "Insert", keys: ["I"], run: () => insert(desk) },
    delete: { label: "Delete", keys: ["D", "Delete"], run: () => remove() },
    activity: {
      label: "Set the activity",
      short: "Activity",
      keys: ["A"],
      run: () => void (cursor.line && askActivity(store, cursor.lines)),
    },
    undo: { label: "Undo", keys: ["Ctrl+Z"], run: () => undo(false) },
    redo: { label: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: () => undo(true) },
  });
}

/** For one utterance, the activity runs on until the next change of activity. */
export function askActivity(store, lines) {
  if (lines.length === 1) {
    const rest = store.lines.slice(store.places.get(lines[0].key));
    const stop = rest.findIndex(({ activity }) => activity !== lines[0].activity);
    lines = stop < 0 ? rest : rest.slice(0, stop);
  }
  suggest("activities", [...store.lines.map(({ activity }) => activity), "conversation", "narrative", "play"]);
  const hint = `For ${counted(lines.length, "utterance")}, from this one on. Each activity can be measured alone.`;
  const submit = (activity) => store.send({ do: "activity", keys: lines.map(({ key }) => key), activity });
  ask("Activity", "What is going on", { value: lines[0].activity, hint, list: "activities", maxLength: 80, submit });
}
