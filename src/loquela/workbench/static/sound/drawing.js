// The layers of the timeline. `view` has `start`, `end`, `width` and `x(seconds)`.

import { clamp, clock } from "../dom.js";
import { CHUNK_S, RATE } from "./sound.js";

const ROOMY = innerHeight >= 760;
export const RULER = { top: 0, height: 18 };
export const WAVE = { top: 18, height: ROOMY ? 52 : 36 };
export const PICTURE = { top: WAVE.top + WAVE.height, height: ROOMY ? 104 : 68 };
export const LANES = { top: PICTURE.top + PICTURE.height + 2, height: ROOMY ? 22 : 20 };
const [LOWEST_HZ, HIGHEST_HZ] = [50, 1000];
const [BINS, RANGE_STEPS] = [128, 100];
const COLUMNS = 400 * CHUNK_S;
const scratch = new OffscreenCanvas(1, BINS);

function chunksIn(view, sound) {
  const first = Math.max(0, Math.floor(view.start / CHUNK_S));
  const count = Math.ceil(Math.min(view.end, sound.duration) / CHUNK_S) - first;
  return Array.from({ length: Math.max(0, count) }, (_, step) => first + step);
}

function drawRuler(pen, view) {
  const step = [0.1, 0.2, 0.5, 1, 2, 5, 10].find((size) => view.x(view.start + size) >= 80) ?? 20;
  pen.fillStyle = "#566372";
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = Math.round(view.x(tick * step));
    pen.fillRect(x, RULER.height - 6, 1, 6);
    pen.fillText(clock(tick * step + 1e-6, step < 1 ? 1 : 0), x + 4, 9);
  }
}

/** Scaled to the sound in view, less its few highest peaks, so that a quiet child can be seen beside a click. */
function drawWave(pen, view, sound) {
  const [lows, highs] = [0, 1].map(() => new Float32Array(Math.ceil(view.width)));
  const perPixel = ((view.end - view.start) * RATE) / view.width;
  for (const index of chunksIn(view, sound)) {
    const samples = sound.peek("voice", index) ?? [];
    const offset = (index * CHUNK_S - view.start) * RATE;
    const stop = Math.min(samples.length, view.width * perPixel - offset);
    for (let i = Math.max(0, Math.ceil(-offset)); i < stop; i++) {
      const x = ((i + offset) / perPixel) | 0;
      if (samples[i] > highs[x]) highs[x] = samples[i];
      else if (samples[i] < lows[x]) lows[x] = samples[i];
    }
  }
  const scale = WAVE.height / 2 / Math.max(300, 1.25 * highs.toSorted()[Math.floor(0.98 * highs.length)]);
  const clipped = (sample) => Math.round(Math.min(WAVE.height / 2 - 1, sample * scale));
  pen.fillStyle = "#52708a";
  highs.forEach((high, x) => {
    pen.fillRect(x, WAVE.top + WAVE.height / 2 - clipped(high), 1, Math.max(1, clipped(high) + clipped(-lows[x])));
  });
}

/** The level that one point in five hundred exceeds. */
function loudestIn(levels) {
  const size = Math.floor(levels.length / 53);
  levels.loudest ??= new Uint8Array(size).map((_, i) => levels[53 * i]).sort()[size - Math.ceil(size / 500)];
  return levels.loudest;
}

/** Only as many columns are coloured as there are pixels. Each is the mean of two, which hides the voice's pulses. */
function drawSpectrogram(pen, view, sound) {
  const chunks = new Map(chunksIn(view, sound).map((index) => [index, sound.peek("picture", index)]));
  const loudest = Math.max(120, ...[...chunks.values()].filter(Boolean).map(loudestIn));
  const shades = Uint32Array.from({ length: 512 }, (_, twice) => {
    const dark = clamp(1 - (loudest - twice / 2) / RANGE_STEPS, 0, 1) ** 1.4;
    return (255 << 24) | ((252 - 200 * dark) << 16) | ((250 - 212 * dark) << 8) | (248 - 222 * dark);
  });
  const [first, columns] = [view.start, view.end - view.start].map((seconds) => (seconds / CHUNK_S) * COLUMNS);
  const width = Math.ceil(Math.min(view.width, columns));
  const image = new ImageData(width, BINS);
  const pixels = new Uint32Array(image.data.buffer);
  for (let x = 0; x < width; x++) {
    const place = Math.floor(first + ((x + 0.5) * columns) / width);
    const [levels, column] = [chunks.get(Math.floor(place / COLUMNS)), place % COLUMNS];
    const other = columns > width && column > 0 ? -1 : 0;
    for (let row = 0, at = column; levels && row < BINS; row++, at += COLUMNS) {
      pixels[row * width + x] = shades[levels[at] + levels[at + other]];
    }
  }
  if (scratch.width !== width) scratch.width = width;
  scratch.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(scratch, 0, PICTURE.top, view.width, PICTURE.height);
}

const heightOf = (hertz) =>
  PICTURE.top + PICTURE.height * (1 - Math.log(hertz / LOWEST_HZ) / Math.log(HIGHEST_HZ / LOWEST_HZ));

function drawPitch(pen, view, sound) {
  const path = new Path2D();
  let previous = 0;
  for (const index of chunksIn(view, sound)) {
    const first = index * CHUNK_S * 100;
    sound.corrected(sound.peek("pitch", index)?.slice() ?? new Float32Array(1), first).forEach((hertz, frame) => {
      const [x, y] = [view.x((first + frame) / 100), heightOf(clamp(hertz, LOWEST_HZ, HIGHEST_HZ))];
      const shown = hertz > 0 && x > -40 && x < view.width;
      if (shown && !(Math.abs(Math.log2(hertz / previous)) < 0.3)) path.moveTo(x - 1, y);
      if (shown) path.lineTo(x, y);
      previous = shown ? hertz : 0;
    });
  }
  pen.lineJoin = "bevel";
  for (const [strokeStyle, lineWidth] of [
    ["#ffffffd0", 4.5],
    ["#d1410c", 2],
  ])
    Object.assign(pen, { strokeStyle, lineWidth }).stroke(path);
  pen.fillStyle = "#d1410c";
  for (const { frame, hz } of sound.store.pitch_edits) {
    pen.fillRect(view.x(frame / 100), PICTURE.top, view.x((frame + hz.length) / 100) - view.x(frame / 100), 2);
  }
  pen.fillStyle = "#ffffffd8";
  pen.fillRect(view.width - 44, PICTURE.top, 44, PICTURE.height);
  pen.fillStyle = "#b0380b";
  for (const hertz of [100, 200, 400, 800]) pen.fillText(`${hertz} Hz`, view.width - 40, heightOf(hertz));
}

/**
 * What would be drawn of the sound: where this is unchanged, so is the picture. The samples are asked for first,
 * since they are also what is heard.
 */
export function soundState(view, sound) {
  const chunks = chunksIn(view, sound);
  const voices = chunks.map((index) => sound.peek("voice", index));
  const rest = voices[0] ? chunks.flatMap((index) => [sound.peek("picture", index), sound.peek("pitch", index)]) : [];
  return {
    heard: Boolean(voices[0]),
    parts: [view.start, view.end, view.width, sound.store.pitch_edits, ...voices, ...rest],
  };
}

export function drawSound(pen, view, sound, heard) {
  drawRuler(pen, view);
  drawWave(pen, view, sound);
  if (!heard) return;
  drawSpectrogram(pen, view, sound);
  drawPitch(pen, view, sound);
}

export function shade(pen, view, [start, end], colour, top, height) {
  pen.fillStyle = colour;
  pen.fillRect(view.x(start), top, Math.max(1, view.x(end) - view.x(start)), height);
}

/** An utterance's block, with each word at its time where that is known. */
export function drawUtterance(pen, view, line, top, colour, current) {
  const [left, right] = line.span.map(view.x);
  pen.save();
  pen.beginPath();
  pen.roundRect(left, top + 1, Math.max(2, right - left), LANES.height - 3, 4);
  pen.clip();
  pen.fillStyle = colour + (current ? "" : "24");
  pen.fill();
  pen.fillStyle = current ? "#fff" : "#1d2733";
  const timed = line.words.filter(([, , span]) => span);
  let free = Math.max(left, 0) + 5;
  if (!timed.length) pen.fillText(line.words.map(([text]) => text).join(" "), free, top + LANES.height / 2);
  for (const [text, , span] of timed.filter(([, , span]) => span[1] > view.start)) {
    const x = Math.max(free, view.x(span[0]) + 2);
    if (x <= view.x(span[1])) {
      pen.fillText(text, x, top + LANES.height / 2);
      free = x + pen.measureText(text).width + 4;
    }
  }
  pen.restore();
}
