// Plays exactly the samples that are drawn, a block at a time.

import { preferences } from "../api.js";
import { toast } from "../dom.js";
import { RATE } from "./sound.js";
import { MARGIN, stretched } from "./stretcher.js";

export const SPEEDS = [0.5, 0.65, 0.8, 1, 1.25, 1.5];
const BLOCK = RATE / 2;
const AHEAD_S = 1.5;
const LOOP_GAP_S = 0.35;
let context;

/** Events: `state` when it starts, stops or is set differently; `tick` for each frame while it plays. */
export class Player extends EventTarget {
  constructor(sound, signal) {
    super();
    Object.assign(this, { sound, speed: 1, loop: false, hum: false, run: null, rest: 0 });
    context ??= new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
    this.gain = new GainNode(context, { gain: preferences.volume });
    this.gain.connect(context.destination);
    signal.addEventListener("abort", () => (this.stop(), this.gain.disconnect()));
  }

  get playing() {
    return this.run !== null;
  }

  /** The time in the recording that is being heard, or where playing stopped. */
  get position() {
    const now = context.currentTime - (context.outputLatency || 0);
    const block = this.run?.blocks.findLast(({ when }) => when <= now);
    if (!block) return this.rest;
    return (block.start + (block.stop - block.start) * Math.min(1, (now - block.when) / block.seconds)) / RATE;
  }

  set(settings) {
    const [run, position] = [this.run, this.position];
    Object.assign(this, settings);
    if (run) this.play(run.from, run.to, position);
    this.dispatchEvent(new Event("state"));
  }

  setVolume(volume) {
    this.gain.gain.value = preferences.volume = volume;
  }

  seek(seconds) {
    this.stop();
    this.rest = seconds;
    this.dispatchEvent(new Event("state"));
  }

  stop() {
    if (!this.run) return;
    this.rest = this.position;
    for (const { source } of this.run.blocks) source.stop();
    this.run = null;
    this.dispatchEvent(new Event("state"));
  }

  /** Without `to`, it plays on to the end. */
  play(from, to = undefined, begin = from) {
    this.stop();
    if (this.sound.error) return;
    const run = (this.run = { from, to, blocks: [] });
    this.rest = begin;
    context.resume();
    this.feed(run, Math.round(begin * RATE)).catch((error) => {
      if (this.run === run) (this.stop(), toast(error.message, "error"));
    });
    const tick = () =>
      this.run === run && (run.blocks.length && this.dispatchEvent(new Event("tick")), requestAnimationFrame(tick));
    requestAnimationFrame(tick);
    this.dispatchEvent(new Event("state"));
  }

  async feed(run, start) {
    const pause = () => new Promise((wake) => setTimeout(wake, 25));
    let [when, follows] = [0, start];
    await this.sound.ready;
    const last = () => Math.round(Math.min(run.to ?? Infinity, this.sound.duration) * RATE);
    while (this.run === run && start < last()) {
      const stop = Math.min(start + BLOCK, last());
      const margin = this.speed === 1 ? 0 : MARGIN;
      let out = await this.sound.samples(this.hum ? "hum" : "voice", start - margin, stop + margin);
      if (this.run !== run) return;
      if (margin) ({ out, follows } = stretched(out, start, stop, this.speed, follows));
      const buffer = new AudioBuffer({ length: out.length, sampleRate: RATE });
      buffer.copyToChannel(out, 0);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(this.gain);
      when = Math.max(when, context.currentTime + 0.016);
      source.start(when);
      run.blocks = [...run.blocks.slice(-15), { source, when, start, stop, seconds: buffer.duration }];
      [when, start] = [when + buffer.duration, stop];
      if (start === last() && this.loop && run.to) {
        start = follows = Math.round(run.from * RATE);
        when += LOOP_GAP_S;
      }
      while (
        this.run === run &&
        (when - context.currentTime > AHEAD_S || run.blocks.at(-8)?.when > context.currentTime)
      ) {
        await pause();
      }
    }
    while (this.run === run && context.currentTime - (context.outputLatency || 0) < when) await pause();
    if (this.run === run) this.stop();
  }
}
