// Approving the clips: they play one after another, and each that is not rejected is approved.

import { el, show, trouble } from "./page.js";
import { Player } from "./player.js";

const PAUSE_MS = 700;
const WORDS = {
  loading: "Loading…", retry: "Try again", pause: "Pause", play: "Play", again: "Play again",
  load_failed: "The clip did not load.", listen_first: "",
};

export function preview(api, { clips, parts }, open) {
  let current = -1, player = null, timer = 0, saving = Promise.resolve();
  const stage = el("div.stage");
  const tally = el("p", { role: "status" });
  const opener = el("button.primary", { onclick: confirmOpening });
  const rows = clips.map((clip, place) => el("li", {},
    el("button.clip", { onclick: () => visit(place) },
      el("span.number", {}, place + 1), clip.words.join(" ").slice(0, 200) || "(no text)", clip.catch && el("small", {}, " catch trial")),
    el("button.quiet.verdict", { onclick: () => (clip.approved === 0 ? visit(place, true) : decide(place, 0)) })));
  const having = (state) => clips.filter((clip) => clip.approved === state).length;

  function paint(place) {
    const state = { 1: "approved", 0: "rejected" }[clips[place].approved] ?? "new";
    rows[place].className = `${state}${place === current ? " current" : ""}`;
    rows[place].lastChild.textContent = state === "rejected" ? "Undo" : "Reject";
  }

  function count() {
    tally.textContent = `${having(1)} approved, ${having(0)} rejected, ${having(null)} to go.`;
    opener.textContent = `Open the study with ${having(1)} ${having(1) === 1 ? "clip" : "clips"}`;
    opener.disabled = !having(1);
  }

  function decide(place, approved) {
    clips[place].approved = approved;
    const decision = { clip: clips[place].id, approved: Boolean(approved) };
    saving = saving.then(() => api.call("decide", decision)).catch((error) => trouble(error.message));
    paint(place);
    count();
  }

  function onward() {
    const later = clips.findIndex((clip, place) => place > current && clip.approved === null);
    const place = later >= 0 ? later : clips.findIndex((clip) => clip.approved === null);
    if (place >= 0) return visit(place);
    rest("All clips are decided.");
  }

  function rest(text, ...more) {
    clearTimeout(timer);
    Player.stop();
    player = null;
    stage.replaceChildren(el("p.said", {}, text), ...more);
  }

  function visit(place, undo = false) {
    const [before, clip] = [current, clips[place]];
    current = place;
    if (undo) clip.approved = null;
    if (before >= 0) paint(before);
    paint(place);
    count();
    rest(clip.words.join(" ") || `Clip ${place + 1}`);
    const heard = () => {
      if (clip.approved === null) decide(place, 1);
      timer = setTimeout(() => player?.state === "playing" || onward(), parts ? PAUSE_MS : 0);
    };
    // Only the speech: a hum that follows it can hold no name.
    player = parts ? new Player(async () => [await api.sound(`${clip.id}/0`)], WORDS, heard) : null;
    const reject = el("button.danger", { onclick: () => (decide(place, 0), onward()) }, "Reject");
    stage.append(el("div.spread", {}, player?.node ?? el("button.primary.approve", { onclick: heard }, "Approve"), reject));
    rows[place].scrollIntoView({ block: "nearest" });
  }

  async function confirmOpening() {
    const lost = clips.length - having(1);
    if (having(null) && !confirm(`${lost} clips are not approved and will be deleted from this listening study. Open it?`)) return;
    rest("Opening…");
    document.onkeydown = null;
    await saving;
    open();
  }

  document.onkeydown = (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey) return;
    const target = { KeyX: ".danger", KeyR: ".play", KeyA: ".approve" }[event.code];
    if (target) stage.querySelector(target)?.click();
    if (event.code === "KeyB" && current > 0) visit(current - 1);
  };

  clips.forEach((_, place) => paint(place));
  count();
  rest(having(null) ? "" : "All clips are decided.", ...(having(null) ? [el("button.primary.start", { onclick: onward }, "Start")] : []));
  show(
    el("section.card", {},
      el("h1", {}, "Approve the clips"),
      el("p", {}, "Reject any clip with a name, a place or anything else that could identify someone. ",
        parts ? "The clips play one after another, and each that you hear to the end is approved. " : "",
        "Opening the study deletes all that are not approved, so do this before you upload the folder."),
      el("p.keys", {}, `Keys: X rejects, ${parts ? "R pauses and plays" : "A approves"}, B goes back.`)),
    el("section.card.sticky", {}, stage, el("div.spread", {}, tally, opener)),
    el("ol.card.clips", {}, rows));
}
