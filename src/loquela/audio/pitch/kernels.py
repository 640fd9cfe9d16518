"""The tracker's loops over samples, lags and candidates."""

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import FRAMES_PER_SECOND, Doubles, Floats
from loquela.compiling import kernel

WAVE_RATE = 8000
"""Of the waveform, and of the lags of every view of periodicity."""
SPECTRUM_RATE = 4000
FFT_SIZE = 256
BINS = 112
LAGS = 144
CANDIDATES = 5
HOP = WAVE_RATE // FRAMES_PER_SECOND
BLOCK = 10
"""Frames over which power is averaged before the noise floor is taken as its minimum."""
MARGIN = 320
"""Samples of silence before and after the waveform."""
REACH = 4
"""Frames before and after a batch that its candidates look at."""
OFFSET_UNIT = 0.03
"""An offset is the natural log of a ratio of pitches, in this unit."""

# Each row is a view, a step in frames, a multiple of the candidate's period, and how far from that a peak is sought.
# The views are the long spectrum, what is new in it, the middle spectrum, and 10 and 20 ms of the waveform.
_LOOKS = np.array(
    [
        *[(view, 0, 1, 0.04) for view in range(5)],
        *[(3, step, 1, 0.06) for step in (-1, 1)],
        *[(2, step, 1, 0.07) for step in (-2, 2)],
        *[(1, step, 1, 0.1) for step in (-REACH, REACH)],
        *[(0, 0, multiple, 0) for multiple in (1 / 3, 1 / 2, 2)],
        (4, 0, 1 / 2, 0),
    ],
    np.float32,
)
OFFSETS = 11
"""The first looks seek a peak, and so give an estimate of pitch."""
WAVEFORM_LOOK = 4
_HARMONICS = np.array([0.5, 1, 1.5, 2, 3], np.float32)
FEATURES = OFFSETS + len(_LOOKS) + 2 * len(_HARMONICS) + 2

_SHORTEST_LAG = 6
_FREE_OCTAVES = 0.06
_LOWEST_HZ, _HIGHEST_HZ = 57, 1260
_SHORT_LAG_LEAD = (0.04 * np.log2(LAGS / np.maximum(1, np.arange(LAGS)))).astype(np.float32)
_RUMBLE_CUT = np.minimum(1, np.arange(BINS) * SPECTRUM_RATE / FFT_SIZE / 80).astype(np.float32)


@kernel
def remove_rumble(samples: Floats, out: Floats) -> None:
    """By a second-order Butterworth high-pass at 45 Hz."""
    x1 = x2 = np.float64(samples[0]) if len(samples) else 0.0
    y1 = y2 = 0.0
    for index in range(len(samples)):
        x = np.float64(samples[index])
        y = 0.975318 * (x - 2 * x1 + x2) + 1e-14 - 0.951246 * y2 + 1.950027 * y1  # the offset averts denormals
        out[index], x1, x2, y1, y2 = y, x, x1, y, y1


@kernel
def low_pass(wave: Floats, taps: Floats, out: Floats) -> None:
    for start in range(0, len(wave) - len(taps), 2048):
        part = out[len(taps) // 2 : -len(taps)][start : start + 2048]
        for tap in range(len(taps)):
            source, weight = wave[start + tap :], taps[tap]
            for index in range(len(part)):
                part[index] += weight * source[index]


@kernel
def cut_frames(samples: Floats, hop: int, window: Floats, frames: Floats) -> None:
    for frame in range(len(frames)):
        source = samples[frame * hop :]
        for index in range(len(window)):
            frames[frame, index] = source[index] * window[index]


@kernel
def square(pairs: Floats, power: Floats) -> None:
    for frame in range(len(power)):
        for place in range(power.shape[1]):
            real, imaginary = pairs[frame, np.uint64(2 * place)], pairs[frame, np.uint64(2 * place + 1)]
            power[frame, place] = real * real + imaginary * imaginary + np.float32(1e-14)


@kernel
def shape_spectra(long: Floats, middle: Floats, floor: Floats, first: int, rows: int, out: Floats) -> None:
    """Less the noise floor: the long spectrum, what is new in it, and the middle one; then how far above the floor."""
    least = np.float32(0.03)
    for row in range(rows):
        frame = min(max(first + row, 0), len(long) - 1)
        now, earlier, noise, brief = long[frame], long[max(0, frame - 3)], floor[frame // BLOCK], middle[frame]
        for place in range(BINS):
            cleaned = max(now[place] - noise[place] - noise[place], least * now[place])
            out[0, row, place] = np.sqrt(cleaned)
            out[1, row, place] = np.sqrt(max(cleaned - np.float32(0.6) * earlier[place], least * cleaned))
        for place in range(BINS):
            sharp = np.sqrt(max(brief[place] - noise[place] - noise[place], least * brief[place]))
            out[2, row, place] = sharp * np.sqrt(sharp)
            out[3, row, place] = now[place] / (now[place] + np.float32(100) * noise[place])
        for view in range(3):
            total = np.float32(0)
            for place in range(BINS):
                total += out[view, row, place] * _RUMBLE_CUT[place]
            for place in range(BINS):
                out[view, row, place] *= _RUMBLE_CUT[place] / total


@kernel
def compare_periods(
    wave: Floats, first: int, count: int, short: Floats, wide: Floats, sums: Floats, squares: Doubles
) -> None:
    """The correlation of the 10 and the 20 ms before each frame's centre with those one lag later, for each lag."""
    for row in range(len(short) + 2):
        near = wave[MARGIN + min(max(first + row - 1, 0), count - 1) * HOP - (HOP + LAGS) // 2 :]
        for index in range(HOP + LAGS):
            squares[index + 1] = squares[index] + near[index] * near[index]
        for lag in range(_SHORTEST_LAG // 2, LAGS):
            early = np.uint64((LAGS - lag) // 2)
            late, product = early + np.uint64(lag), np.float32(0)
            for step in range(np.uint64(HOP)):
                product += near[early + step] * near[late + step]
            sums[row, 0, lag] = product
            sums[row, 1, lag] = squares[early + np.uint64(HOP)] - squares[early]
            sums[row, 2, lag] = squares[late + np.uint64(HOP)] - squares[late]
    half, tiny = np.float32(0.5), np.float32(1e-20)
    for row in range(len(short)):
        before, now, after = sums[row], sums[row + 1], sums[row + 2]
        for lag in range(LAGS):
            short[row, lag] = now[0, lag] / np.sqrt(now[1, lag] * now[2, lag] + tiny)
        for lag in range(LAGS):
            first_power = now[1, lag] + half * (before[1, lag] + after[1, lag])
            second_power = now[2, lag] + half * (before[2, lag] + after[2, lag])
            product = now[0, lag] + half * (before[0, lag] + after[0, lag])
            wide[row, lag] = product / np.sqrt(first_power * second_power + tiny)


@kernel
def measure_pulses(smooth: Floats, wave: Floats, out: Floats) -> None:
    """The low band's power just before and just after each frame's centre, and the sharpest bend on each side."""
    for frame in range(len(out)):
        for side in range(2):
            start = MARGIN + frame * HOP + (side - 1) * HOP * 3 // 4
            low, full = smooth[start:], wave[start:]
            power = bend = np.float32(0)
            for index in range(HOP * 3 // 4):
                power += low[index] * low[index]
                bend = max(bend, abs(full[index] + full[index + 2] - np.float32(2) * full[index + 1]))
            out[frame, side], out[frame, 2 + side] = power / (HOP * 3 // 4), bend * bend


@kernel
def pick_candidates(views: Floats, candidates: Floats, heights: Floats, row: Floats) -> None:
    """The highest peaks of the views together, best first. A higher pitch has a small lead over its subharmonics."""
    for frame in range(len(candidates)):
        at = frame + REACH
        for lag in range(LAGS):
            spectral = np.float32(2) * views[0, at, lag] + views[1, at, lag] + views[2, at, lag]
            row[lag] = np.float32(0.2) * (spectral + views[4, at, lag])
        for slot in range(CANDIDATES):
            heights[slot] = -0.1
        for lag in range(_SHORTEST_LAG, LAGS - 1):
            before, peak, after = row[lag - 1], row[lag], row[lag + 1]
            if (before < peak) & (peak >= after):
                shift = 0.5 * (after - before) / (2 * peak - before - after + 1e-9)
                height = peak + 0.25 * (after - before) * shift + _SHORT_LAG_LEAD[lag]
                pitch, slot = WAVE_RATE / (lag + shift), CANDIDATES - 1
                if height > heights[slot] and _LOWEST_HZ <= pitch <= _HIGHEST_HZ:
                    while slot and heights[slot - 1] < height:
                        heights[slot], candidates[frame, slot] = heights[slot - 1], candidates[frame, slot - 1]
                        slot -= 1
                    heights[slot], candidates[frame, slot] = height, pitch


@kernel
def describe_candidates(views: Floats, spectra: Floats, candidates: Floats, out: Floats) -> None:
    """For each candidate: where each look finds its peak and how high, the levels of its harmonics, and its rank."""
    flat, one, half = views.reshape(-1), np.uint64(1), np.float32(0.5)
    for frame in range(len(candidates)):
        for slot in range(CANDIDATES):
            pitch = candidates[frame, slot]
            if not pitch:
                break
            period, features = np.float32(WAVE_RATE) / pitch, out[frame, slot]
            for look in range(len(_LOOKS)):
                origin = (int(_LOOKS[look, 0]) * views.shape[1] + frame + REACH + int(_LOOKS[look, 1])) * LAGS
                centre = min(period * _LOOKS[look, 2], np.float32(LAGS - 2))
                lag = int(centre + half)
                if look < OFFSETS:
                    step = 1 + int(centre * _LOOKS[look, 3] * half)
                    for stride in (step, step, 1):
                        here = flat[np.uint64(origin + lag)]
                        below = flat[np.uint64(origin + lag - stride)]
                        above = flat[np.uint64(origin + min(LAGS - 1, lag + stride))]
                        lag += stride * (int(above > max(here, below)) - int(below > max(here, above)))
                        lag = min(LAGS - 2, lag)
                while look == WAVEFORM_LOOK and lag < LAGS - 2 and flat[origin + lag + 1] > flat[origin + lag]:
                    lag += 1  # the spectra put a very low voice too high
                at = np.uint64(origin + lag)
                before, peak, after = flat[at - one], flat[at], flat[at + one]
                slope, bend, shift = half * (after - before), peak + peak - before - after, centre - np.float32(lag)
                if look < OFFSETS:
                    shift = min(np.float32(1.5), max(np.float32(-1.5), slope / max(bend, np.float32(1e-6))))
                    found = np.float32(lag) + shift
                    features[look] = np.float32(2 / OFFSET_UNIT) * (period - found) / (period + found)
                features[OFFSETS + look] = peak + shift * (slope - half * bend * shift)
            column = OFFSETS + len(_LOOKS)
            for multiple in _HARMONICS:
                place = min(BINS - 1, int(pitch * multiple * np.float32(FFT_SIZE / SPECTRUM_RATE) + half))
                features[column] = np.float32(4) * np.sqrt(spectra[0, frame + REACH, place])
                features[column + 1] = np.sqrt(spectra[3, frame + REACH, place])
                column += 2
            features[column], features[column + 1] = np.log(pitch / np.float32(250)), slot == 0


@kernel
def rectify(rows: Floats, biases: Floats, share: int) -> None:
    """Add a row of `biases` to each `share` rows, and set what is negative to 0."""
    for group in range(len(biases)):
        for row in range(group * share, (group + 1) * share):
            for column in range(rows.shape[1]):
                rows[np.uint64(row), column] = max(np.float32(0), rows[np.uint64(row), column] + biases[group, column])


@kernel
def best_path(
    octaves: Floats, gains: Floats, jump_cost: float, switch_cost: float, origins: NDArray[np.int8], scores: Doubles
) -> None:
    """The slot in each frame, or `CANDIDATES` for unvoiced, that gains most for its jumps and switches.

    `origins` has one more row and column than `gains`. The path is left in its first column, from the second row on.
    """
    for frame in range(len(gains) + 1):
        now, before = frame % 2, 1 - frame % 2
        for state in range(0 if frame < len(gains) else CANDIDATES, CANDIDATES + 1):
            voiced, best = state < CANDIDATES, -1e30
            for origin in range(CANDIDATES + 1):
                score = scores[before, origin]
                if voiced != (origin < CANDIDATES):
                    score -= switch_cost
                elif voiced and frame:
                    score -= jump_cost * max(0, abs(octaves[frame, state] - octaves[frame - 1, origin]) - _FREE_OCTAVES)
                if score > best:
                    best, origins[frame, state] = score, origin
            scores[now, state] = best + (gains[frame, state] if voiced else 0.0)
    state = CANDIDATES
    for frame in range(len(gains), 0, -1):
        origins[frame, 0] = state = origins[frame, state]
