// The controls for playing.

import { preferences } from "../api.js";
import { checkbox, clock, fill, h, icon, select } from "../dom.js";
import { SPEEDS } from "./player.js";

/** `stretch` gives what the space bar plays. */
export function playCommands(player, stretch) {
  const faster = (step) => player.set({ speed: SPEEDS[SPEEDS.indexOf(player.speed) + step] ?? player.speed });
  const toggle = () => {
    const span = stretch();
    const inside = span && player.position > span[0] && player.position < span[1] - 0.1;
    if (player.playing) player.stop();
    else if (span) player.play(...span, inside ? Math.max(span[0], player.position - 0.7) : span[0]);
    else player.play(player.position < player.sound.duration - 0.1 ? player.position : 0);
  };
  const group = "Listen";
  return {
    play: { group, label: "Play or pause", keys: ["Space"], run: toggle },
    again: { group, label: "Play from the start", keys: ["Q"], run: () => stretch() && player.play(...stretch()) },
    playOn: {
      group,
      label: "Play on without stopping",
      short: "Play on",
      keys: ["Shift+Space"],
      run: () => player.play(stretch()?.[0] ?? player.position),
    },
    loop: { group, label: "Loop", keys: ["L"], run: () => player.set({ loop: !player.loop }) },
    slower: { group, label: "Slower", keys: [","], run: () => faster(-1) },
    faster: { group, label: "Faster", keys: ["."], run: () => faster(1) },
    hum: { group, label: "Hear the pitch hummed", keys: ["H"], run: () => player.set({ hum: !player.hum }) },
  };
}

function timeField(player, jump) {
  const input = h("input.time", { "aria-label": "Time. Type one to go there.", title: "Type a time to go there" });
  input.onfocus = () => input.select();
  input.onkeydown = ({ key }) => {
    const seconds = input.value.split(":").reduce((total, part) => total * 60 + Number(part.replace(",", ".")), 0);
    if (key === "Enter" && seconds >= 0) jump(Math.min(seconds, player.sound.duration));
    if (key === "Enter" || key === "Escape") input.blur();
  };
  const total = h("span.soft");
  const draw = () => {
    const now = clock(player.position, 1);
    if (document.activeElement !== input && input.value !== now) input.value = now;
    if (total.seconds !== player.sound.duration)
      total.textContent = `/ ${clock((total.seconds = player.sound.duration))}`;
  };
  for (const type of ["tick", "state"]) player.addEventListener(type, draw);
  player.sound.addEventListener("loaded", draw);
  draw();
  return h("span.clock", input, total);
}

export function transport(player, commands, jump, ...more) {
  const play = commands.button("play", icon("play"), ".primary.square");
  const loop = commands.button("loop", [icon("loop"), "Loop"]);
  const hum = commands.button("hum", [icon("sound"), "Hum"]);
  const speed = select(
    SPEEDS.map((value) => [value, `${value}×`]),
    {
      "aria-label": "Speed",
      onchange: () => (player.set({ speed: Number(speed.value) }), speed.blur()),
    },
  );
  const volume = h("input", { type: "range", min: -1, max: 4, step: 0.25, value: Math.log2(preferences.volume) });
  volume.oninput = () => player.setVolume(2 ** volume.value);
  volume.onpointerup = () => volume.blur();
  const draw = () => {
    fill(play, icon(player.playing ? "pause" : "play"));
    [loop.ariaPressed, hum.ariaPressed, speed.value] = [player.loop, player.hum, player.speed];
  };
  player.addEventListener("state", draw);
  draw();
  const onchange = ({ target }) => (preferences.autoplay = target.checked);
  return h(
    ".transport",
    { role: "toolbar", "aria-label": "Playback" },
    play,
    jump && timeField(player, jump),
    speed,
    loop,
    hum,
    h("label.choice", "Volume", volume),
    checkbox("Play as I move", { checked: preferences.autoplay, onchange }),
    more,
  );
}
