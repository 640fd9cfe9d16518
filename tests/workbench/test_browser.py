"""Real Chromium against the real server."""

import io
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from playwright.sync_api import expect
from samples import chat
from signals import vowel, wav

import loquela
from loquela.study.database import read_saved

EXAMPLE = Path(loquela.__file__).parent / "example"
TALK = chat("CHI: the dog the dog goed home . 0-2", "EXA: and then ? 2-3", "CHI: like he fell down . 3-5")
# Keeps what the page sends to the loudspeaker.
LISTENING = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) {
  played.push(Array.from(this.buffer.getChannelData(0)));
  return start.apply(this, when);
};"""

expect.set_options(timeout=240_000)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def retype(page, text, key="Shift+Enter"):
    page.keyboard.press("Enter")
    page.get_by_label("Utterance", exact=True).fill(text)
    page.keyboard.press(key)


def shows(page, *texts):
    expect(page.locator(".said")).to_have_text(list(texts))
    expect(page.locator(".saved")).to_have_text("Saved")


def opened(open_page, workbench, **options):
    page = open_page(workbench.url, "a", **options)
    page.wait_for_selector(".row.current")
    return page


def test_correcting_from_the_keyboard_with_no_audio(serve, open_page):
    workbench = serve({"a.cha": TALK})
    page = opened(open_page, workbench)
    press(page, "ArrowRight", "Shift+ArrowRight", "m", *["ArrowRight"] * 3, "t")
    page.keyboard.type("went\n")
    expect(page.locator("dialog")).to_have_count(0)
    press(
        page,
        "End",
        "ArrowRight",
        "f",
        "ArrowRight",
        "ArrowRight",
        "ArrowRight",
        "s",
        "2",
        "Home",
        "ArrowDown",
        "d",
        "i",
    )
    page.keyboard.type("<did it\n")
    expect(page.locator(".said .error")).to_contain_text("no partner")
    page.get_by_label("Utterance", exact=True).fill("really?")
    press(page, "Enter")
    shows(page, "the dog the dog goedwent home.", "like he fell.", "really?", "down.")
    press(page, "j", "Control+f")
    page.get_by_label("Find words").fill("DOG")
    page.get_by_label("Replace with").fill("cat")
    page.get_by_role("button", name="Replace all").click()
    shows(page, "the cat the cat goedwent home.", "like he fell.", "really down.")
    press(page, "Escape", "Control+z", "Control+z", "Control+Shift+z")
    shows(page, "the dog the dog goedwent home.", "like he fell.", "really down.")
    expect(page.locator("[data-name=mlu_words] strong")).to_have_text("3")
    page.locator("[data-name=mlu_words]").click()
    expect(page.locator(".row .value")).to_have_text(["4", "2"])
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CHAT").click()
    written = download.value.path().read_text()
    assert "<the dog> [/] the dog goed [: went] home ." in written
    assert "&-like he fell ." in written

    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name="History").click()
    page.get_by_label("As it was before any correction").check()
    page.get_by_role("button", name="Restore this revision").click()
    shows(page, "the dog the dog goed home.", "and then?", "like he fell down.")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Next or previous doubtful word")


def test_a_killed_server_loses_nothing_and_the_page_says_what_is_unsaved(study, open_page):
    root = study({"a.cha": TALK})

    def launch(port):
        command = [sys.executable, "-m", "loquela", "review", root, "--no-open", "--port", str(port)]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        return process, process.stdout.readline().strip()

    server, url = launch(0)
    try:
        page = open_page(url, "a")
        page.wait_for_selector(".row.current")
        retype(page, "first .", "Enter")
        shows(page, "first.", "and then?", "like he fell down.")
        server.kill()
        server.wait()
        saved = read_saved(root)
        assert saved.document(saved.works["a"]).lines[0].utterance.text == "first."
        retype(page, "second ?")
        expect(page.locator(".saved")).to_have_text("Not saved")
        expect(page.get_by_role("alert")).to_contain_text("1 change is not saved")
        server, url = launch(url.split(":")[2].split("/")[0])
        page.get_by_role("button", name="Reconnect").click()
        page.get_by_label("The new address").fill(url)
        press(page, "Enter")
        shows(page, "first.", "second?", "like he fell down.")
        page.close()
        shows(open_page(url, "a"), "first.", "second?", "like he fell down.")
    finally:
        server.kill()
        server.communicate()


def test_two_tabs_on_one_utterance_ask_the_user(serve, open_page):
    workbench = serve({"a.cha": TALK})
    one, two = opened(open_page, workbench), opened(open_page, workbench)
    press(two, "Enter")
    two.get_by_label("Utterance", exact=True).fill("mine .")
    expect(two.locator(".saved")).to_have_text("Not saved yet")
    retype(one, "theirs .", "Enter")
    retype(one, "elsewhere ?")
    expect(two.locator(".said").nth(1)).to_have_text("elsewhere?")
    two.get_by_label("Utterance", exact=True).press("Enter")
    expect(two.locator(".versions p")).to_have_text(["theirs .", "mine ."])
    shows(one, "theirs.", "elsewhere?", "like he fell down.")
    two.get_by_role("button", name="Use mine").click()
    shows(one, "mine.", "elsewhere?", "like he fell down.")


def test_korean_is_composed_without_setting_off_commands(serve, open_page):
    page = opened(open_page, serve({"a.cha": chat("CHI: 공 .", "CHI: 네 .", language="kor")}))
    keyboard = page.context.new_cdp_session(page)
    press(page, "Enter")
    page.keyboard.type(" ")
    for partial in ("ㅊ", "차", "찼"):
        keyboard.send("Input.imeSetComposition", {"text": partial, "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    expect(page.get_by_label("Utterance", exact=True)).to_be_focused()
    keyboard.send("Input.insertText", {"text": "찼어"})
    press(page, "Shift+Enter")
    shows(page, "공 찼어.", "네.")
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "ㅓ", "code": "KeyJ"})
    shows(page, "공 찼어 네.")


def test_text_stays_text_and_every_control_has_a_name(serve, open_page, tab):
    markup = "<img src=x onerror=alert(1)>"
    workbench = serve({"a.cha": chat(f"CHI: hi [^ {markup}] . 0-1"), "a.wav": wav(vowel(200)), "<b>&amp;.cha": TALK})
    editor = tab(workbench.url, author=markup)
    editor.scheme([(markup, "utterance")], [{"name": "", "title": markup, "levels": [markup, "b"]}])
    editor.do("rename", speaker="CHI", name=markup)
    editor.do("label", key=1, tag={"label": "img_src_x_onerror_alert_1"})
    page = open_page(workbench.url)
    expect(page.get_by_role("link", name="<b>&amp;")).to_be_visible()
    for place, part in (
        (f"#/{editor.path[4:]}", ".said"),
        (f"#/{editor.path[4:]}/annotate", ".level"),
        ("#/agreement", "tbody"),
    ):
        page.goto(workbench.url + place)
        expect(page.locator(part).first).to_contain_text(markup)
        assert page.locator("main img, main b").count() == 0
        nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
        controls = ("button", "textbox", "combobox", "checkbox", "radio", "slider", "link", "image")
        assert all(node["name"]["value"] for node in nodes if not node["ignored"] and node["role"]["value"] in controls)


def test_annotating_blind_with_a_preset(serve, open_page):
    workbench = serve({"a.cha": TALK})
    page = open_page(workbench.url)
    page.get_by_role("link", name="Agreement").click()
    page.get_by_role("button", name="Labels and scales").click()
    for preset in ("Grammar errors", "Pronunciation proficiency"):
        page.get_by_role("button", name=preset).click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("dialog")).to_have_count(0)
    blind = open_page(workbench.blind_url)
    blind.get_by_label("Your name").fill("A")
    press(blind, "Enter")
    expect(blind.locator("#top button")).to_have_text("A")
    blind.locator(".list a").click()
    blind.locator(".focus").get_by_text("goed").click()
    blind.get_by_role("button", name="Tense or verb form").click()
    expect(blind.locator(".chip")).to_have_text("Tense or verb formgoed")
    blind.locator(".morph", has_text="home").click()
    blind.get_by_label("Part of speech").select_option("PROPN")
    blind.get_by_role("button", name="Save").click()
    expect(blind.locator(".morph.corrected .pos")).to_have_text("PROPN")
    blind.get_by_role("button", name="Done, next").click()
    blind.get_by_role("button", name="Done, next").click()
    expect(blind.locator(".progress")).to_contain_text("2 done by A")
    blind.get_by_label("Pitch and tone vary little").check()
    expect(blind.get_by_role("button", name="Withdraw")).to_be_visible()
    row = loquela.analyze(workbench.root, measures="language").by_recording.iloc[0]
    assert (row["label_tense_error_per_100_words"], float(row["pronunciation_proficiency"])) == (10, 2)


def test_boundaries_are_dragged_and_slow_speech_keeps_its_pitch(serve, open_page, tab):
    workbench = serve({"a.wav": wav(vowel(200, 10)), "a.cha": chat("CHI: xxx . 1-3")})
    page = opened(open_page, workbench, script=LISTENING)
    press(page, ",", ",", ",", " ")
    page.wait_for_function("() => played.flat().length > 63000")
    slow = np.array(page.evaluate("played.flat()"))
    assert len(slow) == pytest.approx(4 * 16_000, rel=0.02)
    assert np.abs(np.fft.rfft(slow)).argmax() * 16_000 / len(slow) == pytest.approx(200, abs=1)

    def drag(start_s, end_s):
        box = page.locator("canvas.detail").bounding_box()
        page.mouse.move(box["x"] + box["width"] * start_s / 10, box["y"] + 40)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * end_s / 10, box["y"] + 40, steps=3)
        page.mouse.up()

    drag(3, 4.5)
    drag(6, 7)
    with page.expect_response(lambda response: "pitch" in (response.request.post_data or "")):
        press(page, "Shift+D")
    view = tab(workbench.url).look()
    assert view["lines"][0]["span"] == pytest.approx([1, 4.5], abs=0.01)
    (edit,) = view["pitch_edits"]
    assert (edit["frame"], len(edit["hz"]), np.median(edit["hz"])) == pytest.approx((600, 100, 100), abs=1.5)


def long_mp3(beep_s):
    """40 minutes at a varying bit rate: noise, which takes many bits, then silence, which takes few, with one beep."""
    out, rate = io.BytesIO(), 8000
    with av.open(out, "w", format="mp3") as file:
        stream = file.add_stream("libmp3lame", rate=rate, layout="mono")
        stream.codec_context.qscale, stream.codec_context.options = (
            True,
            {"global_quality": "590", "compression_level": "9"},
        )
        for minute in range(40):
            samples = np.random.default_rng(minute).normal(0, 0.1 * (minute < 2), 60 * rate)
            if minute == beep_s // 60:
                samples[round(beep_s % 60 * rate) :][:800] = vowel(1000, 0.1, rate=rate, harmonics=(1,))
            frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="fltp", layout="mono")
            frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), minute * 60 * rate
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    with av.open(io.BytesIO(out.getvalue())) as file:
        assert len({packet.size for packet in file.demux() if packet.size}) > 2
    return out.getvalue()


def test_a_click_at_35_minutes_of_a_variable_rate_mp3_plays_what_is_drawn_there(serve, open_page):
    page = opened(open_page, serve({"a.mp3": long_mp3(2100.25), "a.cha": chat("CHI: hi . 0-1")}), script=LISTENING)
    expect(page.locator(".clock")).to_contain_text("/ 40:00")
    page.get_by_label("Time.").fill("34:58")
    press(page, "Enter")
    page.wait_for_function("() => played.length")
    press(page, " ")
    # The view now runs from 34:57 for ten seconds. The waveform is dark well above its middle only in the beep.
    drawn = page.wait_for_function("""() => {
        const canvas = document.querySelector("canvas.picture");
        const row = canvas.getContext("2d").getImageData(0, 32, canvas.width, 1).data;
        return (row.findIndex((value, i) => i % 4 === 3 && value > 200) + 1) / 4 / canvas.width;
    }""").json_value()
    assert 2097 + 10 * drawn == pytest.approx(2100.25, abs=0.02)
    page.evaluate("played.length = 0")
    canvas = page.locator("canvas.detail")
    canvas.click(position={"x": canvas.bounding_box()["width"] * 0.3, "y": 100})
    page.wait_for_function("() => played.length")
    heard_s = np.flatnonzero(np.abs(page.evaluate("played[0]")) > 0.1)[0] / 16_000
    assert 2100 + heard_s == pytest.approx(2097 + 10 * drawn, abs=0.02)
    assert heard_s == pytest.approx(0.25, abs=0.02)
