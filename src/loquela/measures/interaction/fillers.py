"""Um against uh, at the start of an utterance and inside it."""

from collections import Counter
from collections.abc import Sequence

from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.wording import DRAFTED, NO_WORDS, NOT_VERBATIM, added, is_draft, is_verbatim, too_few
from loquela.transcript import Kind

_FEWEST = 5
_HEEMAN, _VERBATIM = "Heeman et al. 2010", "a verbatim transcript"
_PLACES = {"initial": "before the utterance's first word", "medial": "after the utterance's first word"}
_KINDS = {"um": "Nasal fillers (um, ähm, euhm, 음)", "uh": "Oral fillers (uh, äh, euh, 어)"}
_ALSO = ("hum", "어")
"""These are fillers where the transcriber says so."""

# fmt: off
MEASURES = (
    *(
        Measure(f"{kind}_{place}", f"{kind.capitalize()}, {place}", "count", f"{what} {where}.", _HEEMAN, _VERBATIM,
                grows=True)
        for kind, what in _KINDS.items()
        for place, where in _PLACES.items()
    ),
    Measure("um_share", "Um among fillers", "ratio", "Um over um and uh.", "Gorman et al. 2016", _VERBATIM,
            minimum=f"{_FEWEST} fillers"),
    *(
        Measure(f"um_share_{place}", f"Um among {place} fillers", "ratio", f"The same {where}.", "Gorman et al. 2016",
                _VERBATIM, minimum=f"{_FEWEST} such fillers")
        for place, where in _PLACES.items()
    ),
)
# fmt: on


def observe(sample: Sample) -> tuple[dict[str, int] | Missing, dict[str, Column]]:
    if is_draft(sample) or not is_verbatim(sample.transcript):
        return DRAFTED if is_draft(sample) else NOT_VERBATIM, {}
    if not any(utterance.has(Kind.WORD) for utterance in sample.utterances):
        return NO_WORDS, {}
    tally = Counter[str]()
    for utterance in sample.utterances:
        place = "initial"
        for token in utterance.tokens:
            text = token.text.lower()
            if token.vocal and (text in sample.language.fillers or (token.kind is Kind.FILLER and text in _ALSO)):
                tally[f"{'um' if text.endswith(('m', '음', '엄')) else 'uh'}_{place}"] += 1
            elif token.kind in (Kind.WORD, Kind.UNINTELLIGIBLE):
                place = "medial"
    return dict(tally), {}


def pool(samples: Sequence[dict[str, int]]) -> dict[str, Value]:
    total = added(samples)

    def share(*places: str) -> Value:
        um, uh = (sum(total[f"{kind}_{place}"] for place in places) for kind in _KINDS)
        return um / (um + uh) if um + uh >= _FEWEST else too_few(_FEWEST, "ums and uhs, in all or in one position")

    values: dict[str, Value] = {f"{k}_{place}": total[f"{k}_{place}"] for k in _KINDS for place in _PLACES}
    return values | {"um_share": share(*_PLACES)} | {f"um_share_{place}": share(place) for place in _PLACES}


PART = Part("interaction", "fillers", MEASURES, dict[str, int], observe, pool, word_based=True)
