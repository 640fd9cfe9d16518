import io
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace
from robot import speak

import loquela
from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound
from loquela.formats.prose import read_prose
from loquela.formats.textgrid import read_textgrid, write_textgrid
from loquela.language import Language, language_named
from loquela.language.english import ENGLISH
from loquela.memory import Memory
from loquela.recognition.alignment import align, verdict
from loquela.recognition.alignment.hearing import embedding_of
from loquela.transcript import MASK, Anchor, Kind, Span, Speaker, Token, Transcript

EXAMPLE = Path(loquela.__file__).parent / "example"


class Listening(Memory):
    """Keeps what the phone model heard, so that the tests share it."""

    def __init__(self):
        self.kept = {}

    def recall(self, stage, key, type, compute):
        if (stage, repr(key)) not in self.kept:
            self.kept[stage, repr(key)] = compute()
        return self.kept[stage, repr(key)]


@pytest.fixture(scope="module")
def talk():
    """Fifty synthetic utterances with their true times, and a function that aligns any transcript with them."""
    sounds, utterances = [], []
    for name in ("S01", "S02", "S03"):
        before = sum(map(len, sounds)) / RATE
        utterances += [
            replace(u, span=u.span.shift(before)) for u in loquela.read_transcript(EXAMPLE / f"{name}.cha").utterances
        ]
        sounds.append(Recorded.open(EXAMPLE / f"{name}.opus").read().samples)
    sound = Recorded.of(Sound(np.concatenate(sounds)[: round((utterances[49].span.end + 0.2) * RATE)], RATE))
    memory = Listening()

    def aligned(utterances, format="cha", anchors=(), **options):
        transcript = Transcript(tuple(utterances), (Speaker("CHI"), Speaker("EXA")), format, anchors=anchors)
        return align(transcript, sound, ENGLISH, memory=memory, **options).utterances

    return utterances[:50], aligned


def untimed(utterances):
    return [replace(utterance, span=None) for utterance in utterances]


def with_words(utterance, text):
    return replace(utterance, tokens=read_prose("", text)[0].tokens, marks=(), morphology=())


def near(found, truth, within=0.15):
    return all(
        abs(a.span.start - b.span.start) < within > abs(a.span.end - b.span.end)
        for a, b in zip(found, truth, strict=True)
    )


def clip(text, sound, language="en"):
    transcript = Transcript(tuple(read_prose("A", text)), (Speaker("A"),))
    return align(transcript, Recorded.of(sound), language_named(language) or Language("", "")).utterances[0]


def wav(sound):
    soundfile.write(file := io.BytesIO(), sound.samples, RATE, format="wav")
    return file.getvalue()


def test_words_begin_when_the_synthesiser_began_them():
    sound, starts = speak(text := "seven funny monkeys like fresh yellow lemons")
    assert [token.span.start for token in clip(text, sound).tokens] == pytest.approx(starts, abs=0.06)


@pytest.mark.parametrize(
    ("language", "written", "spoken", "index", "sounds"),
    [
        ("en", "I am 7", "I am seven", -1, "sɛvən"),
        ("de", "21 Äpfel", "einundzwanzig Äpfel", 0, "aɪnʊnttsvantsɪç"),
        ("ko", "사과 3개 주세요", "사과 세개 주세요", 1, "sekɛ"),
        ("ko", "3층 맞아요", "삼층 맞아요", 0, "samtɕʰɯŋ"),
        ("fr", "les 80 amis", "les quatre-vingts amis", 0, "le"),
    ],
)
def test_the_spoken_form_of_a_numeral_is_aligned(language, written, spoken, index, sounds):
    sound, starts = speak(spoken, {"en": "en-us"}.get(language, language))
    token = clip(written, sound, language).tokens[index]
    assert (token.text, "".join(phone.symbol for phone in token.phones)) == (written.split()[index], sounds)
    assert token.span.start == pytest.approx(starts[index], abs=0.12)


def test_given_times_are_kept_and_phones_fill_their_words(talk):
    truth, aligned = talk
    found = aligned(truth)
    assert [(u.span, u.estimated, u.unaligned, u.words) for u in found] == [(u.span, False, "", u.words) for u in truth]
    for words in ([token for token in utterance.tokens if token.vocal] for utterance in found):
        assert all(a.span.end <= b.span.start for a, b in pairwise(words))
        for word in words:
            assert all(a.span.end == b.span.start for a, b in pairwise(word.phones))
            assert word.span == Span.around(phone.span for phone in word.phones)


def test_one_of_fifty_does_not_match_its_audio(talk):
    truth, aligned = talk
    for given in (truth, untimed(truth)):
        wrong = [*given[:20], with_words(given[20], "seven purple submarines were sold in June"), *given[21:]]
        found = aligned(wrong)
        assert [index for index, utterance in enumerate(found) if utterance.unaligned] == [20]
        assert (found[20].span, any(token.span for token in found[20].tokens)) == (given[20].span, False)
        assert near(found[:20] + found[21:], truth[:20] + truth[21:])


def test_the_transcript_of_another_recording_is_not_laid_over_this_one(talk):
    truth, aligned = talk
    other = (
        "we need milk|my turn now|is it raining|close your eyes|he lost a shoe|time for bed|that was fun|I like cheese"
    )
    assert all(u.unaligned for u in aligned(with_words(untimed(truth)[1], text) for text in other.split("|")))


def test_loose_clocks_untranscribed_talk_and_unknown_words(talk):
    truth, aligned = talk
    truth = truth[3:15] + truth[27:45]
    typed = untimed(truth)
    unclear, name = Token("xxx", Kind.UNINTELLIGIBLE), Token(MASK, masked=True)
    typed[4] = replace(typed[4], tokens=(unclear,), marks=())
    typed[7] = replace(typed[7], tokens=(*typed[7].tokens[:-1], name))
    found = aligned(typed, "slt", (Anchor(0, 0), Anchor(11, 60), Anchor(20, 120)))
    assert near(found, truth, 0.3) and all(utterance.estimated for utterance in found)
    assert found[7].tokens[-1].span and not found[7].tokens[-1].phones


def test_some_utterances_timed_and_another_clock(talk):
    truth, aligned = talk
    truth = [replace(utterance, span=utterance.span.shift(-2.0)) for utterance in truth[2:14]]
    found = aligned([u if n % 3 == 0 else replace(u, span=None) for n, u in enumerate(truth)], offset_s=2.0)
    assert near(found, truth) and [u.estimated for u in found] == [n % 3 > 0 for n in range(12)]


def test_a_whole_story_in_one_interval(talk):
    truth, aligned = talk
    tokens = tuple(token for utterance in truth for token in utterance.tokens if token.vocal)
    (found,) = aligned([replace(truth[0], tokens=tokens, marks=(), span=Span(0, truth[-1].span.end))])
    one_by_one = [token for utterance in aligned(truth) for token in utterance.tokens if token.vocal]
    assert len(tokens) > 200 and near(found.tokens, one_by_one, 0.2)


def test_overlapping_speakers_both_keep_their_words():
    (first, _), (second, starts) = speak("the frog jumped over the fence"), speak("yes she saw seven fish", "en-us+f3")
    delay = len(first.samples) - round(1.1 * RATE)
    samples = np.pad(first.samples, (0, delay + len(second.samples) - len(first.samples))) + np.pad(
        second.samples, (delay, 0)
    )
    said = (*read_prose("A", "the frog jumped over the fence"), *read_prose("B", "yes she saw seven fish"))
    a, b = align(Transcript(said, (Speaker("A"), Speaker("B"))), Recorded.of(Sound(samples, RATE)), ENGLISH).utterances
    assert (a.span.end, b.span.start) == pytest.approx(
        (len(first.samples) / RATE - 0.4, delay / RATE + starts[0]), abs=0.3
    )


def test_word_times_that_a_person_set_are_kept(talk):
    truth, aligned = talk
    (utterance,) = aligned(truth[1:2])
    a, b, *rest = utterance.tokens
    moved = round(a.span.end + 0.043, 3)
    tokens = (
        replace(a, span=Span(a.span.start, moved), phones=()),
        replace(b, span=Span(moved, b.span.end), phones=()),
        *rest,
    )
    saved = write_textgrid(Transcript((replace(utterance, tokens=tokens),), (Speaker(utterance.speaker),)))
    (again,) = aligned(read_textgrid(saved).utterances, "textgrid")
    assert [token.span for token in again.tokens] == [token.span for token in tokens]
    assert again.tokens[0].phones[-1].span.end == moved
    assert [phone.span for phone in again.tokens[2].phones] == [phone.span for phone in rest[0].phones]


def test_what_cannot_be_aligned_says_why(talk):
    truth, aligned = talk
    late, squeezed = replace(truth[0], span=Span(900, 902)), with_words(truth[1], "unbelievably " * 30)
    assert [u.unaligned for u in aligned([squeezed, late])] == [verdict.TOO_SHORT, verdict.NO_SOUND]
    sound, starts = speak(text := "the little rabbit found a basket of strawberries")
    assert clip(text, Sound(sound.samples[: round((starts[-1] + 0.2) * RATE)], RATE)).unaligned == verdict.CUT_OFF
    hiss = np.random.default_rng(0).normal(0, 0.01, 3 * RATE).astype(np.float32)
    for samples in (hiss, hiss * 0, hiss[:200], hiss[:1]):
        assert clip(text, Sound(samples, RATE)).unaligned == verdict.NOT_FOUND


def test_an_unknown_language_is_english_only_if_its_words_are():
    sound, _ = speak("zero three five")
    assert not clip("zero three five", sound, "").unaligned
    with pytest.raises(loquela.LoquelaError, match="--language"):
        clip("Zwölf Häuser", sound, "")


def test_a_second_run_hears_nothing_again_and_gain_changes_nothing(monkeypatch):
    sound, _ = speak(text := "the cat sat down")
    transcript, memory = Transcript(tuple(read_prose("A", text)), (Speaker("A"),)), Listening()
    first = align(transcript, Recorded.of(sound), ENGLISH, memory=memory)
    quiet = clip(text, Sound(sound.samples / 8, RATE))
    assert [token.span for token in quiet.tokens] == [token.span for token in first.utterances[0].tokens]
    for name in ("hearing.posteriors_of", "aligner.place"):
        monkeypatch.setattr(f"loquela.recognition.alignment.{name}", None)
    assert align(transcript, Recorded.of(sound), ENGLISH, memory=memory) == first


def test_a_wrong_sound_scores_lowest():
    right, wrong = (
        clip("we saw the rabbit run", speak(said)[0]) for said in ("we saw the rabbit run", "we saw the sabbit run")
    )
    phones = [phone for token in wrong.tokens for phone in token.phones]
    assert min(phones, key=lambda phone: phone.gop) is wrong.tokens[3].phones[0]
    assert wrong.tokens[3].phones[0].gop < right.tokens[3].phones[0].gop <= 0


def test_an_embedding_is_of_the_speech_and_not_of_the_silence_around_it():
    said = [speak("good morning", lead_s=0.2), speak("good morning", lead_s=1.5), speak("six fish", lead_s=0.2)]
    short, padded, other = (embedding_of(sound) for sound, _ in said)
    assert np.linalg.norm(short - padded) < np.linalg.norm(short - other) / 2


PROMPTS = ["The cat is on the mat.", "The cat is on the mat again today.", "Where is my blue shoe?"]


def test_each_clip_gets_its_prompt_or_none(study, tmp_path):
    said = {"a": PROMPTS[1], "b": PROMPTS[0], "c": "seven yellow submarines", "d": PROMPTS[2]}
    table = f"file,participant,text\nb.wav,007,\nd.wav,8,{PROMPTS[0]}\n"
    folder = study(
        {f"{name}.wav": wav(speak(text)[0]) for name, text in said.items()} | {"e.wav": b"no", "recordings.csv": table}
    )
    (tmp_path / "list.txt").write_text("\n\n".join([*PROMPTS, PROMPTS[0].upper()]), "utf-16")
    found = loquela.prompts(folder, tmp_path / "list.txt", out=tmp_path / "found.csv", jobs=1).set_index("file")
    assert found.text.fillna("").to_dict() == {
        "b.wav": PROMPTS[0],
        "d.wav": PROMPTS[0],
        "a.wav": PROMPTS[1],
        "c.wav": "",
        "e.wav": "",
    }
    assert found.prompt_doubt.dropna().index.tolist() == ["d.wav", "c.wav", "e.wav"]
    assert (found.prompt_closest["d.wav"], found.participant["b.wav"]) == (PROMPTS[2], "007")
    with pytest.raises(loquela.UsageError, match="file of the study"):
        loquela.prompts(folder, PROMPTS, out=folder / "recordings.csv")
    with pytest.raises(loquela.LoquelaError, match="no prompts"):
        loquela.prompts(folder, ["", "?"])


def test_analyze_and_export_on_prompted_clips(study, tmp_path):
    voices = {"T1": ("en-us", 150), "T2": ("en-us+m3", 140), "T3": ("en-us+f3", 160), "C1": ("en-us", 100)}
    files = {
        f"{id}.wav": wav(speak(PROMPTS[1], voice, words_per_minute=speed)[0]) for id, (voice, speed) in voices.items()
    }
    files["recordings.csv"] = "file,participant,text\n" + "".join(f"{id}.wav,{id},{PROMPTS[1]}\n" for id in voices)
    files["participants.csv"] = "participant,group\nT1,TD\nT2,TD\nT3,TD\nC1,ASD\n"
    result = loquela.analyze(folder := study(files), measures="timing,pronunciation", jobs=1)
    rows = result.by_recording.set_index("participant")
    assert rows.template_speakers.to_dict() == {"C1": 3, "T1": 2, "T2": 2, "T3": 2}
    assert rows.template_duration_mad_ms.idxmax() == rows.articulation_rate_syll_per_s.idxmin() == "C1"
    assert (rows.syllable_count == 10).all() and (rows.template_pitch_level_r > 0.5).all()
    assert "Share aligned" in result.report.read_text("utf-8")
    assert "Reference speakers" in (folder / "results/participants/C1.html").read_text("utf-8")
    loquela.export(folder, format="textgrid", out=tmp_path / "grids")
    (back,) = loquela.read_transcript(tmp_path / "grids/C1.TextGrid").utterances
    assert [phone.symbol for phone in back.tokens[1].phones] == ["k", "æ", "t"]
