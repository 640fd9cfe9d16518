import codecs

import parselmouth
import pympi
import pytest
from msgspec.structs import replace
from samples import chat, said, textgrid

import loquela
from loquela import LoquelaError
from loquela.formats.chat.reader import read_chat
from loquela.formats.elan import read_elan, read_elan_export, write_elan
from loquela.formats.textgrid import read_textgrid, write_textgrid
from loquela.transcript import Kind, Phone, Span

GRID = textgrid({"Child": [(0, 1, ""), (1, 2.5, "ŋ ü 한")], "MOT": [(3, 4, 'say ""yes""')]})
TALK = [("Child", "ŋ ü 한", (1, 2.5)), ("MOT", "say yes", (3, 4))]
CONVERSATION = chat("CHI: &-um my turn . 1-3", "EXA: really ? 2.5-4", "CHI: yes . 2.8-5")


@pytest.mark.parametrize(
    "data",
    [
        GRID.encode(),
        GRID.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + GRID.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + GRID.encode("utf-16-be"),
        GRID.encode("utf-16-le"),
        GRID.encode("utf-16-be"),
        GRID.replace("\n", "\r\n").encode(),
    ],
    ids=range(7),
)
def test_textgrids_read_alike_in_every_encoding(study, data):
    assert said(loquela.read_transcript(study({"a.TextGrid": data}) / "a.TextGrid")) == TALK


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_we_read_what_praat_writes(tmp_path, command):
    grid = parselmouth.praat.call("Create TextGrid", 0, 5, "Child bell", "bell")
    for time in (1, 2.5):
        parselmouth.praat.call(grid, "Insert boundary", 1, time)
    parselmouth.praat.call(grid, "Set interval text", 1, 2, "ŋ ü\n한")
    parselmouth.praat.call(grid, "Insert point", 2, 3, "ding")
    parselmouth.praat.call(grid, command, str(tmp_path / "a.TextGrid"))
    assert said(loquela.read_transcript(tmp_path / "a.TextGrid")) == TALK[:1]


def test_praat_reads_what_we_write(study):
    folder = study({"a.cha": CONVERSATION})
    loquela.convert(folder / "a.cha", folder / "a.TextGrid")
    grid = parselmouth.read(str(folder / "a.TextGrid"))
    call = parselmouth.praat.call
    assert [call(grid, "Get tier name", tier) for tier in (1, 2, 3)] == ["CHI", "CHI (2)", "EXA"]
    assert (call(grid, "Get label of interval", 3, 2), call(grid, "Get start time of interval", 3, 2)) == (
        "really?",
        2.5,
    )


def test_pympi_reads_what_we_write_and_we_what_it_writes(study):
    folder = study({"a.cha": CONVERSATION})
    loquela.convert(folder / "a.cha", folder / "a.eaf")
    peer = pympi.Eaf(str(folder / "a.eaf"), suppress_version_warning=True)
    assert peer.get_annotation_data_for_tier("EXA") == [(2500, 4000, "really?")]
    peer.add_annotation("EXA", 6000, 7000, "good")
    peer.to_file(str(folder / "b.eaf"))
    assert said(loquela.read_transcript(folder / "b.eaf"))[-1] == ("EXA", "good", (6, 7))


def test_word_and_phone_tiers_are_not_speakers():
    words = [(1, 1.4, "hug"), (1.4, 2, "daddy"), (2, 3, "sp"), (3, 3.5, "now")]
    alone = read_textgrid(textgrid({"words": words, "phones": [(1, 1.1, "HH")]}))
    assert said(alone) == [("SPK", "hug daddy", (1, 2)), ("SPK", "now", (3, 3.5))]
    assert "phones" in alone.problems[0].cause
    beside = read_textgrid(textgrid({"CHI": [(0.9, 3.6, "hug daddy now")], "CHI - words": words}))
    assert said(beside) == [("CHI", "hug daddy now", (0.9, 3.6))]
    assert beside.utterances[0].tokens[1].span == Span(1.4, 2)


def test_a_tier_that_says_who_speaks():
    grid = textgrid({"text": [(0, 1, "hi"), (1, 2, "hello")], "speaker": [(0, 1, "Child"), (1, 2, "Mother")]})
    assert said(read_textgrid(grid)) == [("Child", "hi", (0, 1)), ("Mother", "hello", (1, 2))]


def test_intervals_that_only_flag_speech_hold_no_words():
    (utterance,) = read_textgrid(textgrid({"silences": [(0, 1, "silent"), (1, 2, "sounding")]})).utterances
    assert (utterance.has(Kind.UNTRANSCRIBED), utterance.words, utterance.span) == (True, [], Span(1, 2))


def test_a_cut_off_textgrid_is_refused_with_its_line():
    with pytest.raises(LoquelaError, match="cut off") as error:
        read_textgrid("\n".join(GRID.split("\n")[:14]))
    assert error.value.problem.line == 14


def test_elan_tiers_below_others_and_the_time_origin(tmp_path):
    peer = pympi.Eaf()
    peer.add_linked_file("file:///somewhere/visit%201.wav", time_origin=500)
    peer.add_linguistic_type("below", "Symbolic_Association", timealignable=False)
    for name, kind, parent in (
        ("ref@CHI", "default-lt", None),
        ("tx@CHI", "below", "ref@CHI"),
        ("ft@CHI", "below", "ref@CHI"),
    ):
        peer.add_tier(name, kind, parent)
    peer.add_annotation("ref@CHI", 1000, 2000, "001")
    peer.add_ref_annotation("tx@CHI", "ref@CHI", 1500, "le chien")
    peer.add_ref_annotation("ft@CHI", "ref@CHI", 1500, "the dog")
    peer.to_file(str(tmp_path / "a.eaf"))
    transcript = loquela.read_transcript(tmp_path / "a.eaf")
    assert (said(transcript), transcript.media) == ([("CHI", "le chien", (1.5, 2.5))], "visit 1")


def test_elans_export_in_the_aclew_scheme():
    transcript = read_elan_export(
        "CHI\tCHI\t3150\t3332\t182\t0.\nFA1\tFA1\t4000\t5000\t1000\thi.\nvcm@CHI\tCHI\t3150\t3332\t182\tC\n"
    )
    assert said(transcript) == [("CHI", "", (3.15, 3.332)), ("FA1", "hi", (4, 5))]
    assert transcript.utterances[0].vocal


@pytest.mark.parametrize("text", ['<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "<ANNOTATION_DOCUMENT>", "<html/>"])
def test_other_xml_is_refused(text):
    with pytest.raises(LoquelaError):
        read_elan(text)


def aligned_conversation():
    """The first word begins before its utterance does, and the second is one that aligners use for silence."""
    transcript = read_chat(chat("CHI: a pause . 1-2", "EXA: xxx . 1.5-3", "CHI: a . 2-2.4"))
    times = iter([(0.8, 0.9, "ə"), (1.2, 1.8, "pɔz"), (1.5, 3, ""), (2.1, 2.3, "ə")])

    def timed(token):
        start, end, symbols = next(times)
        edges = [round(start + (end - start) * n / max(1, len(symbols)), 3) for n in range(len(symbols) + 1)]
        phones = tuple(Phone(symbol, Span(*edges[n : n + 2])) for n, symbol in enumerate(symbols))
        return replace(token, span=Span(start, end), phones=phones)

    utterances = tuple(replace(u, tokens=tuple(map(timed, u.tokens))) for u in transcript.utterances)
    return replace(transcript, utterances=utterances)


@pytest.mark.parametrize(("write", "read"), [(write_textgrid, read_textgrid), (write_elan, read_elan)])
def test_the_times_of_words_and_phones_come_back(write, read):
    transcript = aligned_conversation()
    back = read(write(transcript))
    assert [u.tokens for u in back.utterances] == [u.tokens for u in transcript.utterances]
    assert (said(back), back.problems) == (said(transcript), ())


def test_praat_reads_our_words_and_phones(tmp_path):
    (tmp_path / "a.TextGrid").write_text(write_textgrid(aligned_conversation()), "utf-8")
    grid, call = parselmouth.read(str(tmp_path / "a.TextGrid")), parselmouth.praat.call
    names = [call(grid, "Get tier name", tier + 1) for tier in range(call(grid, "Get number of tiers"))]
    assert names == ["CHI", "CHI - words", "CHI - phones", "EXA", "EXA - words"]
    at = [call(grid, "Get label of interval", tier, call(grid, "Get interval at time", tier, 1.5)) for tier in (2, 3)]
    assert at == ["pause", "ɔ"]


def test_a_tier_of_activities_is_read_and_written():
    talk = [(0, 1, "one"), (2, 3, "two"), (4, 5, "three"), (6, 7, "four")]
    transcript = read_textgrid(textgrid({"CHI": talk, "Aktivität": [(1.5, 4.2, "play"), (5.5, 9, "story")]}))
    assert ([u.activity for u in transcript.utterances], transcript.problems) == (["", "play", "", "story"], ())
    assert read_textgrid(write_textgrid(transcript)).utterances == transcript.utterances
