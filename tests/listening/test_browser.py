"""The pages, in Chromium."""

import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from listeners import QUICK, create, key_of, recording, tone_study
from playwright.sync_api import expect

import loquela
from loquela.panels import headphones
from loquela.panels.settings import read_settings

SIZES = {
    "desktop": {"viewport": {"width": 1200, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}
EVERY_TYPE = """
question = [
    { id = "mood", prompt = "Mood?", options = ["Very low", "Low", "Medium", "High", "Very high"], dont_know = true },
    { id = "clear", prompt = "Is it <b>clear</b>?", type = "binary" },
    { id = "natural", prompt = "How natural is it?", type = "vas" },
    { id = "emotion", prompt = "How does the speaker feel?", type = "plane" },
    { id = "odd", prompt = "Which words are odd?", type = "words" },
    { id = "melody", prompt = "Is the melody the same?", type = "same" },
    { id = "remark", prompt = "Remarks", type = "text" },
]
"""
ONE_QUESTION = 'question = [{ id = "clear", prompt = "Clear?", type = "binary" }]\n'
# Headless Chromium lets any page play, so this does what a browser that blocks autoplay does.
BLOCK_AUTOPLAY = """
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
    return window.event?.type === "click" ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
};
"""


@pytest.fixture
def visit(browser):
    @contextmanager
    def serve(made, size="desktop"):
        errors = []
        with loquela.serve_listening(made.folder, port=0) as server, browser.new_context(**SIZES[size]) as context:
            context.set_default_timeout(60_000)
            expect.set_options(timeout=60_000)
            context.on("weberror", lambda error: errors.append(error.error))
            yield server, context.new_page()
        assert errors == []

    return serve


def looks_whole(page, name):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if folder := os.environ.get("LOQUELA_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}-{page.viewport_size['width']}.png"), full_page=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def reach(page, position):
    """Wait until a step is shown and its sound has been played."""
    page.wait_for_selector(f"body[data-position='{position}'] form .primary:enabled")


def start(page, link):
    page.goto(link)
    press(page, "I agree, start")
    reach(page, 0)
    press(page, "Next")


def choose(page, id, label):
    page.locator(f"[data-id={id}]").get_by_label(label).first.check()


def point(page, selector, across, down):
    field = page.locator(selector)
    box, touch = field.bounding_box(), page.viewport_size["width"] < 600
    (field.tap if touch else field.click)(position={"x": across * box["width"], "y": down * box["height"]})


@pytest.mark.parametrize("size", SIZES)
def test_every_type_of_question_is_completed(study, visit, size):
    made = create(study(tone_study(1, ["the dog ran away"] * 2)), QUICK + EVERY_TYPE)
    with visit(made, size) as (server, page):
        start(page, server.link)
        reach(page, 1)
        expect(page.locator(".thumb:visible")).to_have_count(0)
        expect(page.locator("[data-id=clear] .prompt")).to_have_text("Is it <b>clear</b>?")
        press(page, "Next")
        expect(page.locator(".missing")).to_have_count(6)
        for position, mood in ((1, "Very high"), (2, "I don't know")):
            reach(page, position)
            for id, label in (("mood", mood), ("clear", "Yes"), ("odd", "None"), ("odd", "dog"), ("odd", "away")):
                choose(page, id, label)
            choose(page, "melody", "an octave")
            point(page, ".line", 0.25, 0.5)
            point(page, ".square", 0.75, 0.1)
            page.get_by_role("textbox").fill("=1+1 <i>ü</i>")
            looks_whole(page, "types")
            press(page, "Next")
        expect(page.locator(".code strong")).to_have_text(read_settings(made.folder).completion_code)
        looks_whole(page, "done")
    result = loquela.export_listening(made.folder)
    first, second = result.trials.to_dict("records")
    assert [first[name] for name in ("mood", "clear", "odd", "melody", "plays")] == [5, 1, 2, 0, 1]
    assert (first["natural"], 100 * first["valence"], 100 * first["arousal"]) == pytest.approx((25, 50, 80), abs=2)
    assert (first["odd_answer"], first["remark_answer"]) == ("dog away", "=1+1 <i>ü</i>")
    assert second["mood_answer"] == "dont_know"
    assert result.words.groupby("word")["share"].mean().to_dict() == {"the": 0, "dog": 1, "ran": 0, "away": 1}
    assert "'=1+1" in (result.report.parent / "trials.csv").read_text("utf-8")


def test_the_keyboard_alone_is_enough(study, visit):
    made = create(study(tone_study(1, ["the dog ran"])), QUICK + EVERY_TYPE)
    with visit(made) as (server, page):
        start(page, server.link)
        reach(page, 1)
        for key in "4 1 End ArrowLeft Tab Shift+ArrowUp Tab Tab Space Tab Tab Tab ArrowDown Enter".split():
            page.keyboard.press(key)
        page.wait_for_selector("body[data-step=done]")
    (trial,) = loquela.export_listening(made.folder).trials.to_dict("records")
    found = [trial[name] for name in ("mood", "clear", "natural", "valence", "arousal", "odd_answer", "melody")]
    assert found == [4, 0, 98, 0, 0.2, "the", 0]


def test_with_autoplay_blocked_a_click_starts_the_clip_and_nothing_can_be_rated_before(study, visit):
    made = create(study(tone_study(1, ["one"])), QUICK + ONE_QUESTION)
    with visit(made, "phone") as (server, page):
        page.add_init_script(BLOCK_AUTOPLAY)
        start(page, server.link)
        page.wait_for_selector(".player[data-state=paused]")
        looks_whole(page, "blocked")
        page.keyboard.press("2")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Yes")).to_be_disabled()
        expect(page.get_by_label("Yes")).not_to_be_checked()
        press(page, "Play")
        press(page, "Play again")
        page.wait_for_selector(".player[data-state=ready]")
        choose(page, "clear", "Yes")
        press(page, "Next")
        page.wait_for_selector("body[data-step=done]")
    assert loquela.export_listening(made.folder).trials[["plays", "clear"]].to_numpy().tolist() == [[2, 1]]


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_clip_that_fails_to_load_is_answered_with_could_not_hear(study, visit, fault):
    made = create(study(tone_study(1, ["one", "two"])), QUICK + ONE_QUESTION)
    sounds = {path: path.read_bytes() for path in (made.folder / "clips").iterdir()}
    for path in sounds:
        path.unlink() if fault == "missing" else path.write_bytes(b"not sound")
    with visit(made) as (server, page):
        start(page, server.link)
        expect(page.locator(".status")).to_have_text("The clip did not load.")
        expect(page.get_by_role("button", name="Next")).to_be_disabled()
        press(page, "I could not hear it")
        page.wait_for_selector("body[data-position='2'] .player[data-state=failed]")
        for path, sound in sounds.items():
            path.write_bytes(sound)
        press(page, "Try again")
        choose(page, "clear", "No")
        press(page, "Next")
        page.wait_for_selector("body[data-step=done]")
    result = loquela.export_listening(made.folder)
    assert result.trials["heard"].tolist() == [False, True]
    assert len(result.ratings) == len(result.by_utterance) == 1


def test_a_closed_tab_and_a_stopped_server_lose_nothing(study, visit):
    made = create(study(tone_study(1, ["one", "two"])), QUICK + ONE_QUESTION)
    with visit(made) as (server, page):
        start(page, server.link)
        choose(page, "clear", "Yes")
        press(page, "Next")
        reach(page, 2)
        tab = page.context.new_page()
        page.close()
        tab.add_init_script(BLOCK_AUTOPLAY)
        tab.goto(server.link)
        expect(tab.locator("#count")).to_have_text("2 of 2")
        press(tab, "Play")
        choose(tab, "clear", "No")
        server.stop()
        press(tab, "Next")
        expect(tab.locator("#trouble")).to_contain_text("connection is lost")
        with loquela.serve_listening(made.folder, port=server.port):
            tab.wait_for_selector("body[data-step=done]")
    assert loquela.export_listening(made.folder).trials["clear"].tolist() == [1, 0]


@pytest.mark.parametrize("size", SIZES)
def test_the_default_task_from_consent_to_prolific(study, visit, monkeypatch, size):
    monkeypatch.setattr(headphones, "SECONDS", 0.1)
    monkeypatch.setattr(headphones, "tones", headphones.tones.__wrapped__)
    made = create(study(tone_study(1, ["CHI: &-um the dog ran ."])), 'practice = 1\ncompletion_code = "C0DE"')
    with visit(made, size) as (server, page), closing(sqlite3.connect(made.folder / "listening.db")) as database:
        page.goto(f"{server.link}?PROLIFIC_PID=abc123&STUDY_ID=s&SESSION_ID=t")
        expect(page.locator(".prose")).to_contain_text("Taking part is your choice")
        looks_whole(page, "consent")
        press(page, "I agree, start")
        for position in range(6):
            reach(page, position)
            (variant,) = database.execute("SELECT variant FROM steps WHERE position = ?", [position]).fetchall()[0]
            page.get_by_role("radio").nth(headphones.softest(variant)).check()
            looks_whole(page, "headphones") if position == 1 else None
            press(page, "Next")
        for position, answer in ((6, "What the speaker says"), (7, "How the speaker says it")):
            reach(page, position)
            expect(page.locator(".again")).to_have_count(position - 6)
            choose(page, "quiz0", answer)
            choose(page, "quiz1", "could not hear")
            looks_whole(page, "quiz")
            press(page, "Next")
        for position in (8, 9):
            reach(page, position)
            expect(page.locator(".stimulus .said")).to_have_text("(um) the dog ran")
            expect(page.locator(".tags")).to_have_text("Practice" * (position == 8) + "Girl, aged 4")
            page.keyboard.type("4312")
            looks_whole(page, "speech") if position == 8 else None
            press(page, "Next")
        link = page.get_by_role("link", name="Return to Prolific")
        expect(link).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE")
    result = loquela.export_listening(made.folder)
    assert result.by_utterance[["valence", "arousal", "atypical", "incongruous"]].to_numpy().tolist() == [[1, 0, 0, 1]]
    assert set(result.raters["external_id"]) == {"abc123"}


def test_mechanical_turk_gets_a_preview_and_a_form(study, visit):
    made = create(study(tone_study(1, ["one"])), QUICK + ONE_QUESTION + 'version = "text"')
    with visit(made) as (server, page):
        page.goto(f"{server.link}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H")
        expect(page.locator(".notice")).to_have_text("Accept the task to begin.")
        link = f"{server.link}?assignmentId=A1&hitId=H&workerId=W1&turkSubmitTo="
        start(page, link + "https%3A%2F%2Fworkersandbox.mturk.com")
        choose(page, "clear", "No")
        press(page, "Next")
        expect(page.locator(".message form")).to_have_attribute(
            "action", "https://workersandbox.mturk.com/mturk/externalSubmit"
        )
        expect(page.locator("[name=assignmentId]")).to_have_value("A1")
        page.goto(link + server.url)
        expect(page.locator(".code")).to_be_visible()
        expect(page.locator("form")).to_have_count(0)


@pytest.mark.parametrize(
    ("preset", "language", "size"),
    [
        ("aspects", "en", "phone"),
        ("aspects-detailed", "de", "desktop"),
        ("text-detailed", "fr", "phone"),
        ("delex", "de", "phone"),
        ("gradient", "en", "phone"),
        ("panel", "ko", "desktop"),
        ("pitch", "en", "desktop"),
    ],
)
def test_the_other_presets_can_be_answered(study, visit, preset, language, size):
    files = recording("P01", ["the dog ran", "EXA: did it ?"]) | {"participants.csv": "participant,age,sex\nP01,8,m"}
    made = create(study(files), QUICK, preset=preset, language=language, select="all")
    with visit(made, size) as (server, page):
        page.goto(server.link)
        page.locator(".primary").click()
        for position in range(4 if preset == "gradient" else 2):
            reach(page, position)
            for question in page.locator(".question:has(input)").all():
                question.locator("input").first.check()
            for field in page.locator(".line, .square").all():
                field.tap()
            looks_whole(page, preset) if position == 1 else None
            page.locator("form .primary").click()
        page.wait_for_selector("body[data-step=done]")
    assert loquela.export_listening(made.folder).by_participant["participant"].tolist() == ["P01"]


@pytest.mark.parametrize("size", SIZES)
def test_the_owner_approves_the_clips_and_then_follows_the_listeners(study, visit, size):
    made = create(study(tone_study(1, ["one", "two", "keep this secret"])), QUICK + ONE_QUESTION, approved=False)
    with visit(made, size) as (server, page):
        page.goto(server.link)
        press(page, "I agree, start")
        expect(page.locator("h1")).to_have_text("The study is not open")
        page.goto(server.owner_link)
        page.locator("li", has_text="secret").get_by_role("button", name="Reject").click()
        press(page, "Start")
        expect(page.locator(".sticky")).to_contain_text("2 approved, 1 rejected, 0 to go.")
        looks_whole(page, "preview")
        press(page, "Open the study with 2 clips")
        expect(page.locator("h1")).to_have_text("The study is open")
        kept = {id for id, clip in key_of(made).items() if "secret" not in clip["text"]}
        assert {path.name[:16] for path in (made.folder / "clips").iterdir()} == kept
        assert not any(b'"this"' in path.read_bytes() for path in made.folder.glob("*.db*"))
        start(page, f"{server.link}?id=<u>Kim</u>")
        for position in (1, 2):
            reach(page, position)
            choose(page, "clear", "Yes")
            press(page, "Next")
        page.wait_for_selector("body[data-step=done]")
        page.goto(server.owner_link)
        expect(page.locator("tbody")).to_contain_text("<u>Kim</u>")
        expect(page.locator(".figures")).to_contain_text("2of 10 ratings")
        looks_whole(page, "progress")
        press(page, "Exclude")
        expect(page.locator(".figures")).to_contain_text("0of 10 ratings")
