// A recording's samples, spectrogram and pitch, fetched ten seconds at a time.

import { call, request } from "../api.js";

export const RATE = 16000;
export const CHUNK_S = 10;
const CHUNK = RATE * CHUNK_S;
const KEPT_CHUNKS = 120;
const ARRAYS = { voice: Int16Array, hum: Int16Array, picture: Uint8Array, pitch: Float32Array };

/** Event: `loaded`, whenever there is more to draw. */
export class Sound extends EventTarget {
  constructor(store, signal) {
    super();
    Object.assign(this, { store, signal, duration: 0, error: "", chunks: new Map() });
    store.on("change", () => this.forgetChanged(), signal);
    this.ready = this.measure();
  }

  /** The length is the header's word until the whole file is decoded. */
  async measure() {
    try {
      const { duration, done } = await call(`${this.store.path}/sound`);
      this.duration = duration;
      if (!done && !this.signal.aborted) setTimeout(() => this.measure(), 1000);
    } catch (error) {
      if (!error.passing) this.error = error.message;
    }
    this.dispatchEvent(new Event("loaded"));
  }

  forgetChanged() {
    const masks = JSON.stringify(this.store.masks);
    for (const id of this.chunks.keys()) {
      const humChanged = id.startsWith("hum") && this.edits !== this.store.pitch_edits;
      if (humChanged || (this.masks !== masks && !id.startsWith("pitch"))) this.chunks.delete(id);
    }
    Object.assign(this, { masks, edits: this.store.pitch_edits });
  }

  chunk(kind, index) {
    const id = `${kind}/${index}`;
    let entry = this.chunks.get(id);
    if (!entry) {
      entry = {};
      entry.promise = request(`${this.store.path}/${id}`, "GET", undefined, this.signal)
        .then(async (response) => (entry.data = new ARRAYS[kind](await response.arrayBuffer())))
        .finally(() => this.dispatchEvent(new Event("loaded")));
      entry.promise.catch(() => setTimeout(() => this.chunks.delete(id), 3000));
    }
    this.chunks.delete(id);
    this.chunks.set(id, entry);
    if (this.chunks.size > KEPT_CHUNKS) this.chunks.delete(this.chunks.keys().next().value);
    return entry;
  }

  /**
   * For drawing: what is there now. A browser has few connections, so pictures never take them all from sound and
   * edits.
   */
  peek(kind, index) {
    if (this.chunks.has(`${kind}/${index}`)) return this.chunk(kind, index).data;
    const lane = kind === "pitch" ? "slow" : "quick";
    if (this.error || (this[lane] ?? 0) >= (kind === "pitch" ? 1 : 2)) return undefined;
    this[lane] = (this[lane] ?? 0) + 1;
    const free = () => (this[lane]--, this.dispatchEvent(new Event("loaded")));
    this.chunk(kind, index).promise.then(free, free);
    return undefined;
  }

  /** Values `start` up to `stop` of a series that has `size` in each chunk. */
  async gather(kind, size, start, stop) {
    const values = new Float32Array(stop - start);
    for (let index = Math.max(0, Math.floor(start / size)); index * size < stop; index++) {
      const data = await this.chunk(kind, index).promise;
      const first = Math.max(start, index * size);
      values.set(data.subarray(first - index * size, stop - index * size), first - start);
    }
    return values;
  }

  async samples(kind, start, stop) {
    return (await this.gather(kind, CHUNK, start, stop)).map((value) => value / 32768);
  }

  /** Writes a person's corrections over the pitch of the frames from `first` on. */
  corrected(hertz, first) {
    for (const { frame, hz } of this.store.pitch_edits) {
      const [start, stop] = [Math.max(frame, first), Math.min(frame + hz.length, first + hertz.length)];
      if (start < stop) hertz.set(hz.slice(start - frame, stop - frame), start - first);
    }
    return hertz;
  }

  async pitch(first, stop) {
    return this.corrected(await this.gather("pitch", 100 * CHUNK_S, first, stop), first);
  }
}
