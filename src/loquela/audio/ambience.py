"""What a recording sounds like apart from what is said in it. How many pauses there are, or how long, is never kept."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from scipy import fft
from scipy.ndimage import binary_erosion

from loquela.audio.frames import DIGITAL_SILENCE_DB
from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Floats, Sound
from loquela.audio.spectra import HERTZ, decibels, power_of, power_spectra

SIZE = 2048
"""128 ms, which tells the harmonics of 50 Hz from those of 60 Hz."""
FINE_HZ = fft.rfftfreq(SIZE, 1 / RATE)
BAND_EDGES_HZ = (300, 600, 1200, 2400, 3600, 5000, 6500, 7600)

_PIECE_S, _PIECES = 10, 30
_BELOW_SPEECH_DB = 15
_ABOVE_FLOOR_DB, _UNDER_FLOOR_DB = 4, 8
_SILENT_BAND_DB = DIGITAL_SILENCE_DB - 5
"""Levels here are of a band, which holds about a third of the power of a flat noise."""
_FRAMES_AT_AN_END = 2
_STEP = 4
"""The frames over which a rise or fall is taken."""
_WINDOW = (np.hanning(SIZE) * np.sqrt(2 / SIZE / (0.375 * SIZE))).astype(np.float32)


class Ambience(Struct, frozen=True):
    """NaN where the recording does not show it, as when a vowel fills the file."""

    pauses: Floats
    """The mean spectrum of the pauses at `FINE_HZ`, in dB."""
    whole: Floats
    """That of all the sound, as a share of its power, in dB. It holds the voice."""
    grain: Floats
    """For each band, how rough the pauses' spectrum is at two scales. Codecs leave holes in it, and echoes lines."""
    decay: Floats
    """For each band, how fast the sound can fall as against how fast it can rise. A room slows only the fall."""
    floor_db: float
    speech_db: float


def ambience_of(recorded: Recorded) -> Ambience:
    """From at most five minutes, taken evenly from the whole recording."""
    pieces = list(_pieces(recorded))
    power = np.concatenate([_long_spectra(piece) for piece in pieces])
    level = decibels(power[:, (FINE_HZ >= 300) & (FINE_HZ < 3400)].sum(axis=1))
    power, level = power[level > _SILENT_BAND_DB], level[level > _SILENT_BAND_DB]
    unknown = np.full(len(FINE_HZ), np.nan, np.float32)
    bands = len(BAND_EDGES_HZ) - 1
    if not len(level):
        return Ambience(unknown, unknown, unknown[: 2 * bands], unknown[: 2 * bands], np.nan, np.nan)
    speech = float(np.quantile(level[level >= np.quantile(level, 0.99) - _BELOW_SPEECH_DB], 0.75))
    whole = decibels(power.sum(axis=0) / power.sum())
    quiet = level[level < speech - _BELOW_SPEECH_DB]
    if not len(quiet):
        return Ambience(unknown, whole, unknown[: 2 * bands], unknown[: 2 * bands], np.nan, speech)
    floor = float(np.quantile(quiet, 0.25, method="nearest"))
    chosen = (level <= min(floor + _ABOVE_FLOOR_DB, speech - _BELOW_SPEECH_DB)) & (level >= floor - _UNDER_FLOOR_DB)
    # Only the ends of each pause, so that a long one weighs no more than a short one.
    chosen &= ~binary_erosion(chosen, iterations=_FRAMES_AT_AN_END)
    scale = power[chosen].mean()  # so that the least level that can be told follows the gain
    pauses = decibels(power[chosen] / scale) + 10 * np.log10(scale)
    return Ambience(pauses.mean(axis=0), whole, _grain(pauses), _decay(pieces), float(level[chosen].mean()), speech)


def _pieces(recorded: Recorded) -> Iterator[Sound]:
    if recorded.duration_s <= _PIECE_S * _PIECES:
        yield recorded.read()
    else:
        for start in np.linspace(0, recorded.duration_s - _PIECE_S, _PIECES):
            yield recorded.read(start, start + _PIECE_S)


def _long_spectra(sound: Sound) -> Floats:
    if len(sound.samples) < SIZE:
        return np.zeros((0, len(FINE_HZ)), np.float32)
    return power_of(np.lib.stride_tricks.sliding_window_view(sound.samples, SIZE)[:: SIZE // 2] * _WINDOW, SIZE)


def _grain(pauses: Floats) -> Floats:
    """The typical frame's mean step in dB between bins 23 Hz apart, and between bins 190 Hz apart."""
    edges = np.searchsorted(FINE_HZ, BAND_EDGES_HZ)
    steps = [np.abs(pauses[:, gap:] - pauses[:, :-gap]) for gap in (3, 24)]
    each = np.hstack([np.add.reduceat(step, edges, axis=1)[:, :-1] / np.diff(edges) for step in steps])
    return np.asarray(np.median(each, axis=0), np.float32)


def _decay(pieces: list[Sound]) -> Floats:
    """Only changes whose louder end is speech count, so the noise under them and the pauses between matter little."""
    edges = np.searchsorted(HERTZ, BAND_EDGES_HZ)
    levels = [decibels(np.add.reduceat(np.concatenate(list(power_spectra(p))), edges, axis=1)[:, :-1]) for p in pieces]
    found = np.full((2, len(edges) - 1), np.nan, np.float32)
    for row, step in enumerate((_STEP, 2 * _STEP)):
        before = np.concatenate([level[:-step] for level in levels])
        after = np.concatenate([level[step:] for level in levels])
        for band, (first, second) in enumerate(zip(before.T, after.T, strict=True)):
            loud = np.maximum(first, second) > np.quantile(first, 0.99) - 20
            change = (second - first)[loud & (np.minimum(first, second) > _SILENT_BAND_DB)]
            if len(change) >= 20:
                fall, rise = np.quantile(change, [0.05, 0.95])
                found[row, band] = np.log(max(-fall, 0.5) / max(rise, 0.5))
    return found.ravel()
