"""How a speaker's pitch, loudness and rate follow a partner's, and how closely an echo copies its source's melody."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from loquela.audio.frames import Frames
from loquela.audio.tracks import Tracks
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.interaction.echoes import EXACT, find_echoes
from loquela.measures.interaction.exchanges import NO_PARTNER, has_partner, replies
from loquela.measures.own_speech import FILTERS
from loquela.measures.own_voice import own_voice
from loquela.measures.wording import column, mean, too_few
from loquela.transcript import Kind, Utterance

_FEWEST_EXCHANGES = 10
_FEWEST_ECHOES = 3
_FEWEST_FRAMES = 10
_POINTS = 30
_FLAT_ST = 0.25
_WITHIN_S = 10.0
_LEVITAN, _KISS, _NEEDS = "Levitan and Hirschberg 2011", "Kiss 2017, ch. 10", "audio and both speakers' times"
_FEATURES = {"pitch": "median pitch in semitones", "loudness": "mean voiced level", "rate": "syllables a second"}
_EXCHANGES, _ECHOES = f"{_FEWEST_EXCHANGES} changes of turn", f"{_FEWEST_ECHOES} exact echoes"
_UNTIMED = Missing("The partner's or the speaker's utterances have no times.", "Link the transcript to its recording.")
_CONSTANT = Missing("One speaker's values do not vary.", "Check the times of the utterances.")

# fmt: off
MEASURES = (
    *(
        Measure(f"{name}_entrainment", f"Entrainment of {name}", "r",
                f"Synchrony: the correlation of {what} between the end of a partner's turn and the speaker's reply, "
                "each about that person's mean in the recording.", _LEVITAN, _NEEDS, minimum=_EXCHANGES)
        for name, what in _FEATURES.items()
    ),
    *(
        Measure(f"{name}_convergence", f"Convergence of {name}", "r",
                f"The correlation of time with how close those two values of {name} are; positive if they draw "
                "together.",
                _LEVITAN, _NEEDS, minimum=_EXCHANGES)
        for name in _FEATURES
    ),
    Measure("echo_pitch_r", "Melody copied in echoes", "r",
            "The correlation of an exact echo's pitch contour with its source's, both stretched to one length; the "
            "mean.",
            _KISS, _NEEDS, per_utterance=True, minimum=_ECHOES),
    Measure("echo_pitch_distance_st", "Distance of an echo's melody", "semitones",
            "The root mean square difference of those contours, each about its own mean; the mean.", _KISS, _NEEDS,
            per_utterance=True, minimum=_ECHOES),
    Measure("reply_pitch_r", "Melody copied in other replies", "r",
            "The same correlation for replies that are no echo, as a baseline.", _KISS, _NEEDS, minimum=_EXCHANGES),
)
# fmt: on


class Exchanges(Struct):
    rows: dict[str, list[tuple[float, float, float, float]]]
    """For each feature: the partner's and the speaker's value, their distance and the time, each about its mean."""
    echo_r: list[float]
    echo_distance: list[float]
    reply_r: list[float]


def observe(sample: Sample) -> tuple[Exchanges | Missing, dict[str, Column]]:
    tracks, utterances = sample.tracks, sample.transcript.utterances
    if not has_partner(sample) or isinstance(tracks, Missing):
        return tracks if isinstance(tracks, Missing) else NO_PARTNER, {}
    pairs = [(b, i) for (b, before), (i, after) in replies(sample) if _follows(before, after)]
    if not pairs:
        return _UNTIMED, {}
    voiced = _voiced(sample)
    rows = {name: _centred(sample, pairs, values) for name, values in _features(sample, tracks, voiced).items()}
    contours = {index: _contour(tracks, frames) for index, frames in voiced.items()}
    echoes = [echo for echo in find_echoes(sample) if echo.kind]
    echoed = {echo.index for echo in echoes}
    exact = {
        echo.index: (contours[echo.source], contours[echo.index])
        for echo in echoes
        if echo.kind == EXACT and echo.index in contours and echo.source in contours
    }
    similarity = {index: r for index, pair in exact.items() if (r := _likeness(*pair)) is not None}
    distance = {index: float(np.sqrt(np.mean((a - b) ** 2))) for index, (a, b) in exact.items()}
    others = [
        r
        for b, i in pairs
        if i not in echoed and b in contours and i in contours and utterances[i].has(Kind.WORD)
        if (r := _likeness(contours[b], contours[i])) is not None
    ]
    columns = {"echo_pitch_r": column(sample, similarity), "echo_pitch_distance_st": column(sample, distance)}
    return Exchanges(rows, list(similarity.values()), list(distance.values()), others), columns


def _follows(before: Utterance, after: Utterance) -> bool:
    return bool(before.span and after.span and after.span.start - before.span.end <= _WITHIN_S)


def _voiced(sample: Sample) -> dict[int, Frames]:
    """Each speaker's own voiced frames in each utterance that has enough of them."""
    found: dict[int, Frames] = {}
    for speaker in dict.fromkeys(utterance.speaker for utterance in sample.transcript.utterances):
        own = own_voice(sample if speaker == sample.speaker else replace(sample, speaker=speaker, exclude=()))
        for index, _, voiced in () if isinstance(own, Missing) else own.stretches:
            if index is not None and len(voiced) >= _FEWEST_FRAMES:
                found[index] = voiced
    return found


def _features(sample: Sample, tracks: Tracks, voiced: dict[int, Frames]) -> dict[str, dict[int, float]]:
    rates = {
        index: syllables / u.span.duration
        for index, u in enumerate(sample.transcript.utterances)
        if u.span and u.span.duration and not (u.has(Kind.UNINTELLIGIBLE) or u.has(Kind.UNTRANSCRIBED))
        if u.speaker != sample.speaker or not any(FILTERS[name](u) for name in sample.exclude)
        if (syllables := sum(map(sample.language.syllables, u.words)))
    }
    return {
        "pitch": {index: 12 * float(np.log2(np.median(tracks.pitch[frames]))) for index, frames in voiced.items()},
        "loudness": {index: float(tracks.intensity[frames].mean()) for index, frames in voiced.items()},
        "rate": rates,
    }


def _centred(
    sample: Sample, pairs: Sequence[tuple[int, int]], values: dict[int, float]
) -> list[tuple[float, float, float, float]]:
    """Apart for each partner, so that neither two partners nor two recordings make a correlation by differing."""
    by_partner: dict[str, list[tuple[float, float, float, float]]] = {}
    for before, index in pairs:
        utterance = sample.transcript.utterances[before]
        if before in values and index in values and utterance.span:
            row = (values[before], values[index], abs(values[before] - values[index]), utterance.span.end)
            by_partner.setdefault(utterance.speaker, []).append(row)
    centred = (np.array(rows) - np.mean(rows, axis=0) for rows in by_partner.values() if len(rows) > 2)
    return [tuple(row) for rows in centred for row in rows.tolist()]


def _contour(tracks: Tracks, frames: Frames) -> NDArray[np.float64]:
    """Semitones about their mean, at even steps from the first voiced frame to the last."""
    steps = np.interp(np.linspace(frames[0], frames[-1], _POINTS), frames, 12 * np.log2(tracks.pitch[frames]))
    return np.asarray(steps - steps.mean())


def _likeness(first: NDArray[np.float64], second: NDArray[np.float64]) -> float | None:
    """`None` for a flat contour, whose shape is noise."""
    spreads = float(first.std()), float(second.std())
    return float(first @ second) / len(first) / spreads[0] / spreads[1] if min(spreads) >= _FLAT_ST else None


def _correlation(first: NDArray[np.float64], second: NDArray[np.float64]) -> Value:
    scale = float(np.linalg.norm(first) * np.linalg.norm(second))
    return float(first @ second) / scale if scale > 1e-9 else _CONSTANT


def pool(samples: Sequence[Exchanges]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for name in _FEATURES:
        rows = np.array([row for sample in samples for row in sample.rows[name]])
        few = too_few(_FEWEST_EXCHANGES, "measurable changes of turn") if len(rows) < _FEWEST_EXCHANGES else None
        values[f"{name}_entrainment"] = few or _correlation(rows[:, 0], rows[:, 1])
        values[f"{name}_convergence"] = few or _correlation(-rows[:, 2], rows[:, 3])
    voiced = "exact echoes with a measurable pitch contour"
    return values | {
        "echo_pitch_r": mean([r for s in samples for r in s.echo_r], _FEWEST_ECHOES, voiced),
        "echo_pitch_distance_st": mean([d for s in samples for d in s.echo_distance], _FEWEST_ECHOES, voiced),
        "reply_pitch_r": mean([r for s in samples for r in s.reply_r], _FEWEST_EXCHANGES, "measurable changes of turn"),
    }


PART = Part("interaction", "entrainment", MEASURES, Exchanges, observe, pool, needs_audio=True, word_based=True)
