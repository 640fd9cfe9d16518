"""Pairs of utterances from two groups whose words call for the same prosody (Kiss 2017 §7.2.5)."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from loquela.language.parsing import parse
from loquela.panels.candidates import Candidate
from loquela.problems import LoquelaError
from loquela.recognition.alignment.lexicon import pronounce
from loquela.stats.arrays import Array, Indices
from loquela.transcript import Kind, Transcript
from loquela.transcript.phone import is_vowel

Pair = tuple[Candidate, Candidate]

MAX_PAIRS = 30_000_000
# Kiss found his weights by a grid search and does not give them. With these, equal words come first.
_WORDS, _STRESS, _LENGTH, _NEED = 2.0, 1.0, 0.05, 1.0
_LEAST_WORDS = 3


@dataclass(frozen=True)
class _Form:
    words: list[str]
    stress: list[str]
    """Of each word, the stress of each syllable as the dictionary has it."""
    phones: int


def _form(candidate: Candidate) -> _Form:
    tokens = [token for token in candidate.utterance.tokens if token.kind is Kind.WORD]
    sounds = [variants[0] if variants else () for variants in pronounce(tokens, candidate.language)]
    stress = ["".join(str(sound.stress) for sound in word if is_vowel(sound.symbol)) for word in sounds]
    return _Form([token.text.casefold() for token in tokens], stress, sum(map(len, sounds)))


def _is_fluent(candidate: Candidate) -> bool:
    utterance = candidate.utterance
    return utterance.complete and len(utterance.words) == len(candidate.words) >= _LEAST_WORDS and not utterance.mazed


def _by_grammar(candidates: Sequence[Candidate]) -> list[list[int]]:
    """Those with the same sentence type and parts of speech together. One parser tags all, so that tags compare."""
    alike = defaultdict(list)
    for language in {candidate.language.code: candidate.language for candidate in candidates}.values():
        places = [place for place, candidate in enumerate(candidates) if candidate.language.code == language.code]
        parsed = parse(Transcript(tuple(candidates[place].utterance for place in places), ()), language)
        for place, utterance in zip(places, parsed.utterances, strict=True):
            tags = tuple(morph.pos for morph in utterance.morphology if morph.spoken)
            alike[language.code, candidates[place].cell("sentence_type"), len(utterance.words), tags].append(place)
    return list(alike.values())


def _share_equal(rows: Sequence[Sequence[str]], split: int) -> Array:
    """For each of the first rows and each of the others, the share of places where they agree."""
    codes = np.unique(np.array(rows), return_inverse=True)[1].reshape(len(rows), -1)
    return np.asarray(sum(column[:split, None] == column[split:] for column in codes.T) / codes.shape[1], float)


def matched(first: Sequence[Candidate], second: Sequence[Candidate], count: int) -> list[Pair]:
    """About `count` utterances of each speaker, and more where a speaker of the other group needs a partner."""
    split = sum(map(_is_fluent, first))
    every = [candidate for candidate in (*first, *second) if _is_fluent(candidate)]
    found: list[tuple[Indices, Indices, Array]] = []
    total = 0
    for places in _by_grammar(every):
        left, right = [p for p in places if p < split], [p for p in places if p >= split]
        if (total := total + len(left) * len(right)) > MAX_PAIRS:
            raise LoquelaError(f"There are over {MAX_PAIRS:,} possible pairs.", "Narrow the study with a cohort.")
        if left and right:
            forms = [_form(every[place]) for place in places]
            weight = _WORDS * _share_equal([form.words for form in forms], len(left)) + _LENGTH * len(forms[0].words)
            weight += _STRESS * _share_equal([form.stress for form in forms], len(left))
            found.append((np.repeat(left, len(right)), np.tile(right, len(left)), 1 + weight.ravel()))
    if not found:
        return []
    speaker = np.unique([candidate.sample.participant for candidate in every], return_inverse=True)[1]
    a, b, weights = (np.concatenate(column) for column in zip(*found, strict=True))
    return [(every[one], every[other]) for one, other in _greedy(a, b, weights, speaker, count)]


def _greedy(a: Indices, b: Indices, weights: Array, speaker: Indices, count: int) -> list[tuple[int, int]]:
    """Take the heaviest pair each time. A speaker adds what they still need, over what they still have."""
    people = speaker.max() + 1
    couples, couple = np.unique(speaker[a] * people + speaker[b], return_inverse=True)
    order = np.lexsort((-weights, couple))
    a, b, weights = a[order], b[order], weights[order]
    ends = np.cumsum(np.bincount(couple))
    heads = np.append(0, ends[:-1])
    best, (one, other) = weights[heads], np.divmod(couples, people)
    available = np.bincount(speaker[np.union1d(a, b)], minlength=people)
    needed, used, pairs = np.full(people, count), np.zeros(len(speaker), bool), list[tuple[int, int]]()
    while True:
        need = _NEED * needed / np.maximum(available, 1)
        worth = np.where((needed[one] > 0) | (needed[other] > 0), best + need[one] + need[other], -np.inf)
        if worth[top := int(worth.argmax())] == -np.inf:
            return pairs
        pair = [a[heads[top]], b[heads[top]]]
        pairs.append((int(pair[0]), int(pair[1])))
        used[pair] = True
        needed[speaker[pair]] -= 1
        available[speaker[pair]] -= 1
        for stale in np.flatnonzero((best > -np.inf) & (used[a[heads]] | used[b[heads]])):
            rest = slice(heads[stale], ends[stale])
            free = np.flatnonzero(~used[a[rest]] & ~used[b[rest]])
            heads[stale] += free[0] if len(free) else 0
            best[stale] = weights[heads[stale]] if len(free) else -np.inf


def closest(pairs: Sequence[Pair], felt: Mapping[Candidate, Sequence[float]], count: int) -> list[Pair]:
    """The second round: the pairs that are nearest in the valence and arousal of their text, in stress and in rate."""
    differences = []
    for pair in pairs:
        forms = [_form(candidate) for candidate in pair]
        rates = [form.phones / sum(span.duration for span in c.spans) for form, c in zip(forms, pair, strict=True)]
        stress = sum(x != y for x, y in zip(forms[0].stress, forms[1].stress, strict=False))
        differences.append([*np.abs(np.subtract(felt[pair[0]], felt[pair[1]])), stress, (rates[0] - rates[1]) ** 2])
    terms = np.array(differences, float).reshape(len(pairs), 4)
    distance = (terms / np.maximum(terms.max(axis=0, initial=0), 1e-9)).sum(axis=1)
    have: Counter[str] = Counter()
    kept = []
    for pair in (pairs[place] for place in np.argsort(distance, kind="stable")):
        speakers = [candidate.sample.participant for candidate in pair]
        if min(have[speaker] for speaker in speakers) < count:
            have.update(speakers)
            kept.append(pair)
    return kept
