"""Formants of the vowels and of /r/, where the aligner has placed them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from loquela.audio.frames import Frames
from loquela.audio.sound import Floats, first_frame
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.own_formants import own_formants
from loquela.measures.own_sound import OwnSound, unclipped_sound
from loquela.measures.spectrum.formants import area
from loquela.measures.wording import LONGER

CORNERS = {"i": ("i", "iː"), "a": ("ɑ", "a", "aː"), "u": ("u", "uː")}

_PLAIN_VOWELS = frozenset("i iː ɪ e eː ɛ ɛː æ a aː ɑ ɔ o oː ʊ u uː ʌ ɯ y yː ʏ ø øː œ".split())
_REDUCING = ("en", "de", "gsw", "")
"""The languages whose unstressed vowels are reduced, and so left out. An unknown one is aligned as English."""
_ENGLISH_R = frozenset("ɹ ɝ ɚ".split())
_FEWEST_TOKENS, _FEWEST_FRAMES, _FEWEST_VOWELS = 3, 3, 3
_R_NAME = "r_f3_f2_hz"

_FEW = Missing(f"The speaker has under {_FEWEST_TOKENS} measurable tokens of a vowel that this needs.", LONGER)
_NO_PHONES = Missing("There are no aligned words, so it is not known which vowel is where.", "Add a transcript.")
_NO_R = Missing("The speaker has no voiced English /r/ that could be measured.", "Record words with /r/.")

_EACH = f"{_FEWEST_TOKENS} of each corner vowel"
# fmt: off
_MEASURES = (
    *(Measure(f"vowel_{corner}_f{n}_hz", f"F{n} of /{corner}/", "Hz",
              f"The median, over tokens of /{corner}/, of F{n} in the middle half of the vowel.",
              minimum=f"{_FEWEST_TOKENS} tokens") for corner in CORNERS for n in (1, 2)),
    Measure("vowel_triangle_khz2", "Vowel triangle", "square kHz",
            "The area of the triangle of /i/, /a/ and /u/ in F1 by F2. It is larger for a shorter vocal tract.",
            minimum=_EACH),
    Measure("formant_centralisation", "Formant centralisation ratio", "ratio",
            "(F2u + F2a + F1i + F1u) / (F2i + F1a); higher where the vowels fall together.", "Sapir et al. 2010",
            minimum=_EACH),
    Measure("vowel_dispersion_oct", "Vowel dispersion", "octaves",
            "The mean distance of the monophthongs' medians from their common centre, in log F1 by log F2.",
            minimum=f"{_FEWEST_TOKENS} tokens of each of {_FEWEST_VOWELS} vowels"),
    Measure(_R_NAME, "F3-F2 distance in /r/", "Hz",
            "F3 less F2 where F3 is lowest in each /r/, consonant or vowel, and the median of those. "
            "Lower is more accurate.", "McAllister Byun et al.", per_utterance=True, languages=("en",)),
    Measure("r_tokens", "Tokens of /r/ measured", "count", "The number of /r/ sounds behind r_f3_f2_hz.",
            languages=("en",), about_recording=True),
)
# fmt: on
MEASURES = tuple(replace(measure, needs="audio and a transcript") for measure in _MEASURES)


class Vowels(Struct):
    tokens: dict[str, Floats]
    """For each vowel, a row of F1 and F2 for each token."""
    r_distances: list[float]


def observe(sample: Sample) -> tuple[Vowels | Missing, dict[str, Column]]:
    if not any(token.phones for utterance in sample.utterances for token in utterance.tokens):
        return _NO_PHONES, {}
    own = unclipped_sound(sample)
    if isinstance(own, Missing):
        return own, {}
    hertz = own_formants(own, sample.memory).hertz
    tokens: dict[str, list[Floats]] = defaultdict(list)
    distances: dict[int, list[float]] = defaultdict(list)
    for stretch, symbol, frames in _phones(sample, own):
        rows = hertz[frames][~np.isnan(hertz[frames, 2])]
        if len(rows) >= _FEWEST_FRAMES and symbol in _ENGLISH_R:
            distances[stretch].append(_r_distance(rows))
        elif len(rows) >= _FEWEST_FRAMES:
            tokens[symbol].append(np.median(rows[len(rows) // 4 : len(rows) - len(rows) // 4, :2], axis=0))
    medians = [np.median(distances[number]) if number in distances else np.nan for number in range(len(own.utterances))]
    found = Vowels({symbol: np.array(rows) for symbol, rows in tokens.items()}, list(chain(*distances.values())))
    return found, {_R_NAME: own.column(sample, np.array(medians))}


def _phones(sample: Sample, own: OwnSound) -> list[tuple[int, str, Frames]]:
    """The stretch, symbol and voiced frames of each monophthong and /r/."""
    found, reduces = [], sample.language.code in _REDUCING
    for stretch, index in enumerate(own.utterances):
        for token in () if index is None else sample.transcript.utterances[index].tokens:
            for phone in token.phones:
                if phone.symbol in _ENGLISH_R or (phone.symbol in _PLAIN_VOWELS and (phone.stress or not reduces)):
                    start, end = (first_frame(time + sample.offset_s) for time in (phone.span.start, phone.span.end))
                    frames = start + np.flatnonzero(own.voiced[start:end] & (own.stretch[start:end] == stretch))
                    found.append((stretch, phone.symbol, frames))
    return found


def _r_distance(rows: Floats) -> float:
    """A median of three frames first, since the lowest F3 of a raw track is often a mistake."""
    smooth = np.median([rows[:-2], rows[1:-1], rows[2:]], axis=0)
    _, f2, f3 = smooth[smooth[:, 2].argmin()]
    return float(f3 - f2)


def _medians(samples: Sequence[Vowels], *symbols: str) -> NDArray[np.float64] | None:
    rows = [row for sample in samples for symbol in symbols for row in sample.tokens.get(symbol, np.zeros(0)).tolist()]
    return np.median(rows, axis=0) if len(rows) >= _FEWEST_TOKENS else None


def _each_vowel(samples: Sequence[Vowels]) -> dict[str, NDArray[np.float64]]:
    symbols = sorted({symbol for sample in samples for symbol in sample.tokens})
    return {symbol: centre for symbol in symbols if (centre := _medians(samples, symbol)) is not None}


def pool(samples: Sequence[Vowels]) -> dict[str, Value]:
    """All the samples' tokens together."""
    values: dict[str, Value] = dict.fromkeys((measure.name for measure in MEASURES), _FEW)
    corners = {name: centre for name, symbols in CORNERS.items() if (centre := _medians(samples, *symbols)) is not None}
    for name, (f1, f2) in corners.items():
        values |= {f"vowel_{name}_f1_hz": float(f1), f"vowel_{name}_f2_hz": float(f2)}
    if len(corners) == len(CORNERS):
        (f1i, f2i), (f1a, f2a), (f1u, f2u) = triangle = np.array(list(corners.values()))
        values["vowel_triangle_khz2"] = area(triangle / 1000)
        values["formant_centralisation"] = float((f2u + f2a + f1i + f1u) / (f2i + f1a))
    if len(centres := _each_vowel(samples)) >= _FEWEST_VOWELS:
        octaves = np.log2(list(centres.values()))
        values["vowel_dispersion_oct"] = float(np.linalg.norm(octaves - octaves.mean(axis=0), axis=1).mean())
    distances = [distance for sample in samples for distance in sample.r_distances]
    return values | {_R_NAME: float(np.median(distances)) if distances else _NO_R, "r_tokens": len(distances)}


def illustrate(samples: Sequence[Vowels]) -> dict[str, dict[str, list[float]]]:
    """The median F1 and F2 of each vowel."""
    return {"vowels": {symbol: centre.round().tolist() for symbol, centre in _each_vowel(samples).items()}}


PART = Part(
    "spectrum",
    "vowels",
    MEASURES,
    Vowels,
    observe,
    pool,
    illustrate,
    needs_audio=True,
    needs_alignment=True,
    word_based=True,
)
