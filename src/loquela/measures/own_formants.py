"""A speaker's formants, under a ceiling that is chosen from their own speech."""

import numpy as np
from msgspec import Struct

from loquela.audio.bandwidth import bandwidth_of
from loquela.audio.frames import Mask
from loquela.audio.sound import RATE, Floats
from loquela.measures.own_sound import OwnSound
from loquela.memory import Memory

_VOWEL_DB = 15
_TRIAL_RUNS, _TRIAL_RUN = 30, 20


class Formants(Struct):
    hertz: Floats
    """F1, F2 and F3 for each frame of the recording; NaN outside the speaker's voice, or if they were not found."""
    ceiling_hz: int


def vowel_frames(own: OwnSound) -> Mask:
    """The voiced frames within 15 dB of their utterance's loudest, which leaves out most voiced consonants."""
    return own.voiced & (own.tracks.intensity > own.loud_db[own.stretch] - _VOWEL_DB)


def own_formants(own: OwnSound, memory: Memory) -> Formants:
    """Tracked once for the three parts that ask."""
    vowels = vowel_frames(own)
    key = own.median_pitch_hz, np.packbits([own.voiced, vowels]).tobytes()
    rows, ceiling_hz = memory.recall("formants", key, tuple[Floats, int], lambda: _of_voiced_frames(own, vowels))
    hertz = np.full((len(vowels), 3), np.nan, np.float32)
    hertz[own.voiced] = rows
    return Formants(hertz, ceiling_hz)


def _of_voiced_frames(own: OwnSound, vowels: Mask) -> tuple[Floats, int]:
    """The ceiling is tried on up to six seconds of vowels, from all over the sample."""
    from loquela.audio.formants import choose_ceiling, formant_spectra, formants_of

    frames, trial = np.flatnonzero(vowels), np.zeros(len(vowels), bool)
    runs = np.arange(len(frames)) // _TRIAL_RUN
    trial[frames[runs % (1 + runs[-1] // _TRIAL_RUNS) == 0]] = True
    spectra = np.concatenate([formant_spectra(piece.sound, piece.frames) for piece in own.pieces(trial)])
    bandwidth_hz = bandwidth_of(spectra.sum(axis=0), RATE)
    hertz = np.empty((len(vowels), 3), np.float32)
    hertz[trial], ceiling_hz = choose_ceiling(spectra, pitch_hz=own.median_pitch_hz, bandwidth_hz=bandwidth_hz)
    for piece in own.pieces(own.voiced & ~trial):
        found = formants_of(formant_spectra(piece.sound, piece.frames), ceiling_hz, bandwidth_hz)
        hertz[piece.span.start + piece.frames] = found
    return hertz[own.voiced], ceiling_hz
