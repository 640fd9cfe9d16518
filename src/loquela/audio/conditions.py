"""What a recording's sound shows of its room and equipment: noise, hum, clipping, bandwidth and reverberation."""

import numpy as np
from msgspec import Struct

from loquela.audio.bandwidth import bandwidth_of
from loquela.audio.clipping import clipped_frames
from loquela.audio.frames import DIGITAL_SILENCE_DB, Frames, Mask, near
from loquela.audio.recorded import Recorded
from loquela.audio.reverberation import decay_statistics, reverberation
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Floats, Sound
from loquela.audio.spectra import HERTZ, decibels, power_spectra
from loquela.audio.tracks import Tracks

_BLOCK = 8 * FRAMES_PER_SECOND
_MOST_BLOCKS = 40
_CLEAR_OF_VOICE = 5
_FEWEST_PAUSE_FRAMES = 10
_VOICE_DB = 28
_STEADY_DB = 6
_HOARSE_DB = 5
_HUM_WINDOW = np.hanning(RATE // 4).astype(np.float32)
_HUM_STEP_HZ = 2
_HUM_REACH = 12


class Conditions(Struct, frozen=True):
    """`None` where the recording does not show it, as when a vowel fills the file and leaves no pause."""

    snr_db: float | None
    """The level of voiced speech over that of the steady noise in the pauses."""
    clipped_pct: float
    """The share of voiced frames in which a peak is cut flat."""
    bandwidth_hz: float
    """Where the spectrum is cut off; at most 8000, since the sound is measured at 16 kHz."""
    reverberation_s: float | None
    """The time that sound takes to fall by 60 dB; at least 0.1."""
    clarity_db: float | None
    """C50: the sound that arrives within 50 ms over that which comes later; at most 30."""
    hum_db: float | None
    """How far the strongest harmonic of 50 or 60 Hz stands out from the noise beside it, in the pauses."""


def estimate_conditions(sound: Recorded, tracks: Tracks, frames: Frames | None = None) -> Conditions:
    """The conditions for the speech in these frames, or in all. The tracks are those of the same channel.

    Noise and hum are taken from all pauses. Of a long recording, some five minutes are read, evenly spread.
    """
    voiced = ~np.isnan(tracks.pitch)
    if voiced.any() and (
        frames is None or len(frames)
    ):  # what is periodic far below the voices is hum, or a talker in the background
        voiced &= (
            tracks.intensity > np.quantile(tracks.intensity[voiced if frames is None else frames], 0.9) - _VOICE_DB
        )
    speech = np.flatnonzero(voiced) if frames is None else frames[voiced[frames]]
    pauses = ~near(voiced, _CLEAR_OF_VOICE)
    noise_db = _noise_level(tracks.intensity, pauses)
    quiet = ~near(~pauses | (tracks.intensity > (noise_db or -np.inf) + _STEADY_DB), _HUM_REACH)
    quiet[:_HUM_REACH] = quiet[-_HUM_REACH:] = False
    spectrum, decays, hums = np.zeros(len(HERTZ)), [], []
    for start, stop in _blocks(speech, len(voiced)):
        piece = sound.read(start / FRAMES_PER_SECOND, stop / FRAMES_PER_SECOND)
        piece = Sound(piece.samples - piece.samples.mean(), RATE)
        power = np.concatenate(list(power_spectra(piece)))
        power[tracks.intensity[start:stop] < DIGITAL_SILENCE_DB] = 0
        spectrum += power[2:-2].sum(axis=0)
        if len(speech) and (statistics := decay_statistics(power)) is not None:
            decays.append(statistics)
        still = np.flatnonzero(quiet[start:stop])[::_HUM_REACH]
        hums += [power[:, :300] for power in power_spectra(piece, still, window=_HUM_WINDOW, size=RATE // _HUM_STEP_HZ)]
    reverberation_s, clarity_db = reverberation(np.array(decays)) if decays else (None, None)
    return Conditions(
        None if noise_db is None or not len(speech) else _over_noise(tracks.intensity[speech], noise_db),
        100 * float(is_clipped(sound)[speech].mean()) if len(speech) else 0.0,
        bandwidth_of(spectrum, RATE),
        reverberation_s,
        clarity_db,
        _hum(np.concatenate(hums)),
    )


def is_clipped(sound: Recorded) -> Mask:
    """For each frame, whether a peak is cut flat."""
    clipped = np.zeros(round(sound.duration_s * FRAMES_PER_SECOND) + 2, bool)
    media = sound.media
    clipped[media.clipped_frames(sound.channel) if media else clipped_frames(sound.read().samples, RATE)] = True
    return clipped


def _blocks(speech: Frames, count: int) -> list[tuple[int, int]]:
    """Stretches of up to 8 s that hold some of the speech; where there is none, any."""
    edges = np.linspace(0, count, -(-max(1, count) // _BLOCK) + 1).astype(int)
    held = np.diff(np.searchsorted(speech, edges))
    chosen = np.flatnonzero(held >= held.max() / 4)
    return [(edges[block], edges[block + 1]) for block in chosen[:: -(-len(chosen) // _MOST_BLOCKS)]]


def _noise_level(everywhere: Floats, pauses: Mask) -> float | None:
    """The mean power of the pauses that are near the quietest. Consonants, breaths and knocks lie above them."""
    levels = everywhere[pauses]
    if len(levels) < _FEWEST_PAUSE_FRAMES or (floor := np.quantile(levels, 0.2)) < DIGITAL_SILENCE_DB:
        return None
    # In a short clip the only "pause" may be a long /s/, which some closure undercuts.
    if len(levels) < FRAMES_PER_SECOND and floor > np.quantile(everywhere[2:-2], 0.01) + _STEADY_DB:
        return None
    # In a vowel that fills its file it may be a stretch too hoarse to track, which is as loud as some of the voice.
    if not (pauses[0] or pauses[-1]) and floor > np.quantile(everywhere[~pauses], 0.25) - _HOARSE_DB:
        return None
    return float(10 * np.log10(np.mean(10 ** (levels[np.abs(levels - floor) < _STEADY_DB] / 10))))


def _over_noise(levels: Floats, noise_db: float) -> float:
    return float(10 * np.log10(max(0.1, np.mean(10 ** ((levels - noise_db) / 10)) - 1)))


def _hum(power: Floats) -> float | None:
    if len(power) < 3:
        return None
    levels, found = decibels(power.mean(axis=0)), {}
    for mains in (50, 60):
        lines = np.arange(1, 9)[:, None] * mains // _HUM_STEP_HZ
        beside = np.maximum(*(np.median(levels[lines + side * np.arange(5, 12)], axis=1) for side in (-1, 1)))
        found[mains] = np.sort(levels[lines[:, 0]] - beside)
    mains = max(found, key=lambda mains: found[mains][-3:].sum())
    return max(0.0, float(found[mains][-1]))
