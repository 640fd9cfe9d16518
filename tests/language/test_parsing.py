import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import chat

from loquela.formats.chat.main_tier import read_main_tier
from loquela.formats.chat.reader import read_chat
from loquela.formats.chat.writer import write_chat
from loquela.formats.own_morphology import choose_source, own_morphology
from loquela.language import language_named, parser, parsing
from loquela.language.parsing import correct, parse, parse_missing, parse_utterance
from loquela.measures.conventions import count, own_rule_morphemes
from loquela.problems import LoquelaError
from loquela.transcript import Affix, Token, Utterance

ENGLISH = language_named("en")


def parsed(line, language="en"):
    return parse_utterance(read_main_tier("CHI", line)[0], language_named(language))


def tree(line, language="en"):
    morphs = parsed(line, language).morphology
    return " ".join(f"{m.text}:{m.relation}>{morphs[m.head - 1].text if m.head else ''}" for m in morphs)


def test_mazes_are_out_and_targets_and_omitted_words_are_in():
    utterance = parsed("&-um <the cat> [//] the dog's 0a friend wanna [: want to] go .")
    found = [(m.text, m.token, m.joined, m.omitted) for m in utterance.morphology]
    assert found == [
        ("the", 3, False, False),
        ("dog", 4, False, False),
        ("'s", 4, True, False),
        ("a", 5, False, True),
        ("friend", 6, False, False),
        ("want", 7, False, False),
        ("to", 7, False, False),
        ("go", 8, False, False),
    ]


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("en", "the dog is in the house .", "the:det>dog dog:nsubj>house is:cop>house in:case>house the:det>house "
        "house:root>"),
        ("en", "she saw cats and dogs .", "she:nsubj>saw saw:root> cats:obj>saw and:cc>dogs dogs:conj>cats"),
        ("en", "he wants to play with it .", "he:nsubj>wants wants:root> to:mark>play play:xcomp>wants with:case>it "
        "it:obl>play"),
        ("de", "er hat mit dem Ball gespielt .", "er:nsubj>gespielt hat:aux>gespielt mit:case>Ball dem:det>Ball "
        "Ball:obl>gespielt gespielt:root>"),
        ("de", "der Hund ist groß .", "der:det>Hund Hund:nsubj>groß ist:cop>groß groß:root>"),
        ("fr", "c'est un chien .", "c':nsubj>chien est:cop>chien un:det>chien chien:root>"),
        ("ko", "엄마가 사과를 먹었어요 .", "엄마:nsubj>먹었어요 가:case>엄마 사과:obj>먹었어요 를:case>사과 "
        "먹었어요:root>"),
    ],
)  # fmt: skip
def test_trees_follow_universal_dependencies(language, line, expected):
    assert tree(line, language) == expected


@pytest.mark.parametrize(
    ("line", "clan", "salt"),
    [
        ("the dog wants cookies .", 5, 6),
        ("he went home and jumped .", 6, 6),
        ("she's running to Tom's house .", 8, 8),
        ("the children don't know .", 6, 4),
        ("he want [: wants] [*] it .", 3, 3),
    ],
)
def test_english_morphemes_under_both_conventions(line, clan, salt):
    utterance = parsed(line)
    assert [count(utterance, convention, ENGLISH.morphemes).morphemes for convention in ("clan", "salt")] == [
        clan,
        salt,
    ]


@pytest.mark.parametrize(
    ("language", "line", "morphemes"),
    [
        ("de", "die Kinder haben Fußballschuhe gekauft .", "die Kind-er hab-en Fuß-ball-schuh-e ge-kauf-t"),
        ("de", "der Geburtstagskuchen schmeckt .", "der Geburts-tags-kuchen schmeck-t"),
        ("ko", "엄마가 사과를 먹었어요 .", "엄마-가 사과-를 먹-었-어요"),
        ("fr", "les chiens mangeaient l'os .", "les chien-s mange-ai-ent l'-os"),
    ],
)
def test_morphemes_in_the_other_languages(language, line, morphemes):
    assert own_rule_morphemes(parsed(line, language)) == len(morphemes.replace("-", " ").split())


def test_a_correction_outlasts_parsing_and_changes_the_count():
    utterance = parsed("the sheep ran .")
    morphs = list(utterance.morphology)
    morphs[1] = correct(morphs[1], ENGLISH, features="Number=Plur")
    corrected = msgspec.structs.replace(utterance, morphology=tuple(morphs))
    assert parse_utterance(corrected, ENGLISH) == corrected
    assert corrected.morphology[1].affixes == (Affix.PLURAL,)


def test_written_mor_and_gra_read_back_to_the_same_counts_and_trees():
    lines = [
        "CHI: he 0is eating Tom's ice+cream , and they went to the houses .",
        "CHI: she didn't jump ?",
        "CHI: xxx .",
    ]
    ours = parse(read_chat(chat(*lines)), ENGLISH)
    text = write_chat(ours)
    again = read_chat(text)
    assert not again.problems
    assert "%gra:\t1|4|NSUBJ 2|4|AUX 3|4|ADVMOD 4|0|ROOT 5|4|PUNCT" in text
    for convention in ("clan", "salt"):
        before, after = (
            [count(u, convention, ENGLISH.morphemes).morphemes for u in t.utterances] for t in (ours, again)
        )
        assert before == after


def test_a_peer_reads_the_written_tiers(tmp_path):
    import pylangacq

    (tmp_path / "a.cha").write_text(write_chat(parse(read_chat(chat("CHI: he's chasing cats .")), ENGLISH)))
    tokens = pylangacq.read_chat(str(tmp_path / "a.cha")).tokens()
    assert [token.pos for token in tokens][:4] == ["pron", "aux", "verb", "noun"]


def test_only_untagged_utterances_are_parsed_for_writing():
    own = "%mor: n|mine ."
    text = write_chat(parse_missing(read_chat(chat("CHI: mine .", own, "CHI: dogs .")), ENGLISH))
    assert "%mor:\tn|mine ." in text
    assert "%mor:\tnoun|dog-Plur ." in text


def test_each_text_is_parsed_once(monkeypatch):
    asked = []
    analyse = parser.analyse
    monkeypatch.setattr(parser, "analyse", lambda texts, grammar: asked.extend(texts) or analyse(texts, grammar))
    parsing._recent.cache_clear()
    for _ in range(2):
        parse(read_chat(chat("CHI: a cat .", "CHI: a [/] a cat .", "EXA: a dog .")), ENGLISH, speakers=["CHI"])
    assert asked == [("a", "cat", ".")]


def test_a_language_with_no_parser_says_so():
    with pytest.raises(LoquelaError, match="no parser for spa"):
        parse(read_chat(chat("CHI: hola .")), language_named("spa"))


@settings(max_examples=25)
@pytest.mark.parametrize("language", ["en", "de", "fr", "ko"])
@given(
    st.lists(
        st.sampled_from("is and of the it's der hat und weil c'est a_b - ' 3 집에 가 Name".split()),
        min_size=1,
        max_size=12,
    )
)
def test_any_words_give_one_tree_that_covers_them(language, words):
    morphs = parse_utterance(Utterance("CHI", tuple(map(Token, words))), language_named(language)).morphology
    assert [m.token for m in morphs if not m.joined] == list(range(len(words)))
    assert sum(morph.head == 0 for morph in morphs) == 1
    for morph in morphs:
        for _ in morphs:
            morph = morphs[morph.head - 1] if morph.head else morph
        assert morph.head == 0


def test_an_endless_utterance_is_parsed_in_pieces():
    morphs = parsed("the dog ran and " * 120 + "stopped .").morphology
    assert (len(morphs), sum(morph.head == 0 for morph in morphs)) == (481, 1)


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.cha", chat("CHI: dogs .", "%mor: n|dog-PL ."), "mor"),
        ("a.cha", chat("CHI: dogs ."), ""),
        ("a.slt", "$ Child\n+ DOB: 1/2/2020\nC the dog/s ran.", "slashes"),
        ("a.slt", "$ Child\n+ DOB: 1/2/2020\nC the dogs ran.", ""),
        ("a.txt", "Child: and/or", ""),
    ],
)
def test_the_morphology_that_a_file_brings(tmp_path, name, text, kind):
    (tmp_path / name).write_text(text)
    assert own_morphology(tmp_path / name) == kind


@pytest.mark.parametrize(
    ("found", "setting", "source"),
    [
        (["mor"] * 19 + [""], "auto", "mor"),
        (["mor", "mor", ""], "auto", "parser"),
        (["mor", "slashes"], "auto", "slashes"),
        (["mor", ""], "transcript", "mor"),
        (["mor"], "parser", "parser"),
        ([], "auto", "parser"),
    ],
)
def test_a_study_has_one_source(found, setting, source):
    assert choose_source(found, setting) == source
