"""Glottal pulses by waveform matching, as Praat's manual describes them, and the amplitude of each."""

import numpy as np

from loquela.audio.frames import Frames, runs_of
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Doubles, Floats, Sound
from loquela.compiling import inner_kernel, strict_kernel

_HOP = RATE // FRAMES_PER_SECOND
_WEAKEST_MATCH = 0.3
_WEAKEST_MATCH_OUTSIDE = 0.7
_AMPLITUDE_REACH = 0.2


def find_pulses(sound: Sound, pitch: Floats) -> tuple[Doubles, Doubles]:
    """The time in seconds of each cycle of the voiced frames, and its amplitude (NaN for the first and last)."""
    samples = sound.resampled(RATE).samples.astype(np.float64)
    edges = runs_of(~np.isnan(pitch))
    places = np.zeros(int(2 * np.nansum(pitch) / FRAMES_PER_SECOND) + 4 * len(edges))
    places = np.sort(places[: _follow(samples, pitch.astype(np.float64), edges, places)])
    amplitudes = np.zeros(len(places))
    _measure(samples, places, amplitudes)
    return places / RATE, amplitudes


@strict_kernel
def _follow(samples: Doubles, pitch: Doubles, runs: Frames, places: Doubles) -> int:
    """From the highest peak in the middle of each voiced run, step outwards a cycle at a time. Returns the count."""
    count, covered = 0, -1e9
    for run in range(len(runs)):
        first, last = runs[run, 0], runs[run, 1] - 1
        middle, half = 0.5 * (first + last) * _HOP, 0.5 * RATE / pitch[(first + last) // 2]
        peak = min(int(middle), len(samples) - 1)
        for index in range(max(0, int(middle - half) + 1), min(len(samples), int(middle + half) + 1)):
            if abs(samples[index]) > abs(samples[peak]):
                peak = index
        places[count], count, latest = peak, count + 1, float(peak)
        for direction in (-1, 1):
            place, inside = float(peak), True
            while inside and count < len(places) - 2 * (len(runs) - run):
                frame = min(max(place / _HOP, first), last)
                before = int(frame)
                period = RATE / (pitch[before] + (frame - before) * (pitch[min(before + 1, last)] - pitch[before]))
                lag, match = _best_match(samples, place, period, direction)
                place += lag
                inside = first - 0.5 <= place / _HOP <= last + 0.5
                if match > (_WEAKEST_MATCH if inside else _WEAKEST_MATCH_OUTSIDE) and place - covered > 0.8 * period:
                    places[count], count, latest = place, count + 1, max(latest, place)
        covered = latest
    return count


@inner_kernel
def _best_match(samples: Doubles, place: float, period: float, direction: int) -> tuple[float, float]:
    """How far away, within a fifth of a period of the next cycle, the cycle at this place is most alike; and how."""
    start, stop = int(place - period / 2 + 0.5), int(place + period / 2 + 0.5) + 1
    nearest, farthest = int(0.8 * period), int(1.25 * period) + 1
    found, best = direction * period, -1.0
    if min(start, start + direction * farthest) < 0 or max(stop, stop + direction * farthest) > len(samples):
        return found, best
    cycle, energy = samples[start:stop], 1e-30
    for index in range(len(cycle)):
        energy += cycle[index] * cycle[index]
    before = peak = 2.0
    for lag in range(nearest, farthest + 1):
        other, product, other_energy = samples[start + direction * lag :], 0.0, 1e-30
        for index in range(len(cycle)):
            product += cycle[index] * other[index]
            other_energy += other[index] * other[index]
        after = product / np.sqrt(energy * other_energy)
        if before < peak >= after and peak > best:
            shift = 0.5 * (after - before) / (2 * peak - before - after)
            found, best = direction * (lag - 1 + shift), peak
        before, peak = peak, after
    return found, best


@strict_kernel
def _measure(samples: Doubles, places: Doubles, amplitudes: Doubles) -> None:
    """The RMS under a Hann window that reaches a fifth of the way to each neighbouring pulse."""
    for pulse in range(len(places)):
        place, power, weights = places[pulse], 0.0, 0.0
        if 0 < pulse < len(places) - 1 and places[pulse + 1] - places[pulse - 1] < 0.05 * RATE:
            left, right = _AMPLITUDE_REACH * (place - places[pulse - 1]), _AMPLITUDE_REACH * (places[pulse + 1] - place)
            for index in range(int(place - left) + 1, int(place + right) + 1):
                weight = (1 + np.cos(np.pi * (index - place) / (left if index < place else right))) ** 2
                power, weights = power + weight * samples[index] ** 2, weights + weight
        amplitudes[pulse] = np.sqrt(power / weights)
