import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import chat

from loquela.formats.chat.reader import read_chat
from loquela.language import language_named
from loquela.measures.declaration import Caution, Missing, Person, Sample
from loquela.measures.pronunciation import consonants, goodness, templates
from loquela.measures.pronunciation.phonetic import correspond, segments
from loquela.measures.pronunciation.prompted import prompted
from loquela.measures.pronunciation.takes import FEATURES, Take, fit_quadratics, median
from loquela.study.cache import pack, unpack


def pcc(main, language="en", **tiers):
    lines = "".join(f"%{name}:\t{text}\n" for name, text in tiers.items())
    transcript = read_chat(chat(f"CHI: {main}").replace("@End", f"{lines}@End"))
    evidence, _ = consonants.observe(Sample(transcript, "CHI", language_named(language), "clan", Missing("", "")))
    return evidence if isinstance(evidence, Missing) else consonants.pool([evidence])


def test_consonants_correct_worked_by_hand():
    values = pcc("the rabbit stopped .", mod="ðə ˈɹæbɪt stɑpt", pho="də ˈwæbɪt tʰɑːp")
    assert [values[name] for name in ("pcc_consonants", "pcc_pct", "consonants_omitted_pct")] == [8, 50, 25]


@pytest.mark.parametrize(
    ("main", "language", "tiers", "expected"),
    [
        ("chip .", "en", {"xmod": "t͡ʃɪp", "xpho": "ʃɪp"}, 50),
        ("go red .", "en", {"mod": "ɡoʊ ɹɛd", "pho": "gou rɛd"}, 100),
        ("sun .", "en", {"mod": "sʌn", "pho": "s̪ʌnt"}, 100),
        ("water .", "en", {"mod": "wɑtɚ", "pho": "wɑɾɚ"}, 100),
        ("cat xxx .", "en", {"mod": "kæt *", "pho": "tæt bɑbɑ"}, 50),
        ("big dog .", "en", {"mod": "bɪɡ dɑɡ", "pho": "bɪdɑ"}, 50),
        ("cat &-um baba@b .", "en", {"pho": "tæt ʌ dædæ"}, 50),
        ("un train .", "fr", {"pho": "ɛ̃ tɛ̃"}, 50),
        ("토끼 .", "ko", {"mod": "tʰok͈i", "pho": "tok͈i"}, 50),
    ],
)
def test_spellings_of_one_sound_are_alike_and_distortions_are_right(main, language, tiers, expected):
    assert pcc(main, language, **tiers)["pcc_pct"] == expected


def test_no_value_without_phonetic_forms():
    assert isinstance(pcc("the cat ."), Missing)
    assert isinstance(pcc("hat .", xpho="hi6"), Missing)
    assert isinstance(pcc("he goed [: went] and dog [: dogs] [* m:0s] ."), Missing)


def test_respelt_words_have_a_measure_of_their_own():
    values = pcc("the wabbit [: rabbit] and tæ@u [: cat] .")
    assert values["pcc_respelt_pct"] == 40 and isinstance(values["pcc_pct"], Missing)


@given(st.text("ptksmai", max_size=8), st.text("ptksmai", max_size=8))
def test_every_target_consonant_is_counted_once(target, produced):
    pairs = correspond(segments(target, "fr"), segments(produced, "fr"), "fr")
    assert [meant for meant, _ in pairs] == [letter for letter in target if letter not in "ai"]
    assert target != produced or all(meant == said for meant, said in pairs)


def test_goodness_is_pooled_over_phones_words_and_utterances():
    first, second = [[("k", -0.1), ("æ", -0.5)], [("ə", 0.0)]], [[("oʊ", -0.2)]]
    values = goodness.pool([goodness.Scores([first], "en", 2), goodness.Scores([second], "en", 1)])
    expected = {"gop_mean": -0.2, "gop_consonants": -0.1, "gop_word_mean": -0.5 / 3, "gop_worst_word": -0.25}
    assert {name: values[name] for name in expected} == pytest.approx(expected)
    assert "gop_caution" not in values
    assert isinstance(goodness.pool([goodness.Scores([first], "de", 2)])["gop_caution"], Caution)


def test_a_clip_that_failed_lowers_the_share_scored():
    values = goodness.pool([goodness.Scores([[[("k", -0.1)]]], "en", 1), goodness.Scores([], "en", 3)])
    assert (values["gop_words_pct"], values["gop_caution"].label) == (25, "few words")


def test_a_transcripts_mazes_and_errors_do_not_change_the_prompt():
    transcript = read_chat(chat("CHI: &-um the [/] the wabbit [: rabbit] ran off ."))
    sample = Sample(transcript, "CHI", language_named("en"), "clan", Missing("", ""), prompt="The big rabbit ran.")
    found = prompted(sample)
    assert found.wording == "the big rabbit ran"
    assert [(word, token.text) for _, word, token in found.said] == [(0, "the"), (2, "wabbit"), (3, "ran")]


def test_a_quadratic_is_recovered_and_too_few_frames_give_none():
    time = np.linspace(-1, 1, 21)[1::2]
    sparse = [1, 2, 3, np.nan, np.nan, np.nan]
    found = fit_quadratics(
        np.r_[sparse, np.nan, 3 + 2 * time - (1.5 * time**2 - 0.5), 5, 5, 5], np.array([6, 0, 11, 3])
    )
    assert np.isnan(found[:2]).all() and found[2:] == pytest.approx(np.array([[3, 2, -1], [5, 0, 0]]))
    assert np.isnan(fit_quadratics(np.array(sparse), np.array([6]))).all()


def test_the_median_skips_gaps_as_numpys_does():
    rng = np.random.default_rng(0)
    rows = np.where(rng.random((8, 50)) < 0.3, np.nan, rng.normal(size=(8, 50)))
    assert median(rows) == pytest.approx(np.nanmedian(rows, axis=0))


def person(id, *contours, reference=True, prompt="a", slots="abcde"):
    rows = (np.repeat(np.array(contour, np.float32)[:, None], len(FEATURES), axis=1) for contour in contours)
    return Person(id, "", [Take(prompt, list(slots), list(slots), own, [0] * len(slots), 1) for own in rows], reference)


RISE = np.arange(5.0)


def test_nobody_is_scored_against_their_own_speech():
    odd = person("odd", *[-RISE] * 9)
    people = [person("a", RISE), person("b", RISE + 2), odd, person("patient", RISE * 50, reference=False)]
    model = unpack(pack(templates.fit(people)), templates.Templates)
    values = templates.apply(model, odd).values
    assert values == templates.apply(templates.fit(people[:2]), odd).values
    assert (values["template_pitch_level_r"], values["template_duration_mad_ms"]) == pytest.approx((-1, 5))
    # Nine takes count as one speaker, and the median passes over that one.
    values = templates.apply(model, people[3]).values
    assert (values["template_speakers"], values["template_f1_slope_r"]) == pytest.approx((3, 1))


def test_phones_are_matched_by_slot_and_prompts_are_kept_apart():
    model = templates.fit([person("a", RISE), person("b", RISE)])
    applied = templates.apply(model, person("c", [0, 1, 99, 3, 4], slots="abxde"))
    assert applied.values["template_duration_mad_ms"] == 0 and applied.columns[0]["template_duration_r"] == [1]
    for lonely in (person("a", RISE), person("c", RISE, prompt="another")):
        assert all(isinstance(value, Missing) for value in templates.apply(model, lonely).values.values())
