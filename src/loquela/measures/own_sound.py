"""The target speaker's own sound, read a piece at a time, for the measures that need more than the tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from loquela.audio.frames import DIGITAL_SILENCE_DB, Frames, Mask, near
from loquela.audio.recorded import Recorded
from loquela.audio.sound import FRAMES_PER_SECOND, Floats, Sound
from loquela.audio.tracks import Tracks
from loquela.measures.declaration import Column, Missing, Sample
from loquela.measures.own_speech import once_per_sample
from loquela.measures.own_voice import WHISPERED, own_voice
from loquela.measures.wording import LONGER

FEWEST_FRAMES = 10
MINIMUM = f"{1000 * FEWEST_FRAMES // FRAMES_PER_SECOND} ms of voice"
MOST_CLIPPED_PCT = 25

_PIECE = 30 * FRAMES_PER_SECOND
_MARGIN = 10
_SURELY_VOICED_SHARE, _LEAST_HARMONICITY_DB = 0.8, 4
_SOUNDING_DB = 25
_LONGEST_CONSONANT = 20

CLIPPED = Missing(
    f"The recording is clipped: the peaks are cut off in over {MOST_CLIPPED_PCT}% of the voiced speech.",
    "Record again with the input level turned down.",
)
_TOO_SHORT = Missing(f"The sound is too short: the minimum length is {MINIMUM}.", LONGER)
_SILENT = Missing("The recording is silent where this speaker should be heard.", "Check the file and the times.")
_UNVOICED = Missing(
    f"The sound is whispered, only noise, or too briefly voiced: the minimum length is {MINIMUM}.",
    "Listen to the recording, and record the speaker's ordinary voice for longer.",
)


@dataclass(frozen=True)
class Piece:
    sound: Sound
    span: slice
    """Its frames among those of the recording."""
    frames: Frames
    """The wanted ones, counted from its own start."""


@dataclass(frozen=True)
class OwnSound:
    """The arrays have one value for each frame of the recording."""

    sound: Recorded
    tracks: Tracks
    utterances: list[int | None]
    """Each stretch's index in the transcript."""
    stretch: NDArray[np.int32]
    """The stretch that a frame is in, or -1 where it is not the speaker's."""
    voiced: Mask

    @cached_property
    def own(self) -> Mask:
        return self.stretch >= 0

    @cached_property
    def run(self) -> NDArray[np.int32]:
        """A number that changes wherever the stretch does, or is interrupted."""
        return np.cumsum(np.diff(self.stretch, prepend=-1) != 0, dtype=np.int32)

    @cached_property
    def loud_db(self) -> Floats:
        """The level that each stretch's loudest 5% of voice pass. One more, infinite, stands for other frames."""
        stretches, levels = self.stretch[self.voiced], self.tracks.intensity[self.voiced]
        counts = np.bincount(stretches, minlength=len(self.utterances) + 1)
        places = np.cumsum(counts) - 1 - counts // 20
        return np.where(counts, levels[np.lexsort((levels, stretches))][places], np.float32(np.inf))

    @cached_property
    def sounding(self) -> Mask:
        """Speech rather than pause: the voice, and what is near it, within 25 dB of it and above the noise."""
        levels = self.tracks.intensity
        pauses = levels[np.isnan(self.tracks.pitch)]
        least = np.maximum(self.loud_db - _SOUNDING_DB, np.quantile(pauses, 0.2) + 4 if len(pauses) else -np.inf)
        return self.voiced | (self.own & near(self.voiced, _LONGEST_CONSONANT) & (levels > least[self.stretch]))

    @cached_property
    def median_pitch_hz(self) -> float:
        return float(np.median(self.tracks.pitch[self.voiced]))

    @cached_property
    def clipped_pct(self) -> NDArray[np.float64]:
        """Of the voiced frames of each stretch, and last of all of them together."""
        from loquela.audio.conditions import is_clipped

        clipped = is_clipped(self.sound)[: len(self.voiced)][self.voiced]
        hit, voiced = (np.bincount(self.stretch[self.voiced], of, len(self.utterances)) for of in (clipped, None))
        return np.append(100 * hit / np.maximum(1, voiced), 100 * clipped.mean())

    def pieces(self, wanted: Mask) -> Iterator[Piece]:
        """Up to half a minute at a time, with margins, and cut where the voice is off if it ever is."""
        frames = np.flatnonzero(wanted)
        while len(frames):
            stop = frames[0] + _PIECE
            if stop <= frames[-1]:
                off = np.flatnonzero(~near(self.voiced[stop - _PIECE // 2 : stop], 3, ends=True))
                stop += off[-1] - _PIECE // 2 if len(off) else 0
            these, frames = np.split(frames, [np.searchsorted(frames, stop)])
            start, end = max(0, int(these[0]) - _MARGIN), min(len(wanted), int(these[-1]) + 1 + _MARGIN)
            sound = self.sound.read(start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND)
            yield Piece(Sound(sound.samples - sound.samples.mean(), sound.rate), slice(start, end), these - start)

    def column(self, sample: Sample, values: NDArray[np.number]) -> Column:
        """One value for each stretch as a column of the utterance table; empty where it has too little voice."""
        column: Column = [None] * len(sample.transcript.utterances)
        enough = np.bincount(self.stretch[self.voiced], minlength=len(self.utterances)) >= FEWEST_FRAMES
        for index, value, kept in zip(self.utterances, values.tolist(), enough & np.isfinite(values), strict=True):
            if index is not None and kept:
                column[index] = value
        return column


@once_per_sample
def own_sound(sample: Sample) -> OwnSound | Missing:
    """Missing where there is no voice to measure."""
    if isinstance(found := own_voice(sample), Missing):
        return found
    assert sample.sound is not None
    tracks, stretches = found
    stretch, voiced = np.full(len(tracks.pitch), -1, np.int32), np.zeros(len(tracks.pitch), bool)
    for number, one in enumerate(stretches):
        stretch[one.frames], voiced[one.voiced] = number, True
    levels = tracks.intensity[stretch >= 0]
    if len(levels) < FEWEST_FRAMES:
        return _TOO_SHORT
    if levels.max() < DIGITAL_SILENCE_DB + 20:
        return _SILENT
    if voiced.sum() < FEWEST_FRAMES:
        return _UNVOICED
    own = OwnSound(sample.sound, tracks, [one.utterance for one in stretches], stretch, voiced)
    return WHISPERED if _whispered(own) else own


def _whispered(own: OwnSound) -> bool:
    """The waveform's measures ask more than those of pitch: much of the loud sound has no pitch, and little repeats."""
    levels = own.tracks.intensity
    if own.voiced[own.own & (levels >= np.median(levels[own.voiced]))].mean() > _SURELY_VOICED_SHARE:
        return False
    from loquela.audio.harmonicity import harmonicity

    found = []
    for piece in own.pieces(own.voiced):
        frames = piece.frames[:: 1 + len(piece.frames) // 200]
        found.append(harmonicity(piece.sound, frames, np.full(len(frames), 1e-9, np.float32), floor_hz=60))
    return bool(np.mean(np.concatenate(found) > _LEAST_HARMONICITY_DB) < 0.5)


def unclipped_sound(sample: Sample) -> OwnSound | Missing:
    """Missing too where clipping has changed the waveform."""
    own = own_sound(sample)
    return CLIPPED if isinstance(own, OwnSound) and own.clipped_pct[-1] > MOST_CLIPPED_PCT else own
