import msgspec
import pytest
from samples import chat, said

import loquela
from loquela.formats.salt.entry import read_entry
from loquela.formats.salt.file import read_salt
from loquela.formats.salt.slashes import read_slashed
from loquela.transcript import Anchor, Label

SAMPLE = """$ Child, Examiner
+ Language: English
+CA: 4-6
+ Gender: F
- 0:00
E What happened?
: :03
c The dog/s (um) chase/ed
  the cat.
= a comment
- 1:30
"""


def entry(text):
    return read_entry("C", text)[0]


def test_lines_of_every_kind():
    transcript = read_salt(SAMPLE)
    assert said(transcript) == [("E", "What happened", None), ("C", "The dogs um chased the cat", None)]
    assert transcript.anchors == (Anchor(0, 0), Anchor(2, 90))
    child = transcript.speaker("C")
    assert (child.target, child.role, child.age_months, child.sex) == (True, "child", 54, "F")
    assert transcript.problems == ()


@pytest.mark.parametrize(
    "pair",
    "baby/s=babies bus/s=buses go/3s=goes run/ing=running come/ing=coming see/ing=seeing lie/ing=lying stop/ed=stopped"
    " carry/ed=carried save/ed=saved play/ed=played open/ed=opened girl/z=girl's baby/s/z=babies' can/'t=can't"
    " is/n't=isn't he/'s=he's lift/*ed=lift".split(),
)
def test_slashed_words_are_spelt_as_spoken(pair):
    slashed, spoken = pair.split("=")
    assert read_slashed(slashed)[0] == spoken


def test_tokens_and_marks():
    read = entry("(I want) I <need> ((sorry)) *to b* XX {coughs} .sneeze :02 %woof goed|go[EW:went] Kim[NAME] [ECHO].")
    kinds = "word word word word word omitted fragment unintelligible event event pause word word word"
    assert [token.kind for token in read.tokens] == kinds.split()
    assert [mark.label for mark in read.marks] == [Label.MAZE, Label.OVERLAP, Label.ASIDE, Label.ERROR, Label.ECHOLALIA]
    assert (read.tokens[-2].target, read.morphology[-2].lemma) == ("went", "go")
    assert b"Kim" not in msgspec.json.encode(read)


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("and he>", "abandoned"),
        ("<and he>", "unmarked"),
        ("<and he> >", "abandoned"),
        ("he^", "interrupted"),
        ("a~", "prompt"),
    ],
)
def test_the_end_of_an_overlap_is_not_an_abandoned_utterance(text, ending):
    assert entry(text).ending == ending


def test_an_examiner_listed_first_is_not_the_target():
    assert [speaker.target for speaker in read_salt("$ Examiner, Child\nC hi.").speakers] == [False, True]


def test_names_on_the_speaker_line_are_not_ids():
    assert [speaker.id for speaker in read_salt("$ Kim Doe, Ms Roe\nK hi.").speakers] == ["K", "M"]


def test_bad_lines_are_named():
    transcript = read_salt("$ Child\nC one.\nM who is this?\n- soon\nC (two.\n")
    assert [problem.line for problem in transcript.problems] == [3, 4, 5]
    assert len(transcript.utterances) == 2


def test_morphology_from_chat_is_written_as_slashes(study):
    mor = "%mor: det|the n|wolf-PL aux|be&PRES~neg|not part|run-PRESP conj|and pro|he v|go&PAST ."
    folder = study({"a.cha": chat("CHI: the wolves aren't running and he went .", mor)})
    loquela.convert(folder / "a.cha", folder / "a.slt")
    assert "C the wolve/s|wolf are/n't|be run/ing and he went." in (folder / "a.slt").read_text()
