import pytest
from hypothesis import given
from hypothesis import strategies as st

from loquela import LoquelaError
from loquela.language import Language, language_named
from loquela.recognition.alignment.hangul import pronounce_hangul
from loquela.recognition.alignment.lexicon import pronounce
from loquela.recognition.alignment.numerals import readings
from loquela.recognition.alignment.phoneset import SILENCE
from loquela.transcript import MASK, Kind, Token
from loquela.transcript.phone import is_vowel


def ways(text, language="en", kind=Kind.WORD):
    """The pronunciations of the first word, with a dot between syllables."""
    variants = pronounce([Token(word, kind) for word in text.split()], language_named(language))[0]
    return [
        "".join("." * (n and s.syllable > way[n - 1].syllable) + s.symbol for n, s in enumerate(way))
        for way in variants
    ]


# The examples of the Standard Pronunciation Rules, as written and as said.
KOREAN = """
    옷이=오시 값을=갑쓸 닭을=달글 앉아=안자 같이=가치 굳이=구지 닫히다=다치다 놓고=노코 많고=만코
    닿소=다쏘 놓는=논는 않네=안네 뚫는=뚤른 좋아=조아 많아=마나 싫어도=시러도 각하=가카 밝히다=발키다
    꽂히다=꼬치다 못해=모태 부엌=부억 꽃=꼳 앞=압 넋=넉 여덟=여덜 닭=닥 젊다=점따 맑게=말께
    맑다=막따 읊다=읍따 국물=궁물 먹는=멍는 있는=인는 밥물=밤물 흙만=흥만 없는=엄는 담력=담녁
    강릉=강능 백리=뱅니 협력=혐녁 신라=실라 칼날=칼랄 국밥=국빱 옷고름=옫꼬름 앉고=안꼬 넓게=널께
    희망=히망 가져=가저 종이=종이
"""


@pytest.mark.parametrize(("written", "said"), [pair.split("=") for pair in KOREAN.split()])
def test_korean_sound_changes(written, said):
    def letter_by_letter(word):
        return "".join(sound for syllable in word for sound in pronounce_hangul(syllable)).replace("ɾ", "l")

    assert "".join(pronounce_hangul(written)).replace("ɾ", "l") == letter_by_letter(said)


def test_korean_in_ipa():
    assert [ways(word, "ko") for word in ("학교", "사람", "꽃", "강아지")] == [
        ["hak.k͈jo"],
        ["sa.ɾam"],
        ["k͈ot"],
        ["kaŋ.a.tɕi"],
    ]


@pytest.mark.parametrize(
    ("word", "language", "spoken"),
    [
        ("7", "en", "seven"),
        ("1984", "en", "nineteen eighty-four"),
        ("1,000", "en", "one thousand"),
        ("3rd", "en", "third"),
        ("$5", "en", "five  dollars"),
        ("007", "en", "zero zero seven"),
        ("21", "de", "einundzwanzig"),
        ("1", "de", "eine"),
        ("2,5", "de", "zwei Komma fünf"),
        ("80", "fr", "quatre-vingts"),
        ("3개", "ko", "세개"),
        ("20살", "ko", "스무살"),
        ("3층", "ko", "삼층"),
    ],
)
def test_numerals_are_spelt_out(word, language, spoken):
    assert spoken.split() in [reading.split() for reading in readings(word, language)]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("extra", "en", "ɛk.stɹə"),
        ("singer", "en", "sɪŋ.ɚ"),
        ("atlas", "en", "æt.ləs"),
        ("goed", "en", "ɡoʊd"),
        ("blicket", "en", "blɪ.kɪt"),
        ("teddy+bear", "en", "tɛ.di.bɛɹ"),
        ("mhm", "en", "mhm"),
        ("Fenster", "de", "fɛns.tɐ"),
        ("Eisschrank", "de", "aɪs.ʃʁaŋk"),
        ("Tür", "gsw", "tyːɐ̯"),
        ("les enfants", "fr", "lez"),
        ("l' eau", "fr", "l"),
        ("patrie", "fr", "pa.tʁi"),
        ("perro", "es", "pe.ro"),
    ],
)
def test_pronunciations_and_syllables(text, language, expected):
    assert expected in ways(text, language)


def test_liaison_needs_a_vowel_and_a_fragment_is_no_letter_name():
    assert ways("les chats", "fr") == ["le"]
    assert (ways("b"), ways("b", kind=Kind.FRAGMENT)) == (["bi"], ["b", "bə"])


def test_stress_falls_on_the_dictionarys_vowels():
    ((way, *_),) = pronounce([Token("banana")], language_named("en"))
    assert [(sound.symbol, sound.stress) for sound in way if is_vowel(sound.symbol)] == [("ə", 0), ("æ", 1), ("ə", 0)]


def test_masked_and_unintelligible_words_have_no_sounds():
    assert pronounce([Token(MASK, masked=True), Token("xxx", Kind.UNINTELLIGIBLE)], language_named("en")) == [(), ()]


def test_a_language_without_pronunciations_is_refused():
    with pytest.raises(LoquelaError, match="no pronunciations"):
        pronounce([Token("word")], Language("qqq", "qqq"))


@given(
    st.one_of(st.text(max_size=12), st.text("0123456789.,:%$-'_ aeth개", max_size=20)),
    st.sampled_from(["en", "de", "fr", "ko", "es"]),
)
def test_any_text_has_sounds_that_the_models_know_or_none(text, language):
    for way in pronounce([Token(text)], language_named(language))[0]:
        assert all(0 <= phone < SILENCE for sound in way for step in sound.stand_ins for phone in step)
        assert way[-1].syllable + 1 == max(1, sum(is_vowel(sound.symbol) for sound in way))
