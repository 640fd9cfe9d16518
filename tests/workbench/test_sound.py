import io
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from samples import chat
from signals import RATE, cents, silence, vowel, wav

import loquela
from loquela.audio.pitch import track_pitch
from loquela.audio.sound import Sound

EXAMPLE = Path(loquela.__file__).parent / "example"


def test_the_spectrogram_shows_a_tone_at_its_time_and_frequency(serve, tab):
    page = tab(serve({"a.wav": wav(silence(12), vowel(2000, 0.5, harmonics=(1,)), silence(1))}).url)
    picture = np.frombuffer(page.get("/picture/1").content, np.uint8).reshape(128, 4000)
    rows, columns = np.nonzero(picture > picture.max() - 12)
    assert (127 - np.median(rows)) * 62.5 == 2000
    assert (columns.min() / 400, columns.max() / 400) == pytest.approx((2, 2.5), abs=0.005)
    assert page.get("/sound").json()["duration"] == 13.5


def test_a_pitch_edit_is_hummed_and_measured(serve, tab):
    workbench = serve({"a.wav": wav(vowel(200, 3)), "a.cha": chat("CHI: ah . 0-3")})
    page = tab(workbench.url)
    hertz = np.frombuffer(page.get("/pitch/0").content, "<f4")
    assert cents(np.median(hertz), 200) < 10
    page.do("pitch", frame=0, hz=(2 * hertz[:250]).tolist())
    page.do("pitch", frame=250, hz=[0] * 50)
    hum = np.frombuffer(page.get("/hum/0").content, "<i2") / np.float32(32768)
    assert cents(np.nanmedian(track_pitch(Sound(hum, RATE))), 400) < 10
    assert not hum[round(2.55 * RATE) :].any()
    assert cents(loquela.analyze(workbench.root, measures="prosody").by_recording["f0_median_hz"][0], 400) < 10


@pytest.mark.parametrize("before", [{}, {"a.cha": chat("CHI: ah . 0-3")}])
def test_work_on_the_sound_alone_follows_a_new_transcript_file(serve, tab, before):
    workbench = serve({"a.wav": wav(vowel(200, 3))} | before)
    page = tab(workbench.url)
    page.do("pitch", frame=0, hz=[400] * 300)
    page.do("silence", span=[2.5, 2.8])
    for text in ("ah oh", "ah oh ee"):
        (workbench.root / "a.cha").write_text(chat(f"CHI: {text} . 0-3"))
        assert not page.http.get("api/study").json()["recordings"][0]["outdated"]
        assert page.texts == [f"CHI: {text} ."] and not page.view["outdated"] and page.view["masks"] == [[2.5, 2.8]]
        analysis = loquela.analyze(workbench.root, measures="language,prosody")
        assert analysis.by_recording[["word_tokens", "f0_median_hz"]].iloc[0].tolist() == [len(text.split()), 400]
        assert not analysis.problems.cause.str.contains("has changed").any()
        page.do("pitch", frame=0, hz=[400 + len(text)])
    page.do("retype", key=page.key(0), text="mine .")
    (workbench.root / "a.cha").write_text(chat("CHI: theirs . 0-3"))
    assert page.texts == ["CHI: mine ."] and page.view["outdated"]


def test_a_broken_recording_says_so_and_its_transcript_still_opens(serve, tab):
    page = tab(serve({"a.mp3": b"no sound", "a.cha": chat("CHI: hi .")}).url)
    assert "not audio" in page.http.get(f"{page.path}/sound").text
    assert page.do("retype", key=page.key(0), text="hello .")


def test_a_masked_name_is_in_no_output_and_the_files_stay(serve, tab):
    talk = chat(
        "@Comment: Zorblat is tired",
        "CHI: I am Zorb(l)at . 0-2",
        "%mor: pron|I aux|be-Fin-Ind-Pres-S1 propn|Zorblat .",
        "%pho: aɪ æm zɔɹblæt",
        "%com: points at ZORBLAT",
        "EXA: is that Zorblat's [= Zorblat] hat ? 4-6",
        "CHI: Obba [: Zorblat] &=waves:Zorblat sleeps . [+ Zorblat] 8-9",
        participants="CHI Zorblat Target_Child, EXA Investigator",
        language="qqq",
    )
    files = {"a.cha": talk.encode(), "a.wav": wav(vowel(200, 12))}
    workbench = serve(files)
    page = tab(workbench.url)
    assert page.get("/names").json()[0][0] == "Zorblat"
    loquela.analyze(workbench.root, measures="language")
    assert "Zorblat" in page.http.get("results/by_utterance.csv").text
    page.do("mask", names=["zorblat"])
    assert page.http.get("results/by_utterance.csv").status_code == 404
    page.do("insert", after=page.key(2), speaker="EXA", text="bye Zorblat", span=[10, 11])
    results = loquela.analyze(workbench.root, measures="language").folder
    outputs = [path.read_bytes() for path in results.rglob("*.*")]
    assert "I am Name" in page.http.get("results/by_utterance.csv").text
    for format in ("cha", "slt", "textgrid", "eaf", "txt", "rttm"):
        outputs.append(page.get(f"/download/{format}").content)
    archive = zipfile.ZipFile(io.BytesIO(page.http.get("api/download/cha").content))
    assert not any(name in data.lower() for data in [*outputs, archive.read("a.cha")] for name in (b"zorb", b"obba"))
    assert "propn|Name ." in archive.read("a.cha").decode()
    assert "zɔɹ" not in archive.read("a.cha").decode()
    samples, _ = soundfile.read(io.BytesIO(page.get("/download/wav").content))
    loud = [bool(samples[round(at * RATE) :][:160].any()) for at in (1.5, 3, 5, 7, 8.5, 10.5, 11.8)]
    assert loud == [False, True, False, True, False, False, True]
    assert {name: (workbench.root / name).read_bytes() for name in files} == files


def test_edited_words_are_realigned_and_only_the_name_is_silenced(serve, tab):
    workbench = serve({})
    shutil.copy(EXAMPLE / "S01.opus", workbench.root / "a.opus")
    true = loquela.read_transcript(EXAMPLE / "S01.cha").utterances
    first, second = true[1:3]
    span = f"{first.span.start}-{second.span.end}"
    (workbench.root / "a.cha").write_text(chat(f"CHI: wrong words . {span}"))
    page = tab(workbench.url)
    page.do("retype", key=page.key(0), text=f"{first.text} {second.text}")
    while not all(word[2] for line in page.look()["lines"] for word in line["words"]):
        time.sleep(0.2)
    one, two = page.view["lines"]
    assert (one["span"][1], two["span"][0]) == pytest.approx((first.span.end, second.span.start), abs=0.15)
    assert [revision["author"] for revision in page.get("/history").json()] == ["R1", ""]
    page.do("mask_words", key=one["key"], start=2, stop=3)
    ((start, end),) = page.look()["masks"]
    assert one["words"][0][2][0] < start < one["words"][2][2][0] < one["words"][2][2][1] < end < one["span"][1]
