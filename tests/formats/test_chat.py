import msgspec
import pylangacq
import pytest
from msgspec.structs import replace
from samples import chat, said

import loquela
from loquela import LoquelaError
from loquela.formats.chat.main_tier import read_main_tier, write_main_tier
from loquela.formats.chat.reader import read_chat
from loquela.formats.chat.writer import write_chat
from loquela.transcript import Affix, Ending, Kind, Label, Role, Span, Speaker

EVERY_CODE = [
    "&-um <the dog> [/] the dog ran .",
    "<<I want> [/] I want> [//] give me [///] it [/-] no [/?] yes .",
    "(be)cause he goed [: went] [* m:=ed] 0to &+sch school@c +...",
    '+" no: [!] ba^nana [?] [=! whispers] , &=laughs &~gaga +"/.',
    "[- fra] oui@s:fra (.) (1.5) xxx yyy www [= points] [^ a comment] +//?",
    "+< <my turn> [>1] &*EXA:mhm ↫b-b↫boy no [x 3] “hello” ‡ ice+cream ! [+ bch]",
    "0 [=! cries] .",
]


def utterance(text):
    return read_main_tier("CHI", text)[0]


@pytest.mark.parametrize("text", EVERY_CODE)
def test_every_code_is_read_without_fault_and_survives_writing(text):
    read, faults = read_main_tier("CHI", text)
    assert faults == []
    assert utterance(write_main_tier(read)) == read


def test_tokens_are_typed_and_spelt_plainly():
    tokens = utterance("&-um (be)cause no: 0a &+fr xxx www &=coughs (..) &~ga ↫b-b↫boy hi@o .").tokens
    assert [(token.text, token.kind) for token in tokens] == [
        ("um", "filler"),
        ("because", "word"),
        ("no", "word"),
        ("a", "omitted"),
        ("fr", "fragment"),
        ("xxx", "unintelligible"),
        ("www", "untranscribed"),
        ("coughs", "event"),
        ("..", "pause"),
        ("ga", "nonword"),
        ("boy", "word"),
        ("hi", "word"),
    ]


def test_a_filler_and_a_repetition_are_kept():
    read = utterance("&-um <the dog> [/] the dog ran .")
    assert read.text == "um the dog the dog ran."
    assert [(mark.label, list(mark.indices)) for mark in read.marks] == [(Label.REPETITION, [1, 2])]


def test_the_annotation_scheme_of_lee_et_al():
    read = utterance(
        "<hi there> [>] loud [% noise] soft [=! whispers] &=laughs (...) wabbit [: rabbit] Kim@z:masked !"
        " [+ imit] [+ off-topic] [+ excl] [+ long_pause]"
    )
    expected = "overlap noise low_volume echolalia off_topic exclamation long_pause"
    assert [mark.label for mark in read.marks] == expected.split()
    assert read.has(Kind.EVENT)
    assert (read.tokens[-2].text, read.tokens[-2].target) == ("wabbit", "rabbit")
    assert read.tokens[-1].masked
    assert "Kim" not in write_main_tier(read)


@pytest.mark.parametrize(
    ("terminator", "ending"),
    [("?", Ending.QUESTION), ("+...", Ending.ABANDONED), ("+/.", Ending.INTERRUPTED), ("", Ending.UNMARKED)],
)
def test_endings(terminator, ending):
    assert utterance(f"and then {terminator}").ending is ending


def test_dependent_tiers():
    text = chat(
        "CHI: &-uh he's\n\trunning . 1-2",
        "%mor: pron|he-Prs-Nom-S3~aux|be-Fin-Ind-Pres-S3\n\tverb|run-Part-Pres-S .",
        "%gra: 1|3|NSUBJ 2|3|AUX 3|0|ROOT 4|3|PUNCT",
        "%wor: uh \x151000_1200\x15 he's \x151200_1500\x15 running \x151500_2000\x15 .",
        "%xlab: our own codes",
    )
    transcript = read_chat(text)
    (read,) = transcript.utterances
    assert transcript.problems == ()
    assert [(m.lemma, m.pos, m.token, m.head, m.affixes) for m in read.morphology] == [
        ("he", "PRON", 1, 3, ()),
        ("be", "AUX", 1, 3, (Affix.CONTRACTED_VERB,)),
        ("run", "VERB", 2, 0, (Affix.PRESENT_PARTICIPLE,)),
    ]
    assert read.tokens[2].span == Span(1.5, 2)
    assert write_chat(transcript) == text.replace("\n\t", " ")


def test_a_masked_name_is_masked_in_the_dependent_tiers_too():
    transcript = read_chat(chat("CHI: Kim@z:masked ran .", "%mor: propn|Kim verb|run .", "%com: kim is her friend"))
    assert "kim" not in (msgspec.json.encode(transcript).decode() + write_chat(transcript)).lower()


def test_gems_name_the_activity():
    lines = ("@Bg: book", "CHI: one .", "@Eg: book", "CHI: two .", "@G: snack", "CHI: three .")
    assert [u.activity for u in read_chat(chat(*lines)).utterances] == ["book", "", "snack"]


def test_one_mor_line_of_a_hundred_that_does_not_fit_is_named():
    lines = ["CHI: the dog .", "%mor: det|the noun|dog ."] * 100
    lines[121] = "%mor: noun|dog ."
    text = chat(*lines)
    transcript = read_chat(text)
    assert len(transcript.utterances) == 100
    assert [text.split("\n")[problem.line - 1] for problem in transcript.problems] == ["%mor:\tnoun|dog ."]


def test_a_misspelt_begin_is_named():
    transcript = read_chat(chat("CHI: hi .").replace("@Begin", "\\Begin"))
    assert said(transcript) == [("CHI", "hi", None)]
    assert [problem.line for problem in transcript.problems] == [2]


@pytest.mark.parametrize(
    "line",
    [
        "CHI: <the dog .",
        "CHI: hi . 2-2",
        "CHI: hi@junk .",
        "CHI: XXX .",
        "CHI: I want (a) cup .",
        "DAD: hi .",
        "@Pages: 2",
    ],
)
def test_a_bad_line_is_named_and_the_rest_loads(line):
    transcript = read_chat(chat("CHI: one .", line, "CHI: two ."))
    assert {problem.line for problem in transcript.problems} == {8}
    assert transcript.utterances[-1].words == ["two"]


@pytest.mark.parametrize(
    ("age", "months"), [("5;11.", 71), ("5;", 60), ("", None), ("2;06.15", pytest.approx(30.5, abs=0.01))]
)
def test_ages(age, months):
    transcript = read_chat(chat("CHI: hi .", age=age))
    assert (transcript.speaker("CHI").age_months, transcript.speaker("CHI").role) == (months, Role.CHILD)
    assert transcript.problems == ()


def test_age_from_the_birth_date():
    text = chat("CHI: hi .", age="", headers=["@Birth of CHI:\t14-MAR-2001", "@Date:\t14-JUN-2005"])
    assert read_chat(text).speaker("CHI").age_months == 51


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\t", " "),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("*CHI", "*chi"),
        lambda text: text.replace("\x15", ""),
        lambda text: text.replace(" .", "."),
    ],
)
def test_as_people_type_it(change):
    text = chat("CHI: the big\n\tdog . 1-2", "EXA: yes . 2-3")
    assert said(read_chat(change(text))) == [("CHI", "the big dog", (1, 2)), ("EXA", "yes", (2, 3))]


def test_another_kind_of_file_is_refused():
    with pytest.raises(LoquelaError, match="neither CHAT's headers"):
        read_chat("Dear colleague,\nhere are the files.\n")


def test_pylangacq_reads_what_we_write(study):
    folder = study({"a.slt": "$ Child, Examiner\n+ CA: 4;4\nE Who is it?\nC (um the) the dog/s.\n= Time: 0:01-0:02\n"})
    loquela.convert(folder / "a.slt", folder / "a.cha")
    peer = pylangacq.read_chat(str(folder / "a.cha"), strict=True)
    assert [(u.participant, [token.word for token in u.tokens]) for u in peer.utterances()] == [
        ("EXA", ["Who", "is", "it", "?"]),
        ("CHI", ["the", "dogs", "."]),
    ]
    assert peer.utterances()[1].time_marks == (1000, 2000)


def test_the_headers_follow_speakers_that_were_edited():
    lines = [
        "@Begin",
        "@Participants:\tMOT Mother",
        "@ID:\teng|x|Ms Lee|30;||||Mother|||",
        "@L1 of Ms Lee:\tkor",
        "@End",
    ]
    speakers = (Speaker("Ms Lee", Role.ADULT, title="Teacher"), Speaker("CHI", Role.CHILD, target=True))
    written = write_chat(replace(read_chat("\n".join(lines)), speakers=speakers, language="eng"))
    assert written.split("\n")[3:7] == [
        "@Participants:\tTEA Teacher, CHI Target_Child",
        "@ID:\teng|x|TEA|30;||||Teacher|||",
        "@ID:\teng|unnamed|CHI|||||Target_Child|||",
        "@L1 of TEA:\tkor",
    ]
