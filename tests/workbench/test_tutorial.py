"""The therapist's tutorial, step by step in Chromium, with the smallest Whisper."""

import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect
from signals import encoded

import loquela
from loquela.audio.recorded import Recorded

ROOT = Path(__file__).parents[2]
EXAMPLE = Path(loquela.__file__).parent / "example"
BOLD = re.findall(r"\*\*(.+?)\*\*", (ROOT / "docs/tutorials/therapist.md").read_text("utf-8"))

expect.set_options(timeout=240_000)


def named(text):
    assert text in BOLD, "The tutorial does not name it."
    return text


def choose(page, name, role="button"):
    page.get_by_role(role, name=named(name), exact=True).click()


def drop_video(page, folder, source, name, details):
    sound = Recorded.open(EXAMPLE / f"{source}.opus").read().resampled(48_000)
    (video := folder / f"{name}.MOV").write_bytes(encoded(sound.samples, "mov", "aac", video_lead_s=0))
    page.locator("input[type=file]").set_input_files(video)
    for label, value in details.items():
        field = page.get_by_label(named(label), exact=True)
        (field.select_option if label == "Language" else field.fill)(value)
    choose(page, "Add")
    expect(page.locator("tr", has_text=name).locator(".state")).to_contain_text(re.compile("Drafted|failed"))
    page.get_by_role("link", name=name).click()
    page.wait_for_selector(".row.current")


def check_the_rest(page):
    expect(page.get_by_label(f"{named('Measure')} CHI")).to_be_checked()
    for _ in range(page.locator(".row.drafted").count()):
        page.keyboard.press("c")
    choose(page, "On to the report", "link")


def test_from_a_phone_video_to_a_printed_report_and_a_second_visit(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr("loquela.workbench.routes.study._home", lambda: tmp_path / "Loquela")
    (root := tmp_path / "Loquela" / "Clinic").mkdir(parents=True)
    (root / "loquela.toml").write_text('model = "tiny"\nmeasures = ["language", "prosody"]\n')
    with loquela.review(port=0, open=False) as workbench:
        page = open_page(workbench.url)
        page.get_by_label("Name").fill("Clinic")
        choose(page, "Create the study")
        first = {"Participant": "C1", "Age": "4;6", "Language": "English", "Date": "2025-01-10", "Task": "narrative"}
        drop_video(page, tmp_path, "S02", "IMG_1", first)
        for key in ("Space", "2", "Enter"):
            page.keyboard.press(key)
        page.get_by_label("Utterance", exact=True).fill("(um) he goed two three four five six.")
        page.keyboard.press("Enter")
        expect(page.locator(".heading .badge")).to_contain_text("Partly checked: 1 of")
        page.get_by_label("Only the checked part").check()
        expect(page.locator("[data-name=mlu_words] strong")).to_have_text("7")
        check_the_rest(page)

        choose(page, "Norms")
        page.get_by_label("A file of norms").set_input_files(ROOT / "tests/stored/norms-1.json")
        choose(page, "Use these norms")
        expect(page.locator(".notes")).to_contain_text("Norms:")
        choose(page, "Run the analysis")
        report = page.frame_locator("iframe")
        expect(report.locator(".card", has_text="Utterance length in words").first).to_contain_text("percentile")
        page.evaluate("document.querySelector('iframe').contentWindow.print = () => (window.printed = true)")
        choose(page, "Print")
        assert page.evaluate("printed")
        page.close()

    with loquela.review(port=0, open=False) as workbench:
        page = open_page(workbench.url)
        page.get_by_role("button", name="Clinic").click()
        drop_video(page, tmp_path, "S01", "IMG_2", {"Participant": "C1", "Age": "5;0", "Date": "2025-07-10"})
        check_the_rest(page)
        choose(page, "Run the analysis")
        report = page.frame_locator("iframe")
        expect(report.locator("body")).to_contain_text(named("Change over time"))

        report.get_by_role("link", name="Study report").click()
        expect(page.locator("a", has_text="This report")).to_have_attribute("download", "report.html")
        page.get_by_role("button", name="Transcripts").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="SALT").click()
        assert download.value.suggested_filename == "Clinic_slt.zip"
    rows = pd.read_csv(root / "results/by_recording.csv")
    assert rows[["participant", "age_months", "task", "transcript_status"]].to_numpy().tolist() == [
        ["C1", 54, "narrative", "checked"],
        ["C1", 60, "narrative", "checked"],
    ]
    assert rows.f0_median_hz.between(250, 340).all()
