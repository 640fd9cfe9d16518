// Commands on the sound and its pitch.

import { grouped } from "../../keys.js";

export function timeline(desk) {
  const { store, cursor, player, sound } = desk;
  const stretch = () => {
    const span = cursor.time ?? (cursor.onWord && cursor.wordSpan);
    if (!span) throw new Error("Drag over the waveform to select a stretch first.");
    return span;
  };
  const pitch = (factor) => async () => {
    const [span, base] = [stretch(), store.version];
    const [frame, stop] = span.map((seconds) => Math.ceil(seconds * 100));
    const hz = Array.from(await sound.pitch(frame, stop), (hertz) => hertz * (factor ?? 0));
    await store.send({ do: "pitch", frame, hz, reset: factor === null }, { base });
    if (player.hum) player.play(...span);
  };
  const edge = (key) => {
    const now = player.position;
    const [start, end] = cursor.line.span ?? [Math.max(0, now - 1), now + 1];
    const span = cursor.time ?? (key === "[" ? [now, now < end ? end : now + 1] : [start, now]);
    cursor.selectTime(null);
    return store.send({ do: "retime", key: cursor.key, span });
  };
  const silence = (silent) => async () => store.send({ do: "silence", span: stretch(), silent });
  return {
    ...grouped("Listen", {
      playWord: { label: "Play the selected words", keys: ["W"], run: () => desk.playWords(0) },
    }),
    ...grouped("Timeline", {
      zoomIn: { label: "Zoom in", keys: ["+", "="], shown: ["+"], run: () => desk.timeline.zoom(1 / 1.5) },
      zoomOut: { label: "Zoom out", keys: ["-"], run: () => desk.timeline.zoom(1.5) },
      edge: {
        label: "Start or end the utterance at the playhead",
        keys: ["[", "]"],
        run: (key) => cursor.line && edge(key),
      },
      up: { label: "Pitch an octave up", short: "Octave up", keys: ["Shift+U"], run: pitch(2) },
      down: { label: "Pitch an octave down", short: "Octave down", keys: ["Shift+D"], run: pitch(0.5) },
      unvoice: { label: "Unvoice", keys: ["U"], run: pitch(0) },
      reset: { label: "Reset pitch", run: pitch(null) },
      silence: { label: "Silence", run: silence(true) },
      unsilence: { label: "Unsilence", run: silence(false) },
      example: { label: "Example of a voice", keys: ["V"], run: () => desk.speakers.markExample() },
    }),
  };
}
