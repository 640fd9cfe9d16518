"""Each speaker's most varied utterances (Kiss 2017 §7.2.6): one from each of 33 bins, then the farthest in sound."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from loquela.panels.candidates import Candidate
from loquela.stats.arrays import Array
from loquela.stats.ratings.reliability import ranks
from loquela.transcript import Kind


@dataclass(frozen=True)
class _Words:
    """Each in order of preference."""

    yes: str = ""
    no: str = ""
    markers: str = ""


_WORDS = {
    "en": _Words("yeah yes yep", "no nope", "and but well"),
    "de": _Words("ja jo genau", "nein nee nö", "und aber also"),
    "fr": _Words("oui ouais si", "non nan", "et mais ben"),
    "ko": _Words("응 네 예", "아니 아니요 아니야", "그리고 근데 그런데"),
}
_LENGTHS = ((1, 1), (2, 4), (5, 6), (7, 10))
_TYPES = ("statement", "yes_no", "wh")
BINS = (
    *("acknowledges", "denies", "agrees", "disagrees", "marker", "uh first", "um first", "uh inside", "um inside"),
    *(f"{low}-{high} {kind} {maze}" for low, high in _LENGTHS for kind in _TYPES for maze in ("plain", "mazed")),
)
_STATISTICS = ("p90", "median", "iqr", "cov_iqr", "robust_skew", "log_robust_kurtosis")
_ACOUSTIC = [f"{track}_{name}_{unit}" for track, unit in (("f0", "hz"), ("intensity", "db")) for name in _STATISTICS]


def _counts(candidate: Candidate) -> tuple[int, int, int, int]:
    """Words outside mazes, fragments, mazes and fillers."""
    tokens, mazed = candidate.utterance.tokens, candidate.utterance.mazed
    kinds = [token.kind for token in tokens]
    words = sum(kind is Kind.WORD and index not in mazed for index, kind in enumerate(kinds))
    mazes = sum(word.startswith("(") for word in candidate.words)
    return words, kinds.count(Kind.FRAGMENT), mazes, kinds.count(Kind.FILLER)


def bins_of(candidate: Candidate) -> Iterator[tuple[str, int]]:
    """The bins that it fits, each with the rank of its word among those that the bin prefers."""
    utterance, before, known = candidate.utterance, candidate.before, _WORDS.get(candidate.language.code, _Words())
    said = [word.casefold() for word in utterance.words]
    replies = before is not None and before.speaker != utterance.speaker
    asked = candidate.sample.result.utterances["sentence_type"][(candidate.number or 0) - 1] if replies else None
    for words, names in ((known.yes.split(), BINS[0:3:2]), (known.no.split(), BINS[1:4:2])):
        if len(said) == 1 and said[0] in words and asked in ("yes_no", "statement"):
            yield names[asked == "statement"], words.index(said[0])
    if len(said) > 1 and said[0] in (markers := known.markers.split()):
        yield "marker", 2 * markers.index(said[0]) + (not replies)
    vocal = [token for token in utterance.tokens if token.vocal]
    for place, token in enumerate(vocal[:-1]):
        if token.kind is Kind.FILLER:
            yield f"{'um' if token.text.casefold()[-1] in 'm음' else 'uh'} {'inside' if place else 'first'}", 0
    words_said, _, mazes, _ = _counts(candidate)
    for low, high in _LENGTHS:
        if low <= words_said <= high and (kind := candidate.cell("sentence_type")) in _TYPES:
            yield f"{low}-{high} {kind} {'mazed' if mazes else 'plain'}", 0


def _percentiles(features: Array) -> Array:
    """Within each column. What is missing stands in the middle."""
    shares = np.array([(ranks(column) - 0.5) / max(1, np.isfinite(column).sum()) for column in features.T]).T
    return np.where(np.isnan(shares), 0.5, shares)


def diverse(own: Sequence[Candidate], count: int, seed: int) -> list[Candidate]:
    """Of one speaker's utterances. With fewer than 33 wanted, all speakers take the bins in one random order."""
    fits = [dict(bins_of(candidate)) for candidate in own]
    members = defaultdict(list)
    for place, found in enumerate(fits):
        for name in found:
            members[name].append(place)
    chosen: list[int] = []
    order = range(len(BINS)) if count >= len(BINS) else np.random.default_rng(seed).permutation(len(BINS))
    for name in (BINS[number] for number in order):
        if len(chosen) < count and (free := [place for place in members[name] if place not in chosen]):
            features = _percentiles(np.array([_counts(own[place]) for place in members[name]], float))
            modes = [values[times.argmax()] for values, times in (np.unique(c, return_counts=True) for c in features.T)]
            distance = dict(zip(members[name], ((features - modes) ** 2).mean(axis=1), strict=True))
            chosen.append(min((fits[place][name], len(fits[place]), distance[place], place) for place in free)[-1])
    sound = _percentiles(np.array([[candidate.cell(name) for name in _ACOUSTIC] for candidate in own], float))
    chosen = chosen or [int(((sound - 0.5) ** 2).sum(axis=1).argmin())]
    apart = sum(((sound - sound[place]) ** 2).sum(axis=1) for place in chosen) + np.zeros(len(own))
    while len(chosen) < min(count, len(own)):
        apart[chosen] = -np.inf
        chosen.append(int(apart.argmax()))
        apart += ((sound - sound[chosen[-1]]) ** 2).sum(axis=1)
    return [own[place] for place in sorted(chosen)]
