"""The harmonics-to-noise ratio by forward cross-correlation over one longest period (Boersma 1993)."""

import numpy as np

from loquela.audio.frames import Frames
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Doubles, Floats, Sound
from loquela.compiling import inner_kernel, kernel

_SILENCE = 0.1
_HOP = RATE // FRAMES_PER_SECOND
_HIGHEST_DB = 90
_STEPS, _DEPTH = 16, 140


def harmonicity(sound: Sound, frames: Frames, peaks: Floats, *, floor_hz: int) -> Doubles:
    """In dB for each of these frames. NaN where it is silent, judged against the peak amplitude given for the frame."""
    samples = sound.resampled(RATE).samples.astype(np.float64)
    longest, found = RATE // floor_hz, np.zeros(len(frames))
    _correlate(samples, frames * _HOP, _SILENCE * peaks.astype(np.float64), _SINCS, found, *np.zeros((2, 2 * longest)))
    found = np.minimum(np.where(found > 0, found, np.nan), 1 - 10 ** (-_HIGHEST_DB / 10))
    return np.asarray(10 * np.log10(found / (1 - found)))


def _windowed_sincs() -> Doubles:
    """For each depth, and each step of the way from one sample to the next, the weights of the samples around."""
    depths = np.arange(1, _DEPTH + 1)[:, None, None]
    steps, taps = np.arange(_STEPS)[:, None] / _STEPS, np.arange(1 - _DEPTH, _DEPTH + 1)
    reach = np.where(taps > 0, depths + 1 - steps, depths + steps)
    return np.asarray(np.sinc(taps - steps) * np.cos(np.pi / 2 * (taps - steps) / reach) ** 2)


_SINCS = _windowed_sincs()


@kernel
def _correlate(
    samples: Doubles,
    centres: Frames,
    silences: Doubles,
    sincs: Doubles,
    found: Doubles,
    centred: Doubles,
    mirrored: Doubles,
) -> None:
    """Each frame's highest correlation with what follows it, or 0. The last two arrays are as long as two periods."""
    longest = len(centred) // 2
    size = 2 * (longest // 2 - 1)
    mirrored = mirrored[: 2 * size + 1]
    for frame in range(len(centres)):
        if not longest <= centres[frame] <= len(samples) - longest:
            continue
        part, mean, peak, energy = samples[centres[frame] - longest :], 0.0, 0.0, 1e-30
        for index in range(2 * longest):
            mean += part[index]
        for index in range(2 * longest):
            centred[index] = part[index] - mean / (2 * longest)
        for index in range(size):
            peak, energy = max(peak, abs(centred[index + longest // 2 + 2])), energy + centred[index] * centred[index]
        needed = 2 - peak / silences[frame]
        if needed >= 1:
            continue
        other_energy = energy
        for lag in range(size + 1):
            other, product = centred[lag:], 0.0
            for index in range(size):
                product += centred[index] * other[index]
            mirrored[size + lag] = mirrored[size - lag] = product / np.sqrt(energy * max(other_energy, 1e-30))
            other_energy += other[size] * other[size] - other[0] * other[0]
        best = 0.0
        for place in range(size + 2, 2 * size):
            before, top, after = mirrored[place - 1], mirrored[place], mirrored[place + 1]
            if before < top >= after and top + 0.3 * (2 * top - before - after) > best and top > 0:
                best = max(best, _summit(mirrored, place, 0.5 * (after - before) / (2 * top - before - after), sincs))
        found[frame] = best if best > needed else 0.0


@inner_kernel
def _summit(values: Doubles, place: int, shift: float, sincs: Doubles) -> float:
    """The height of a peak between samples: a parabola through three close points of the sinc interpolation."""
    before = top = after = 0.0
    for step in range(-1, 2):
        nearest = int((place + shift) * _STEPS + 0.5) + step
        left, fraction = nearest // _STEPS, nearest % _STEPS
        depth = min(_DEPTH, len(values) - 1 - left)
        near, weights = values[left + 1 - depth :], sincs[depth - 1, fraction, _DEPTH - depth :]
        before, top, after = top, after, 0.0
        for index in range(2 * depth):
            after += near[index] * weights[index]
    bend = 2 * top - before - after
    height = top + (after - before) ** 2 / (8 * bend) if abs(after - before) < 8 * bend else max(before, top, after)
    return min(height, 1 / height)
