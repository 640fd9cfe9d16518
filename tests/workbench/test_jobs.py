import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from samples import chat

import loquela
from loquela.study.database import add_draft

EXAMPLE = Path(loquela.__file__).parent / "example"
TRUE = loquela.read_transcript(EXAMPLE / "S01.cha")


def test_an_untimed_transcript_gets_times(serve, tab):
    untimed = re.sub(r" \x15.*\x15", "", (EXAMPLE / "S01.cha").read_text("utf-8"))
    page = tab(serve({"a.cha": untimed, "a.opus": (EXAMPLE / "S01.opus").read_bytes()}).url)
    assert not any(line["span"] for line in page.look()["lines"])
    page.http.post(f"{page.path}/align")
    assert [job["state"] for job in page.finish_jobs()] == ["done"]
    starts = [line["span"][0] for line in page.look()["lines"]]
    assert starts == pytest.approx([utterance.span.start for utterance in TRUE.utterances], abs=0.3)


def test_voices_are_separated_again_from_examples_but_a_persons_choice_stays(serve, tab):
    workbench = serve({})
    shutil.copy(EXAMPLE / "S01.opus", workbench.root / "a.opus")
    one_voice = tuple(replace(utterance, speaker="CHI", drafted=True) for utterance in TRUE.utterances)
    add_draft(workbench.root, "a", replace(TRUE, utterances=one_voice, format="draft"), model="a test")
    page = tab(workbench.url)
    page.do("speaker", keys=[page.key(5)], speaker="EXA")
    examples = {id: [[u.span.start, u.span.end] for u in TRUE.said_by(id)[:2]] for id in ("CHI", "EXA")}
    assert "Fewer than two" in page.http.post(f"{page.path}/separate", json={"CHI": examples["CHI"]}).text
    page.http.post(f"{page.path}/separate", json=examples)
    (job,) = page.finish_jobs()
    found = [line["speaker"] for line in page.look()["lines"]]
    assert (found[5], TRUE.utterances[5].speaker) == ("EXA", "CHI")
    assert sum(own != true.speaker for own, true in zip(found, TRUE.utterances, strict=True)) <= 2
    page.do("revert", revision=job["revision"])
    assert [line["speaker"] for line in page.look()["lines"]].count("EXA") == 1


def test_a_job_can_be_stopped_and_a_failure_is_explained(serve, tab):
    page = tab(serve({"a.wav": b"no sound"}).url)
    job = page.http.post("api/analyze").json()
    page.http.delete(f"api/jobs/{job['id']}")
    assert page.finish_jobs()[0]["state"] == "stopped"
    page.http.post("api/analyze")
    (job,) = page.finish_jobs()
    assert job["state"] == "failed"
    assert "not audio" in job["message"]


def test_norms_are_made_used_and_set_aside(serve, tab):
    files = {
        f"P{n}.cha": chat(*[f"CHI: {'go ' * (2 + n // 8 + n % 3)}."] * 30, age=f"{3 + n // 12};{n % 12:02}.")
        for n in range(36)
    }
    files["participants.csv"] = "participant,group\n" + "".join(f"P{n},TD\n" for n in range(36))
    workbench = serve(files | {"loquela.toml": 'measures = "language"\njobs = 1'})
    page = tab(workbench.url)
    assert "no norms" in page.http.put("api/files/norms.json", content="{}").text
    page.http.post("api/norms", json="TD")
    page.http.post("api/analyze")
    assert [job["state"] for job in page.finish_jobs()] == ["done", "done"]
    assert "mlu_words_percentile" in page.http.get("results/by_recording.csv").text
    results = page.http.get("api/results").json()
    assert (results["norms"], results["stale"]) == ("study, 36 people, counted as in CLAN.", False)
    page.http.delete("api/norms")
    results = page.http.get("api/results").json()
    assert (results["norms"], results["stale"]) == (None, True)
    assert page.http.put("api/files/norms.json", content=(workbench.root / "norms.json.bak").read_bytes()).is_success
    assert page.http.get("api/results").json()["norms"]
