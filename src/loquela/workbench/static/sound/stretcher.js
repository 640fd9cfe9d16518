// Slower speech at the same pitch, by waveform-similarity overlap-add (Verhelst and Roelands 1993).

const HOP = 240;
const SEARCH = 120;
const FADE = Float32Array.from({ length: HOP }, (_, i) => 0.5 - 0.5 * Math.cos((Math.PI * (i + 0.5)) / HOP));

/** How many samples beyond both ends of a stretch it may read. */
export const MARGIN = 2 * HOP + 2 * SEARCH;

/**
 * The samples from `start` to `stop`, drawn out. `samples` begins `MARGIN` before `start`.
 * `follows` is where the sound last played would have gone on; the result gives it for the next call.
 */
export function stretched(samples, start, stop, speed, follows = start) {
  const hops = Math.max(1, Math.round((stop - start) / speed / HOP));
  const out = new Float32Array(hops * HOP);
  let natural = follows - start + MARGIN;
  for (let hop = 0; hop < hops; hop++) {
    const wanted = MARGIN + Math.round((hop * (stop - start)) / hops);
    let [best, bestScore] = [wanted, 0];
    for (let place = wanted - SEARCH; place <= wanted + SEARCH; place++) {
      let [product, energy] = [0, 1e-9];
      for (let i = 0; i < HOP; i += 2) {
        product += samples[natural + i] * samples[place + i];
        energy += samples[place + i] ** 2;
      }
      if (product / Math.sqrt(energy) > bestScore) [best, bestScore] = [place, product / Math.sqrt(energy)];
    }
    for (let i = 0; i < HOP; i++)
      out[hop * HOP + i] = samples[natural + i] * (1 - FADE[i]) + samples[best + i] * FADE[i];
    natural = best + HOP;
  }
  return { out, follows: natural + start - MARGIN };
}
