import numpy as np
import pytest
from msgspec.structs import replace

from loquela.language.english import ENGLISH
from loquela.measures.declaration import Missing, Sample
from loquela.measures.timing.phones import MEASURES, observe, pool
from loquela.measures.timing.phones.definitions import pairwise_variability
from loquela.transcript import MASK, Kind, Phone, Span, Speaker, Token, Transcript, Utterance


def utterance(start, *items, speaker="CHI"):
    """An item is a silence in milliseconds, a token, or a word in syllables: `k:50 ɪ:90 . t:50 i:90`."""
    tokens, time = [], 1000 * start
    for item in items:
        if not isinstance(item, str):
            time, tokens = (time + item, tokens) if isinstance(item, int) else (time, [*tokens, item])
            continue
        phones = []
        for syllable, part in enumerate(item.split(".")):
            for symbol, length in (phone.split(":") for phone in part.split()):
                phones.append(Phone(symbol, Span(time / 1000, (time := time + int(length)) / 1000), syllable=syllable))
        tokens.append(Token("word", span=Span.around(phone.span for phone in phones), phones=tuple(phones)))
    return Utterance(speaker, tuple(tokens), span=Span(start, time / 1000))


def measured(*utterances):
    transcript = Transcript(utterances, (Speaker("CHI"), Speaker("EXA")))
    evidence, columns = observe(Sample(transcript, "CHI", ENGLISH, "salt", Missing("", "")))
    return pool([evidence]), columns


THE_PUPPY_RAN = ("ð:50 ə:50", "p:100 ʌ:150 . p:50 i:100", 500, "ɹ:100 æ:300 n:100")


def test_rates_and_durations_worked_by_hand():
    values, columns = measured(utterance(1, *THE_PUPPY_RAN), utterance(5, "n:100 oʊ:100", speaker="EXA"))
    expected = {
        "speaking_rate_syll_per_s": 4 / 1.5,
        "articulation_rate_syll_per_s": 4,
        "articulation_rate_phones_per_s": 9,
        "internal_pause_pct": 100 / 3,
        "internal_pauses_per_100_words": 50,
        "vocalic_pct": 60,
        "npvi_vowels": (100 + 40) / 2,
        "npvi_syllables": 100 * (150 / 175 + 100 / 200) / 2,
        "rpvi_consonants_ms": 100 / 3,
        "delta_c_ms": np.std([50, 100, 50, 100, 100], ddof=1),
        "syllable_duration_median_ms": 200,
        "vowel_duration_mean_ms": 150,
        "phone_duration_iqr_ms": 50,
        "internal_pause_duration_max_ms": 500,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected)
    assert columns["articulation_rate_syll_per_s"] == [4, None]
    assert set(values) == {measure.name for measure in MEASURES}
    assert isinstance(values["vowel_duration_sd_ms"], Missing)


def test_no_pause_has_no_duration_and_a_closure_is_no_pause():
    values, _ = measured(utterance(0, "l:50", "o:100", 60, "t:40 u:150"))
    assert (values["internal_pause_count"], values["syllable_count"], values["syllable_duration_min_ms"]) == (0, 2, 150)
    assert "internal_pause_duration_mean_ms" not in values


def test_disturbed_utterances_count_as_aligned_and_are_not_timed():
    word, laugh = "n:100 oʊ:200", Token("laughs", Kind.EVENT)
    failed = Utterance("CHI", (Token("no"),), unaligned="Its words were not found in the recording.")
    values, columns = measured(
        utterance(0, word),
        utterance(2, word, laugh, 900, word),
        utterance(5, word, Token(MASK, masked=True, span=Span(5.3, 6))),
        utterance(8, word),
        utterance(8.1, word, speaker="EXA"),
        failed,
        replace(failed, tokens=(Token("xxx", Kind.UNINTELLIGIBLE),)),
    )
    assert (values["aligned_pct"], values["timing_utterances"]) == (80, 1)
    assert columns["syllable_count"] == [1, *[None] * 6]
    values, _ = measured(failed)
    assert values["aligned_pct"] == 0 and isinstance(values["speaking_rate_syll_per_s"], Missing)


def test_statistics_over_utterances_differ_from_pooled_ones():
    values, _ = measured(*(utterance(3 * n, f"a:{length}") for n, length in enumerate((100, 200, 500))))
    assert values["speaking_rate_syll_per_s"] == pytest.approx(3 / 0.8)
    assert values["speaking_rate_syll_per_s_utt_mean"] == pytest.approx((10 + 5 + 2) / 3)


def test_npvi_does_not_depend_on_tempo():
    assert pairwise_variability([[100, 200, 100]]) == pytest.approx(pairwise_variability([[30, 60, 30]])) == 200 / 3
