import pytest

from loquela.formats.chat.main_tier import read_main_tier
from loquela.language import language_named
from loquela.language.german.placement import clauses
from loquela.language.german.verbs import findings
from loquela.language.parsing import parse_utterance
from loquela.language.sentence import read_tree


def analysed(line):
    utterance = parse_utterance(read_main_tier("CHI", line)[0], language_named("de"))
    return read_tree(utterance), utterance


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ich will den Ball haben .", "will second"),
        ("er schläft .", "schläft second"),
        ("gestern hat der Hund gebellt .", "hat second"),
        ("hast du Hunger ?", "hast first"),
        ("Mama , komm her !", "komm first"),
        ("was machst du ?", "machst second"),
        ("ich Ball haben will .", "will final"),
        ("ich ball haben will .", "will final"),
        ("Papa Auto fährt .", "fährt final"),
        ("ich das nicht weiß .", "weiß final"),
        ("wir Ball spielen .", "spielen final"),
        ("und dann der Junge den Frosch sucht .", "sucht final"),
        ("wo der Ball ist ?", "ist final"),
        ("dann ich gehe nach Hause .", "gehe third"),
        ("Mama Kekse essen .", ""),
        ("weil ich Hunger hab .", "hab sub-final"),
        ("weil er hat Hunger .", "hat sub-second"),
        ("ich weiß nicht wo der Ball ist .", "weiß second, ist sub-final"),
        ("wenn es regnet bleiben wir zu Hause .", "regnet sub-final, bleiben second"),
        ("der Mann der da steht ist groß .", "steht sub-final, ist second"),
        ("ich habe einen Hund und der bellt .", "habe second, bellt second"),
        ("ich gehe mit Mama die Enten füttern .", "gehe second"),
        ("ich glaube er kommt .", "glaube second, kommt second"),
        ("er lacht , weil sie kam und Brot kaufte .", "lacht second, kam sub-final, kaufte sub-final"),
    ],
)
def test_verb_placement(line, expected):
    words, utterance = analysed(line)
    found = [f"{c.verb.text} {'sub-' * c.subordinate}{c.position}" for c in clauses(words, utterance.ending)]
    assert ", ".join(found) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("du gehst heim .", ["marked"]),
        ("ich hatte Angst .", ["marked"]),
        ("du gehen .", ["unmarked"]),
        ("Mama Kekse essen .", ["unmarked"]),
        ("Ball spielen .", []),
        ("ich geht da rein .", ["disagreeing"]),
        ("du hat Hunger .", ["disagreeing"]),
    ],
)
def test_finiteness_and_agreement(line, expected):
    assert [finding for finding, _ in findings(*analysed(line))] == expected
