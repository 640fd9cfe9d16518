import io
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import soundfile
from listeners import QUICK, SENTENCES, create, key_of, recording, tone_study
from samples import chat
from signals import silence, vowel, wav

import loquela
from loquela.panels import headphones, presets
from loquela.panels.cutting import LEVEL_DB, RATE, cut
from loquela.panels.database import Database
from loquela.panels.design import load_design, put_into_words
from loquela.panels.diverse import BINS
from loquela.panels.matched import _greedy
from loquela.study.database import Choices, Document
from loquela.study.database import Database as StudyDatabase
from loquela.transcript import Span


def texts(made):
    return sorted(clip["text"] for clip in key_of(made).values())


def sounds(made, part=0):
    return {
        (clip["recording"], clip["utterance"]): soundfile.read(made.folder / f"clips/{id}-{part}.flac")
        for id, clip in key_of(made).items()
    }


def strongest_hz(samples, rate):
    return np.abs(np.fft.rfft(samples, rate)).argmax()


def level_db(samples):
    return 20 * np.log10(samples.std())


def test_a_folder_of_clips_needs_no_other_argument(study, tmp_path, monkeypatch):
    root = study({f"{name}.wav": wav(vowel(200, 0.3)) for name in "abc"} | {"broken.wav": b"RIFF"})
    monkeypatch.chdir(root)
    made = loquela.create_listening(".")
    assert (made.clips, made.folder.name, made.approved) == (3, "study-listening", False)
    assert "broken.wav" in str(made.problems[0])
    assert loquela.create_listening(".", out=tmp_path / "again").clips == 3
    with pytest.raises(loquela.UsageError, match="may hold listeners' answers"):
        loquela.create_listening(".")


def test_each_clip_is_its_own_utterance_and_the_folder_tells_nothing(study):
    made = create(study(tone_study()))
    assert {key: strongest_hz(*sound) for key, sound in sounds(made).items()} == pytest.approx(
        {(f"P0{person}", n): 200 + 20 * n for person in range(1, 5) for n in range(6)}, abs=2
    )
    files = [path for path in made.folder.rglob("*") if path.is_file()]
    described = b"".join(
        path.name.encode() + path.read_bytes()[: 100 if path.suffix == ".flac" else None] for path in files
    )
    assert [word for word in (b"P01", b"ASD", b".wav", b".cha", b"Lavf") if word in described] == []
    assert len({path.stat().st_mtime for path in files if path.suffix == ".flac"}) == 1
    assert made.key.parent == made.folder.parent


def test_kisss_exclusions_and_names(study):
    lines = ["this one is fine", "I want xxx", "he goed [*] home", "&=coughs hello", "me [>] too", "I saw Annika there"]
    lines += ["CHI: say it again . [+ imi]", "moo@o said it", "EXA: not the child ."]
    root = study(recording("P01", lines))
    made = create(root)
    assert texts(made) == ["this one is fine."]
    assert made.left_out["hold a name or a likely name"] == 1
    assert sum(made.left_out.values()) == 7
    assert "he goed home." in texts(create(root, 'keep = ["errors"]', name="kept"))


def test_a_name_from_the_tables_or_under_the_childs_speech_keeps_a_clip_out(study):
    lines = ["CHI: fine . 0-0.5", "CHI: this is robin . 1-1.5", "CHI: over it . 2-2.5", "EXA: look at Annika . 2.45-3"]
    files = {
        "P01.cha": chat(*lines),
        "P01.wav": wav(vowel(200, 3)),
        "participants.csv": "participant,name\nP01,Robin Fox",
    }
    assert texts(create(study(files), 'keep = ["overlap"]')) == ["fine."]


def test_only_a_yes_is_consent(study):
    people = "participant,Consent,consent_video\nP01,Yes,\nP02,no,\nP03,,\nP04,yes,no\n"
    made = create(study(tone_study() | {"participants.csv": people}))
    assert {clip["participant"] for clip in key_of(made).values()} == {"P01"}
    assert made.left_out == {"lack consent": 18}


def test_recordings_are_made_equally_loud_and_keep_their_own_contrasts(tmp_path):
    spans = [Span(n, n + 1) for n in range(3)]
    for gain in (1, 0.05):
        (tmp_path / "a.wav").write_bytes(wav(*(vowel(200, level=gain * level) for level in (0.8, 0.8, 0.2))))
        levels = [level_db(sound.samples) for sound in cut(tmp_path / "a.wav", [[span] for span in spans], spans)]
        assert levels == pytest.approx([LEVEL_DB, LEVEL_DB, LEVEL_DB - 12], abs=0.3)


def test_the_loudest_unsaturated_channel_is_taken_at_full_bandwidth(tmp_path):
    high = vowel(12_000, level=0.2, rate=48_000, harmonics=(1,))
    channels = [np.clip(vowel(200, level=3, rate=48_000), -1, 1), high, vowel(300, level=0.05, rate=48_000)]
    (tmp_path / "a.wav").write_bytes(wav(np.transpose(channels), rate=48_000))
    sound, past_the_end = cut(tmp_path / "a.wav", [[Span(0, 1)], [Span(5, 6)]], [Span(0, 1)])
    assert (strongest_hz(sound.samples, RATE), past_the_end) == (12_000, None)


def test_the_pitch_check_hums_the_track_and_delex_hides_the_words(study):
    root = study(tone_study(1, SENTENCES[:2]))
    assert strongest_hz(*sounds(create(root, preset="pitch"), 1)["P01", 1]) == pytest.approx(220, abs=4)
    blurred = create(root, preset="delex", name="delex")
    assert b"apples" not in (blurred.folder / "listening.db").read_bytes()
    assert strongest_hz(*sounds(blurred)["P01", 1]) % 220 == pytest.approx(0, abs=6)


def test_a_panels_excerpt_has_both_speakers_and_no_name(study):
    made = create(study(recording("P01", ["one", "EXA: two .", "I am Annika", "four"])), preset="panel")
    ((samples, rate),) = sounds(made).values()
    spectrum = np.abs(np.fft.rfft(samples, 2 * rate))[::2]
    assert [spectrum[hertz] > spectrum.max() / 4 for hertz in (200, 220, 240, 260)] == [True, True, False, True]


def test_random_choice_is_seeded_and_a_cohort_narrows_it(study):
    root = study(tone_study())
    (root.parent / "cohort.csv").write_text("Participant,age\nP01,4\nP03,4\n")
    one, other = (create(root, 'cohort = "cohort.csv"', per_participant=2, name=name) for name in "ab")
    assert texts(one) == texts(other)
    assert Counter(clip["participant"] for clip in key_of(one).values()) == {"P01": 2, "P03": 2}
    assert not key_of(one).keys() & key_of(other).keys()


def test_the_diverse_set_fills_the_bins_and_then_takes_the_farthest_sound(study):
    lines = ["EXA: is it red ?", "yes", "EXA: is it big ?", "yeah", "EXA: it is small .", "no", "CHI: where is it ?"]
    lines += ["and it fell down the hill", "&-um I like it", *["it is here"] * 6]
    timed = [f"{line if ': ' in line else f'CHI: {line} .'} {n}-{n + 0.6}" for n, line in enumerate(lines)]
    tones = [
        vowel((150, 500) if n == 12 else (240, 250), 0.6, level=0.9 if n == 12 else 0.2) for n in range(len(lines))
    ]
    files = {"P01.cha": chat(*timed), "P01.wav": wav(*(part for tone in tones for part in (tone, silence(0.4))))}
    made = create(study(files), "seed = 1", select="MID", per_participant=8)
    assert len(BINS) == 33
    assert {clip["utterance"] for clip in key_of(made).values()} == {1, 3, 5, 6, 7, 8, 9, 12}


def test_matched_pairs_share_their_grammar_and_prefer_equal_words(study):
    files = {"participants.csv": "participant,group\nP01,ASD\nP02,TD"}
    files |= recording("P01", ["the dog is big", "I like red apples", "the cat is &-um small", "look"])
    files |= recording("P02", ["the house is old", "the dog is big", "we like green pears", "CHI: I like red apples ?"])
    made = create(study(files), preset="text", select="matched")
    assert sorted((clip["pair"], clip["text"]) for clip in key_of(made).values()) == [
        (1, "the dog is big."),
        (1, "the dog is big."),
        (2, "I like red apples."),
        (2, "we like green pears."),
    ]


def test_the_speaker_with_the_fewest_utterances_is_matched_first():
    # Utterance 0 is its speaker's only one, and competes with 1 for 4.
    a, b, speaker = np.array([0, 1, 2, 3]), np.array([4, 4, 5, 5]), np.array([0, 1, 1, 1, 2, 2])
    assert _greedy(a, b, np.array([3, 3.2, 3, 2.9]), speaker, 1) == [(0, 4), (2, 5)]


@pytest.mark.parametrize("language", presets.LANGUAGES)
def test_every_preset_is_whole_in_every_language(language):
    def leaves(words):
        return [leaf for value in words.values() for leaf in (leaves(value) if isinstance(value, dict) else [value])]

    pairs = zip(leaves(presets.wording("en", {})), leaves(presets.wording(language, {})), strict=True)
    for english, own in pairs:
        assert not isinstance(own, list) or len(own) == len(english)
        assert language == "en" or own != english or isinstance(own, int) or own == "Pause"
    for name in presets.PRESETS:
        task = put_into_words(load_design(None, preset=name), language, "").task
        assert "{" not in task.instructions + "".join(question.prompt for question in task.questions)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ("ratngs = 3", "Did you mean ratings"),
        ("ratings = 0", "Expected `int` >= 1 - at `ratings`"),
        ('preset = "aspects"', "an earlier round rated atypical"),
        ('language = "nl"', "no wording in 'nl'"),
        ('question = [{ id = "a b", prompt = "?" }]', "cannot be a question's id"),
        ('question = [{ id = "a", prompt = "?", type = "vas", options = ["x"] }]', "needs 2 options"),
        ('catch = [{ recording = "P01", utterance = 99, expect = "high" }]', "not a target speaker's timed"),
        ('catch = [{ recording = "P01", expect = { atypical = 7 } }]', "not on the scale"),
        ('catch = [{ file = "study/P01.wav", expect = "low" }]', "would stand out"),
        ('select = "matched"', "needs pairs of groups"),
        ("max_seconds = 0.1", "No utterance can be used. 1 are longer"),
        ("[wording.page]\nnxt = 'Verder'", "Did you mean next"),
    ],
)
def test_a_wrong_design_is_explained_and_leaves_nothing(study, tmp_path, design, message):
    with pytest.raises(loquela.LoquelaError, match=message):
        create(study(tone_study(1, ["one"])), design)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["listening.toml", "study"]


def test_an_own_translation_replaces_the_wording(study):
    design = QUICK + 'language = "nl"\n[wording.page]\nnext = "Verder"\n[wording.speaker]\ngirl = "Meisje"'
    with Database(create(study(tone_study(1, ["een"])), design).folder) as database:
        assert (database.task.language, database.task.page["next"]) == ("nl", "Verder")
        assert [clip.speaker for clip in database.clips().values()] == ["Meisje, aged 4"]


@pytest.mark.parametrize("variant", range(6))
def test_loudspeakers_make_another_tone_the_softest(variant):
    samples, rate = soundfile.read(io.BytesIO(headphones.tones(variant)))
    tones = [samples[round(1.5 * n * rate) :][:rate] for n in range(3)]
    assert np.argmin([tone.std() for tone in tones]) == headphones.softest(variant)
    assert np.argmin([tone.sum(axis=1).std() for tone in tones]) != headphones.softest(variant)


def test_sound_that_was_masked_in_the_workbench_is_in_no_clip(study):
    root = study(recording("P01", ["one", "two", "three"]))
    document = Document.of(loquela.read_transcript(root / "P01.cha"), Choices(masks=(Span(1.55, 1.7),)))
    with StudyDatabase(root) as database:
        database.commit("P01", document, after=None, author="someone", summary="Masked")
    assert texts(create(root)) == ["one.", "three."]


def test_the_examples_in_the_docs_work(study, tmp_path, monkeypatch):
    def example(page, language):
        text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
        return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loquela, "demo", lambda name: study(recording("S01", SENTENCES)).rename(name), raising=False)
    names = {}
    exec(example("listening.md", "python") + example("ratings.md", "python"), names)
    assert (names["made"].clips, len(names["result"].items)) == (2, 3)
    assert create(tmp_path / "demo", example("listening.md", "toml")).catches == 1
