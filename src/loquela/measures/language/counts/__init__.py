"""Length, diversity, fluency, coded errors and rate. Only morphemes can need a model."""

from collections import Counter
from collections.abc import Callable, Sequence

from loquela.measures import diversity
from loquela.measures.declaration import Missing, Part, Value, ratio
from loquela.measures.language.counts.declarations import MEASURES
from loquela.measures.language.counts.observe import Totals, observe
from loquela.measures.wording import LONGER

_NOTHING = Missing("The speaker says no words that the convention counts.", LONGER)
_TOO_FEW = Missing(f"The speaker says fewer than {diversity.MATTR_WINDOW} words that the convention counts.", LONGER)
_NO_REPEATS = Missing("Every word occurs only once.", LONGER)


def pool(samples: Sequence[Totals]) -> dict[str, Value]:
    """Each measure from the samples that support it: counts are added and words joined before dividing."""

    def of(group: str, compute: Callable[[Counter[str]], Value]) -> Value:
        found = [sample.counts[group] for sample in samples]
        total = Counter[str]()
        for counts in found:
            if not isinstance(counts, Missing):
                total.update(counts)
        return found[0] if isinstance(found[0], Missing) and not total else compute(total)

    def total(group: str, *names: str) -> Value:
        return of(group, lambda counts: sum(counts[name] for name in names))

    def share(group: str, part: str, whole: str, per: float = 1) -> Value:
        return of(group, lambda counts: ratio(counts[part], counts[whole], _NOTHING, per=per))

    return {
        "utterances": total("length", "all"),
        "mlu_utterances": total("length", "utterances"),
        "mlu_words": share("length", "words", "utterances"),
        "mlu_morphemes": share("morphemes", "morphemes", "utterances"),
        **_vocabulary(samples),
        "intelligibility_pct": share("fluency", "intelligible", "verbal", 100),
        "mazes": total("fluency", "mazes"),
        "maze_words_pct": share("fluency", "in_mazes", "speech", 100),
        "filled_pauses": total("fluency", "filled_pauses"),
        "filled_pauses_per_100_words": share("fluency", "filled_pauses", "spoken", 100),
        "repetitions": total("fluency", "repetitions"),
        "revisions": total("revisions", "revisions"),
        **{name: total("errors", name) for name in ("errors", "omitted_words", "omitted_morphemes")},
        "errors_per_100_words": share("errors", "errors", "words", 100),
        "utterances_with_errors_pct": share("errors", "faulty", "utterances", 100),
        "words_per_minute": share("own_time", "words", "seconds", 60),
        "words_per_minute_elapsed": share("elapsed", "words", "seconds", 60),
    }


def _vocabulary(samples: Sequence[Totals]) -> dict[str, Value]:
    words = [word for sample in samples for word in sample.types]
    lemmas = words
    if all(sample.lemmas or not sample.types for sample in samples):
        lemmas = [lemma for sample in samples for lemma in sample.lemmas or ()]
    enough = len(words) >= diversity.MATTR_WINDOW
    return {
        "word_tokens": len(words),
        "word_types": len(set(words)),
        "ttr": ratio(len(set(words)), len(words), _NOTHING),
        "mattr": diversity.mattr(words) if enough else _TOO_FEW,
        "mtld": (diversity.mtld(words) or _NO_REPEATS) if enough else _TOO_FEW,
        "hdd": diversity.hdd(words) if enough else _TOO_FEW,
        "vocd_d": (diversity.vocd_d(lemmas) or _NO_REPEATS) if len(lemmas) >= diversity.VOCD_SIZES[-1] else _TOO_FEW,
        "brunet_w": diversity.brunet_w(words) if words else _NOTHING,
        "honore_r": (diversity.honore_r(words) or _NO_REPEATS) if words else _NOTHING,
    }


PART = Part("language", "counts", MEASURES, Totals, observe, pool, word_based=True)
