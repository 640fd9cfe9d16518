"""What a recording's sound shows of its room and equipment: noise, hum, clipping, bandwidth and reverberation."""

import numpy as np
from msgspec import Struct

from loquela.audio.clipping import clipped_samples
from loquela.audio.recorded import Recorded
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Floats
from loquela.audio.spectra import HERTZ, Frames, decibels, power_spectra
from loquela.audio.tracks import Tracks


class Conditions(Struct, frozen=True):
    """`None` where the recording does not show it, as when a vowel fills the file and leaves no pause."""

    snr_db: float | None
    """The level of voiced speech over that of the pauses."""
    clipped_pct: float
    """The share of voiced frames in which a peak is cut flat."""
    bandwidth_hz: float
    """Where the spectrum is cut off; at most 8000, since the sound is measured at 16 kHz."""
    reverberation_s: float | None
    """The time that sound takes to fall by 60 dB."""
    hum_db: float | None = None
    """The level of mains hum in the pauses, relative to voiced speech."""


def estimate_conditions(sound: Recorded, tracks: Tracks, frames: Frames | None = None) -> Conditions:
    """The conditions for the speech in these frames, or in all. The tracks are those of the same channel."""
    voiced = np.flatnonzero(~np.isnan(tracks.pitch))
    speech = voiced if frames is None else np.intersect1d(voiced, frames)
    clipped, spectrum, drops = [], np.zeros(len(HERTZ)), []
    for start, _, piece in sound.pieces(length_s=4, margin_s=0):
        clipped.append(start * FRAMES_PER_SECOND + clipped_samples(piece.samples) * FRAMES_PER_SECOND // RATE)
        power = np.concatenate(list(power_spectra(piece)))
        spectrum += power.sum(axis=0)
        level = decibels(power[:, 10:128].sum(axis=1))
        drops.append(level[:-10] - level[10:])
    drop = np.concatenate(drops)
    return Conditions(
        _snr(tracks, speech),
        100 * float(np.isin(speech, np.concatenate(clipped)).mean()) if len(speech) else 0.0,
        float(HERTZ[spectrum >= spectrum.max() * 10**-6.5][-1]),
        6 / max(3.0, float(np.quantile(drop, 0.98))) if len(drop) > 200 else None,
    )


def _snr(tracks: Tracks, speech: Frames) -> float | None:
    pauses: Floats = tracks.intensity[np.isnan(tracks.pitch)]
    if len(pauses) < 20 or not len(speech):
        return None
    return float(10 * np.log10(np.mean(10 ** (tracks.intensity[speech] / 10))) - np.quantile(pauses, 0.2))
