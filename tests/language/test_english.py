import pytest

from loquela.formats.chat.main_tier import read_main_tier
from loquela.formats.salt.entry import read_entry
from loquela.language import language_named
from loquela.language.clauses import clauses, is_subordinate
from loquela.language.english.ipsyn import ITEMS, structures
from loquela.language.english.verbs import findings
from loquela.language.parsing import parse_utterance
from loquela.language.sentence import read_tree


def analysed(line, read=read_main_tier):
    utterance = parse_utterance(read("CHI", line)[0], language_named("en"))
    return read_tree(utterance), utterance


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("he runs fast .", "marked"),
        ("they went home and ate .", "marked marked"),
        ("he swam .", "marked"),
        ("he hadta go and get it .", "marked"),
        ("the elephant's playing .", "marked"),
        ("they run fast .", ""),
        ("he can run .", ""),
        ("he put it there .", ""),
        ("she let him go .", ""),
        ("he want a cookie .", "unmarked"),
        ("he don't know .", "unmarked"),
        ("the boy eating cake .", "unmarked"),
        ("they 0are eating cake .", "unmarked"),
        ("yesterday they jump [: jumped] [* m:0ed] .", "unmarked"),
        ("he happy .", "unmarked"),
        ("they was hungry .", "disagreeing"),
        ("there's two dogs .", "marked"),
        ("he falled down .", "overregularised marked"),
        ("he falled [: fell] [* m:=ed] down .", "overregularised marked"),
        ("him is crying .", "marked wrong_case"),
    ],
)
def test_finite_verbs(line, expected):
    assert " ".join(finding for finding, _ in findings(*analysed(line))) == expected


def test_salts_omitted_ending_counts_where_the_rules_could_not_know():
    assert [finding for finding, _ in findings(*analysed("They jump/*ed.", read_entry))] == ["unmarked"]


@pytest.mark.parametrize(
    ("line", "main", "subordinate"),
    [
        ("a big dog .", 0, 0),
        ("go away !", 1, 0),
        ("he wants to swim .", 1, 0),
        ("he ran and jumped .", 1, 0),
        ("he ran and she jumped .", 2, 0),
        ("she cried because he left .", 1, 1),
        ("I think that the boy who fell is sad .", 1, 2),
    ],
)
def test_clauses(line, main, subordinate):
    found = [is_subordinate(clause) for clause in clauses(analysed(line)[0])]
    assert (found.count(False), found.count(True)) == (main, subordinate)


EXAMPLES = {
    "the big dogs chased a cat .": "N1 N3 N4 N5 N6 N7 N8 N9 V1 V12 S1 S2 S3 S4",
    "it was really big .": "N2 N10 V4 V8 V16",
    "Tom's cat sleeps on the bed .": "N11 V2 V3 V10",
    "I wanna go .": "V5 S6",
    "he was running quickly .": "V6 V7 V13 V17",
    "she could never swim .": "V9 V11 V14",
    "yes I can .": "V15",
    "why is he crying ?": "Q1 Q2 Q4 Q6 Q9",
    "can't you see it ?": "Q3 Q5 Q7 Q8 Q11",
    "he likes it , doesn't he ?": "Q10",
    "I like cats and dogs .": "S5 S7",
    "he tried to run .": "S8",
    "let me go .": "S9",
    "if it rains , we stay home and they go out .": "S10 S12 S13 S15 S19",
    "I think he left .": "S11",
    "she gave him a ball .": "S14",
    "I saw the boy who fell .": "S16",
    "I want you to come .": "S17",
    "I like swimming .": "S18",
    "he was bitten by a dog .": "S20",
}


def items_in(line):
    return {item for item, _ in structures(analysed(line)[0], question=line.endswith("?"))}


def test_each_ipsyn_item_is_found_in_its_example():
    assert len(ITEMS) == 59
    assert {item for items in EXAMPLES.values() for item in items.split()} == set(ITEMS)
    assert {line: lost for line, items in EXAMPLES.items() if (lost := set(items.split()) - items_in(line))} == {}


def test_ipsyn_finds_nothing_more():
    assert items_in("the big dogs chased a cat .") == set(EXAMPLES["the big dogs chased a cat ."].split())
    assert items_in("ball .") == {"N1"}


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "cat ta-ble jumped want-ed hous-es makes go-ing did-n't some-thing li-on a-ny-one here's ice+-cream"),
        ("de", "Haus Ei-er Feu-er-wehr Quel-le The-a-ter Bäu-me"),
        ("fr", "chat oi-seau table é-lé-phant mangent mai-son qui mé-té-o"),
        ("ko", "엄-마 사-과-를"),
        ("es", "ca-mión"),
    ],
)
def test_syllables_from_spelling(language, words):
    counted = {word: language_named(language).syllables(word.replace("-", "")) for word in words.split()}
    assert counted == {word: word.count("-") + 1 for word in words.split()}
