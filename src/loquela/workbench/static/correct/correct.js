// The page on which a transcript is corrected. Its parts share one object, the desk.

import { call, preferences } from "../api.js";
import { button, clock, empty, fill, h, icon, select, toast } from "../dom.js";
import { Commands } from "../keys.js";
import { CHUNK_S } from "../sound/sound.js";
import { Timeline } from "../sound/timeline.js";
import { playCommands, transport } from "../sound/transport.js";
import { toPlay } from "../store.js";
import { downloadMenu } from "../study/downloads.js";
import { jobLine, underWay, watchJobs } from "../study/jobs.js";
import { askTranscribe } from "../study/upload.js";
import { correctionCommands } from "./commands/all.js";
import { Cursor } from "./cursor.js";
import { Editor } from "./editor.js";
import { showHistory } from "./history.js";
import { Measures } from "./measures.js";
import { Search } from "./search.js";
import { Speakers } from "./speakers.js";
import { Transcript } from "./transcript.js";

export function showCorrect(desk) {
  const { store, player, signal, tools, body } = desk;
  const cursor = (desk.cursor = new Cursor(store, signal));
  desk.stretch = () => cursor.time ?? toPlay(cursor.line);
  desk.goTo = (line) => {
    if (!line) return false;
    cursor.time = null;
    cursor.moveTo(line.key);
    if (line.span && preferences.autoplay) player?.play(...toPlay(line));
    else if (line.span) player?.seek(toPlay(line)[0]);
    return true;
  };
  desk.playWords = (margin) => {
    const span = cursor.wordSpan ?? cursor.line?.span;
    if (span) player?.play(Math.max(0, span[0] - margin), span[1] + margin / 2);
  };
  desk.blank = h(".blank");
  desk.transcript = new Transcript(desk);
  desk.timeline = player && new Timeline(desk);
  desk.editor = new Editor(desk);
  desk.search = new Search(desk);
  desk.speakers = new Speakers(desk);
  const measures = new Measures(desk);
  const all = { ...(player && playCommands(player, desk.stretch)), ...correctionCommands(desk) };
  const commands = (desk.commands = new Commands(all, store, signal));
  const square = (name, picture) => commands.button(name, icon(picture), ".quiet.square");
  fill(
    tools,
    square("undo", "undo"),
    square("redo", "redo"),
    square("search", "search"),
    commands.button("mask", [icon("shield"), "Mask names"], ""),
    button([icon("history"), "History"], () => showHistory(store)),
    downloadMenu(`${store.path}/download`, Boolean(player)),
    square("sheet", "keys"),
  );
  const zoom = player && [h("span.spacer"), square("zoomOut", "minus"), square("zoomIn", "plus")];
  const jobs = h(".jobs");
  fill(
    body,
    player && [transport(player, commands, (seconds) => desk.timeline.playFrom(seconds), zoom), desk.timeline.element],
    h(
      ".columns",
      h(".main", actionBar(desk), desk.search.element, measures.filter, jobs, desk.blank, desk.transcript.element),
      h("aside", desk.speakers.element, measures.element),
    ),
    desk.transcript.announcer,
  );
  connect(desk);
  showWork(desk, jobs);
  desk.transcript.element.focus();
  cursor.moveTo(cursor.key);
  if (cursor.line?.span) player?.seek(toPlay(cursor.line)[0]);
  desk.sound?.peek("voice", Math.floor(desk.timeline.start / CHUNK_S));
  setTimeout(() => store.loadTexts(), 600);
}

/** Keeps the list, the timeline and the sound in step. */
function connect({ store, cursor, transcript, timeline, player, editor, commands, goTo, playWords }) {
  cursor.addEventListener("move", ({ detail }) => {
    const span = (cursor.onWord && cursor.wordSpan) || cursor.line?.span;
    if (span && !detail.still && !detail.following) timeline?.reveal(span);
  });
  player?.addEventListener("tick", () => {
    const { position, run } = player;
    const holds = (line) => line?.span && line.span[0] <= position && position < line.span[1];
    const heard = !run.to && !editor.close && !holds(cursor.line) && store.lines.find(holds);
    if (heard && cursor.shown(heard)) cursor.moveTo(heard.key, { following: true });
    transcript.showHeard(position);
  });
  player?.addEventListener("state", () => player.playing || transcript.showHeard(-1));
  transcript.element.onclick = ({ target, shiftKey, detail }) => {
    const line = store.line(target.closest(".row")?.key);
    if (!line || line.key === transcript.held) return;
    const word = target.closest(".w")?.index;
    const send = (edit) => commands.run({ run: () => store.send({ ...edit, keys: [line.key] }) });
    transcript.element.focus({ preventScroll: true });
    if (target.matches(".tick")) return send({ do: "check", checked: line.drafted });
    if (target.matches(".who")) {
      const place = store.speakers.findIndex(({ id }) => id === line.speaker);
      return send({ do: "speaker", speaker: store.speakers[(place + 1) % store.speakers.length].id });
    }
    if (detail === 2 && !shiftKey) return commands.run(commands.commands.edit);
    if (word === undefined && !shiftKey) return goTo(line);
    cursor.time = null;
    cursor.moveTo(line.key, { word: shiftKey && line.key !== cursor.key ? undefined : word, extend: shiftKey });
    return preferences.autoplay && !shiftKey && playWords(0.4);
  };
}

/** The commands for what is selected. */
function actionBar({ commands, cursor, store }) {
  const group = (title, names) =>
    h(
      ".group",
      h("span.title", title),
      names.split(" ").map((name) => commands.button(name)),
    );
  const lines = [group("Utterance", "edit check split merge insert delete activity doubtful")];
  lines.push(group("Word", "retype maze filler fragment unintelligible omitted target mask"));
  lines[0].append(h("span.spacer"), notationChoice(store));
  const bar = h(".actions", { role: "toolbar", "aria-label": "Edit" }, lines);
  let shown = null;
  cursor.addEventListener("move", () => {
    if (cursor.time === shown) return;
    shown = cursor.time;
    const title = shown && `${clock(shown[0], 1)}–${clock(shown[1], 1)}`;
    fill(
      bar,
      shown ? [group(title, "insert example silence unsilence clear"), group("Pitch", "up down unvoice reset")] : lines,
    );
    bar.classList.toggle("timed", Boolean(shown));
  });
  return bar;
}

function notationChoice(store) {
  const onchange = async ({ target }) => {
    preferences.style = target.value;
    target.blur();
    for (const line of store.lines) line.text = undefined;
    await store.loadTexts();
  };
  const choice = select(
    [
      ["salt", "SALT"],
      ["chat", "CHAT"],
    ],
    { value: store.style, onchange },
  );
  return h("label.choice", { title: "The notation in which you edit an utterance" }, "Codes", choice);
}

/** Work in the background, and what to do where there is no transcript or no times. */
function showWork({ recording, store, player, commands, blank, transcript, signal }, list) {
  let jobs, shown;
  const draw = () => {
    const own = (jobs ?? []).filter(
      (job) => job.recording === store.code && (underWay(job) || job.state === "failed"),
    );
    const busy = own.some(({ state }) => state !== "failed");
    const untimed = player && !busy && store.lines.length > 0 && !store.lines.some(({ span }) => span);
    const state = JSON.stringify([own, untimed, store.lines.length > 0]);
    if (state === shown) return;
    shown = state;
    const align = button("Find the times", () => call(`${store.path}/align`, "POST", {}));
    fill(
      list,
      own.map(jobLine),
      untimed && h(".banner", h("span", "This transcript has no times, so it cannot follow the sound."), align),
    );
    const start = [
      player && !busy && button("Transcribe", () => askTranscribe(recording), ".primary"),
      commands.button("insert", "Type it yourself", ""),
    ];
    const text = busy
      ? "The draft will appear here. You can listen meanwhile."
      : "Let Loquela make a draft for you to correct, or type it yourself.";
    blank.querySelector(".empty")?.remove();
    if (!store.lines.length) blank.prepend(empty("text", busy ? "Transcribing…" : "No transcript yet", text, start));
    transcript.element.hidden = !store.lines.length;
  };
  const ended = (job) => {
    if (job.revision) store.done.push(job.revision);
    if (job.message) toast(job.message);
  };
  watchJobs((latest) => {
    const own = latest.filter(({ recording: code, state }) => code === store.code && state === "done");
    if (jobs) own.filter(({ id }) => !jobs.some((job) => job.id === id && job.state === "done")).forEach(ended);
    jobs = latest;
    draw();
  }, signal);
  store.on("change", draw, signal);
  draw();
}
