"""The sums behind the voice measures, for each of a speaker's utterances."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from loquela.audio.cepstrum import REACH, prominences
from loquela.audio.frames import DIGITAL_SILENCE_DB, Frames, near
from loquela.audio.harmonicity import harmonicity
from loquela.audio.periodicity import CEILING_HZ, periodic_pitch
from loquela.audio.perturbation import perturbations
from loquela.audio.pulses import find_pulses
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Doubles, Floats
from loquela.measures.own_sound import OwnSound, Piece

_FLOOR_HZ, _LOW_FLOOR_HZ, _LOW_VOICE_HZ = 75, 50, 80
_HEADROOM = 1.2
_NEAR_VOICE = 10
_BREAK_PERIODS = 1.25


class Terms:
    """For each term, its sum and its count in each stretch, as two rows."""

    def __init__(self, own: OwnSound) -> None:
        self._own = own
        self.sums: dict[str, Doubles] = defaultdict(lambda: np.zeros((2, len(own.utterances))))
        self._floor_hz = _FLOOR_HZ if own.median_pitch_hz >= _LOW_VOICE_HZ else _LOW_FLOOR_HZ
        self._last_pulse = np.zeros(0)
        # The cepstrum's long window must hold no other speaker, and every second frame is enough for it.
        self._whole = ~near(~own.own, REACH, ends=True) & (own.tracks.intensity > DIGITAL_SILENCE_DB)
        self._whole[::2] = False
        for piece in own.pieces(own.own):
            self._add("frame", piece.span.start + piece.frames, np.ones(len(piece.frames)))
            self._add_cepstra(piece)
            peaks = self._peaks(piece)
            heard = piece.frames[peaks[piece.frames] > 0]
            if len(heard):
                levels = harmonicity(piece.sound, heard, peaks[heard], floor_hz=self._floor_hz)
                self._add("hnr", piece.span.start + heard, levels)
                self._add_cycles(piece, heard, peaks)

    def _add(self, term: str, frames: Frames, values: NDArray[np.floating]) -> None:
        stretches = self._own.stretch[frames]
        kept = (stretches >= 0) & ~np.isnan(values)
        self.sums[term] += [np.bincount(stretches[kept], of, len(self._own.utterances)) for of in (values[kept], None)]

    def _peaks(self, piece: Piece) -> Floats:
        """For each frame, the peak of its utterance's voice, so that a bang or a louder speaker silences nothing."""
        stretches, voiced = self._own.stretch[piece.span], self._own.voiced[piece.span]
        starts = np.maximum(0, (2 * np.arange(len(voiced)) - 1) * (RATE // FRAMES_PER_SECOND // 2))
        heights, peaks = np.maximum.reduceat(np.abs(piece.sound.samples), starts), np.zeros(len(voiced), np.float32)
        for stretch in np.unique(stretches[voiced]):
            ordered = np.sort(heights[voiced & (stretches == stretch)])
            peaks[stretches == stretch] = min(ordered[-1], 2 * ordered[int(0.95 * len(ordered))])
        return peaks

    def _add_cepstra(self, piece: Piece) -> None:
        frames = piece.frames[self._whole[piece.span][piece.frames]]
        places = piece.span.start + frames
        voiced = self._own.voiced[places]
        found = prominences(piece.sound, frames, np.where(voiced, self._own.tracks.pitch[places], 0))
        for term, levels in zip(("cpp", "cpps"), found, strict=True):
            self._add(term, places, levels)
            self._add(f"{term}_voiced", places[voiced], levels[voiced])

    def _add_cycles(self, piece: Piece, frames: Frames, peaks: Floats) -> None:
        own, voiced = self._own, self._own.voiced[piece.span]
        frames = frames[near(voiced, _NEAR_VOICE)[frames]]
        ceiling_hz = max(CEILING_HZ, _HEADROOM * float(np.quantile(own.tracks.pitch[piece.span][voiced], 0.98)))
        pitch = np.full(len(voiced), np.nan, np.float32)
        pitch[frames] = periodic_pitch(
            piece.sound, frames, peaks[frames], floor_hz=self._floor_hz, ceiling_hz=ceiling_hz
        )
        times, amplitudes = find_pulses(piece.sound, pitch)
        times += piece.span.start / FRAMES_PER_SECOND
        places = self._frames_at(times)
        for term, values in perturbations(times, amplitudes).items():
            self._add(term, places, values)
        times = np.append(self._last_pulse, times[own.own[places]])
        places, gaps, self._last_pulse = self._frames_at(times), np.diff(times), times[-1:]
        breaks = (gaps > _BREAK_PERIODS / self._floor_hz) & (np.diff(own.run[places]) == 0)
        self._add("break", places[1:][breaks], gaps[breaks])

    def _frames_at(self, times: Doubles) -> Frames:
        return np.asarray(np.rint(times * FRAMES_PER_SECOND).clip(0, len(self._own.voiced) - 1), np.intp)
