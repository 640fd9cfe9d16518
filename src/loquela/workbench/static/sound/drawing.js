// The layers of the timeline. `view` has `start`, `end`, `width` and `x(seconds)`.

import { clock } from "../dom.js";
import { CHUNK_S, RATE } from "./sound.js";

const ROOMY = innerHeight >= 760;
export const RULER = { top: 0, height: 18 };
export const WAVE = { top: 18, height: ROOMY ? 52 : 36 };
export const PICTURE = { top: WAVE.top + WAVE.height, height: ROOMY ? 104 : 68 };
export const LANES = { top: PICTURE.top + PICTURE.height + 2, height: ROOMY ? 22 : 20 };
const [LOWEST_HZ, HIGHEST_HZ] = [50, 1000];
const [BINS, RANGE_STEPS] = [128, 100];
const tiles = new WeakMap();

function chunksIn(view, sound) {
  const first = Math.max(0, Math.floor(view.start / CHUNK_S));
  const count = Math.ceil(Math.min(view.end, sound.duration) / CHUNK_S) - first;
  return Array.from({ length: Math.max(0, count) }, (_, step) => first + step);
}

export function drawRuler(pen, view) {
  const step = [0.1, 0.2, 0.5, 1, 2, 5, 10].find((size) => view.x(view.start + size) >= 80) ?? 20;
  pen.fillStyle = "#566372";
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = Math.round(view.x(tick * step));
    pen.fillRect(x, RULER.height - 6, 1, 6);
    pen.fillText(clock(tick * step + 1e-6, step < 1 ? 1 : 0), x + 4, 9);
  }
}

/** Scaled to the sound in view, less its few highest peaks, so that a quiet child can be seen beside a click. */
export function drawWave(pen, view, sound) {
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
  const clipped = (sample) => Math.min(WAVE.height / 2 - 1, sample * scale);
  pen.fillStyle = "#52708a";
  highs.forEach((high, x) => {
    pen.fillRect(x, WAVE.top + WAVE.height / 2 - clipped(high), 1, Math.max(1, clipped(high) + clipped(-lows[x])));
  });
}

function tileOf(levels, loudest) {
  if (tiles.get(levels)?.loudest !== loudest) {
    const shades = Uint32Array.from({ length: 256 }, (_, level) => {
      const dark = Math.min(1, Math.max(0, 1 - (loudest - level) / RANGE_STEPS)) ** 1.4;
      return (255 << 24) | ((252 - 200 * dark) << 16) | ((250 - 212 * dark) << 8) | (248 - 222 * dark);
    });
    const image = new ImageData(levels.length / BINS, BINS);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < levels.length; i++) pixels[i] = shades[levels[i]];
    const canvas = new OffscreenCanvas(image.width, BINS);
    canvas.getContext("2d").putImageData(image, 0, 0);
    tiles.set(levels, { canvas, loudest });
  }
  return tiles.get(levels).canvas;
}

/** The level that one point in five hundred exceeds. */
function loudestIn(levels) {
  levels.loudest ??= levels
    .filter((_, i) => i % 53 === 0)
    .sort()
    .at(-Math.ceil(levels.length / 53 / 500));
  return levels.loudest;
}

export function drawSpectrogram(pen, view, sound) {
  const loaded = chunksIn(view, sound)
    .map((index) => [index, sound.peek("picture", index)])
    .filter(([, data]) => data);
  const loudest = Math.max(120, ...loaded.map(([, levels]) => loudestIn(levels)));
  for (const [index, levels] of loaded) {
    const [left, right] = [view.x(index * CHUNK_S), view.x((index + 1) * CHUNK_S)];
    pen.drawImage(tileOf(levels, loudest), left, PICTURE.top, right - left, PICTURE.height);
  }
}

const heightOf = (hertz) =>
  PICTURE.top + PICTURE.height * (1 - Math.log(hertz / LOWEST_HZ) / Math.log(HIGHEST_HZ / LOWEST_HZ));

export function drawPitch(pen, view, sound) {
  const path = new Path2D();
  let previous = 0;
  for (const index of chunksIn(view, sound)) {
    const first = index * CHUNK_S * 100;
    sound.corrected(sound.peek("pitch", index)?.slice() ?? new Float32Array(1), first).forEach((hertz, frame) => {
      const point = [view.x((first + frame) / 100), heightOf(Math.min(HIGHEST_HZ, Math.max(LOWEST_HZ, hertz)))];
      if (hertz && !(Math.abs(Math.log2(hertz / previous)) < 0.3)) path.moveTo(...point);
      if (hertz) path.lineTo(point[0] + 0.01, point[1]);
      previous = hertz;
    });
  }
  pen.lineCap = pen.lineJoin = "round";
  for ([pen.strokeStyle, pen.lineWidth] of [
    ["#ffffffd0", 4.5],
    ["#d1410c", 2],
  ])
    pen.stroke(path);
  pen.fillStyle = "#d1410c";
  for (const { frame, hz } of sound.store.pitch_edits) {
    pen.fillRect(view.x(frame / 100), PICTURE.top, view.x((frame + hz.length) / 100) - view.x(frame / 100), 2);
  }
  pen.fillStyle = "#ffffffd8";
  pen.fillRect(view.width - 44, PICTURE.top, 44, PICTURE.height);
  pen.fillStyle = "#b0380b";
  for (const hertz of [100, 200, 400, 800]) pen.fillText(`${hertz} Hz`, view.width - 40, heightOf(hertz));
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
