// Waveform, spectrogram, pitch and utterances on one clock, under an overview of the whole recording.

import { clamp, h, toast } from "../dom.js";
import { LANES, WAVE, drawSound, drawUtterance, shade, soundState } from "./drawing.js";

const [NARROWEST_S, WIDEST_S] = [0.5, 60];
const GRIP_PX = 6;
const OVERVIEW_PX = 20;
const MOST_LANES = 4;

/** A cleared pen that draws in the page's pixels. */
function sized(canvas, width, height) {
  const [pen, size] = [canvas.getContext("2d"), [width, height, devicePixelRatio].join()];
  if (canvas.size !== size) {
    canvas.style.height = `${height}px`;
    Object.assign(canvas, { size, width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `11px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });
  }
  pen.clearRect(0, 0, width, height);
  return pen;
}

export class Timeline {
  constructor({ store, sound, player, cursor, signal }) {
    Object.assign(this, { store, sound, player, cursor, start: 0, length: 10, drag: null, examples: [] });
    this.overview = h("canvas.overview", {
      role: "img",
      "aria-label": "The whole recording. Click to play from there.",
    });
    this.canvas = h("canvas.detail", { role: "img", "aria-label": "Waveform, spectrogram, pitch and utterances" });
    this.picture = h("canvas.picture", { "aria-hidden": "true" });
    [this.playhead, this.window, this.note] = [h(".playhead"), h(".window"), h(".note", { hidden: true })];
    this.element = h(
      ".timeline",
      this.overview,
      this.window,
      h(".stage", this.picture, this.canvas, this.playhead, this.note),
    );
    const styles = getComputedStyle(document.documentElement);
    this.colours = [0, 1, 2, 3, 4, 5].map((number) => styles.getPropertyValue(`--speaker-${number}`).trim());
    store.on("change", () => this.redraw(true), signal);
    sound.addEventListener("loaded", () => this.redraw(this.drawnDuration !== sound.duration));
    cursor.addEventListener("move", () => this.redraw());
    for (const type of ["tick", "state"]) player.addEventListener(type, () => this.follow());
    new ResizeObserver(([{ contentRect }]) => ((this.width = contentRect.width), this.redraw(true))).observe(
      this.element,
    );
    this.canvas.onpointerdown = (event) => event.button === 0 && this.press(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = () => this.release();
    this.canvas.onpointercancel = () => ((this.drag = null), this.redraw());
    this.canvas.onwheel = (event) => this.wheel(event);
    this.overview.onpointerdown = (event) => {
      cursor.selectTime(null);
      this.playFrom((event.offsetX / this.overview.clientWidth) * sound.duration);
    };
  }

  get view() {
    const { start, length } = this;
    const width = this.width ?? 1;
    return { start, end: start + length, width, x: (seconds) => ((seconds - start) / length) * width };
  }

  timeAt(event) {
    const { left, width } = this.canvas.getBoundingClientRect();
    return clamp(this.start + ((event.clientX - left) / width) * this.length, 0, this.sound.duration);
  }

  scrollTo(start) {
    this.start = clamp(start, 0, Math.max(0, (this.sound.duration || Infinity) - this.length));
    this.redraw();
  }

  reveal([start, end]) {
    if (start < this.start || Math.min(end, start + 0.8 * this.length) > this.start + this.length) {
      this.scrollTo(start - 0.1 * this.length);
    }
  }

  zoom(factor, about = clamp(this.player.position, this.start, this.start + this.length)) {
    const share = (about - this.start) / this.length;
    this.length = clamp(this.length * factor, NARROWEST_S, WIDEST_S);
    this.scrollTo(about - share * this.length);
  }

  playFrom(seconds) {
    this.player.play(seconds);
  }

  wheel(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) this.zoom(2 ** clamp(event.deltaY / 200, -0.5, 0.5), this.timeAt(event));
    else this.scrollTo(this.start + ((event.deltaX + event.deltaY) / this.width) * this.length);
    this.scrolled = this.player.run;
  }

  follow() {
    const { position, run } = this.player;
    if (run && !this.drag && run !== this.scrolled) this.reveal([position, position]);
    this.playhead.style.transform = `translateX(${this.view.x(position)}px)`;
  }

  place(line) {
    return Math.max(
      0,
      this.store.speakers.findIndex(({ id }) => id === line.speaker),
    );
  }

  laneTop(line) {
    return LANES.top + (this.place(line) % MOST_LANES) * LANES.height;
  }

  inView() {
    return this.store.lines.filter(({ span }) => span && span[1] > this.start && span[0] < this.start + this.length);
  }

  /** The utterance under the pointer, and which of its edges. The current one's edges run the whole height. */
  hit(event) {
    const { offsetX, offsetY } = event;
    const inLane = this.inView().filter(
      (line) => offsetY >= this.laneTop(line) && offsetY < this.laneTop(line) + LANES.height,
    );
    const current = this.cursor.line;
    for (const line of current?.span && (offsetY < LANES.top || inLane.includes(current))
      ? [current, ...inLane]
      : inLane) {
      const distances = line.span.map((time) => Math.abs(this.view.x(time) - offsetX));
      if (Math.min(...distances) <= GRIP_PX) return { line, edge: distances[0] < distances[1] ? 0 : 1 };
    }
    const time = this.timeAt(event);
    return { line: inLane.find(({ span }) => span[0] <= time && time <= span[1]) };
  }

  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { ...this.hit(event), time: this.timeAt(event), x: event.clientX, base: this.store.version };
  }

  move(event) {
    const { drag } = this;
    if (!drag) {
      const { line, edge } = this.hit(event);
      this.canvas.style.cursor = edge !== undefined ? "ew-resize" : line ? "pointer" : "text";
    } else if (drag.span || Math.abs(event.clientX - drag.x) > 3) {
      const time = this.timeAt(event);
      const [start, end] = drag.line?.span ?? [];
      if (drag.edge === undefined) drag.span = [Math.min(drag.time, time), Math.max(drag.time, time)];
      else drag.span = drag.edge ? [start, Math.max(time, start + 0.05)] : [Math.min(time, end - 0.05), end];
      this.redraw();
    }
  }

  async release() {
    const { drag, cursor, player } = this;
    if (!drag) return;
    const { line, edge, span, time, base } = drag;
    const retiming = span && edge !== undefined;
    cursor.selectTime(span && !retiming ? span : null);
    if (line && (retiming || !span)) cursor.moveTo(line.key);
    if (span ?? line?.span) player.play(...(span ?? line.span));
    else this.playFrom(time);
    this.drag = null;
    if (!retiming) return;
    this.retimed = drag;
    await this.store
      .send({ do: "retime", key: line.key, span }, { base })
      .catch((error) => toast(error.message, "error"));
    this.retimed = null;
    this.redraw();
  }

  redraw(whole = false) {
    this.whole ||= whole;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.whole && this.width) this.drawOverview();
      if (this.width) this.draw();
    });
  }

  drawOverview() {
    const [pen, { duration }] = [sized(this.overview, this.width, OVERVIEW_PX), this.sound];
    const view = { x: (seconds) => (seconds / duration) * this.width };
    const lanes = clamp(this.store.speakers.length, 2, MOST_LANES);
    const height = (OVERVIEW_PX - 6) / lanes;
    for (const line of this.store.lines.filter(({ span }) => span)) {
      const colour = this.colours[this.place(line) % 6] + (line.drafted ? "58" : "");
      shade(pen, view, line.span, colour, 3 + (this.place(line) % lanes) * height, height - 1);
    }
    Object.assign(this, { whole: false, drawnDuration: duration });
  }

  draw() {
    const { view, sound, store, cursor } = this;
    const height = LANES.top + clamp(store.speakers.length, 1, MOST_LANES) * LANES.height + 2;
    const [pen, tall] = [sized(this.canvas, this.width, height), [WAVE.top, LANES.top - 2 - WAVE.top]];
    const { heard, parts } = soundState(view, sound);
    if (parts.length !== this.drawn?.length || parts.some((part, place) => part !== this.drawn[place])) {
      drawSound(sized(this.picture, this.width, LANES.top), view, sound, heard);
    }
    this.drawn = parts;
    for (const mask of store.masks) shade(pen, view, mask, "#1d273340", ...tall);
    for (const { speaker, span } of this.examples)
      shade(pen, view, span, this.colours[this.place({ speaker }) % 6], WAVE.top, 4);
    const moving = this.drag?.edge === undefined ? this.retimed : this.drag;
    for (let line of this.inView()) {
      const [current, colour] = [line.key === cursor.key, this.colours[this.place(line) % 6]];
      const dragged = moving?.span && moving.line.key === line.key;
      if (dragged) line = { ...line, span: moving.span };
      drawUtterance(pen, view, line, this.laneTop(line), colour, current);
      if (!current && !dragged) continue;
      shade(pen, view, line.span, `${colour}14`, ...tall);
      pen.fillStyle = colour;
      for (const x of line.span.map(view.x)) {
        pen.fillRect(x - 0.75, WAVE.top, 1.5, this.laneTop(line) + 4 - WAVE.top);
        pen.fillRect(x - 3, WAVE.top + WAVE.height / 2 - 9, 6, 18);
      }
    }
    const selected = (this.drag?.edge === undefined && this.drag?.span) || cursor.time;
    if (selected) shade(pen, view, selected, "#f5b80050", ...tall);
    else if (cursor.onWord && cursor.wordSpan) shade(pen, view, cursor.wordSpan, "#0a5f9626", ...tall);
    const share = (seconds) => `${Math.min(100, (100 * seconds) / sound.duration)}%`;
    Object.assign(this.window.style, { left: share(this.start), width: share(this.length) });
    this.note.hidden = heard;
    this.note.textContent = sound.error ? `The sound cannot be played. ${sound.error}` : "Preparing the sound…";
    this.playhead.style.transform = `translateX(${view.x(this.player.position)}px)`;
  }
}
