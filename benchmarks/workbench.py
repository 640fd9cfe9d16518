"""How quick the workbench is in Chromium, on a recording of one hour with 1,500 utterances.

The hour is the AMI clips over and over, as a 44.1 kHz MP3. It is opened once as a recogniser's draft with word times,
and once as a CHAT file. All times are taken inside the page.
"""

import csv
import io
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from harness import LOQUELA, data_folder, print_table
from playwright.sync_api import Page, sync_playwright

from loquela.audio.recorded import Recorded
from loquela.formats.chat.writer import write_chat
from loquela.study.database import add_draft
from loquela.transcript import Role, Span, Speaker, Token, Transcript, Utterance
from loquela.workbench.bench import code_of

UTTERANCES, WORDS, HOUR_S, RATE = 1500, 7, 3600, 44_100
REPEATS = 20

PROBES = """
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  window.sounds?.(performance.now() + 1000 * (when - this.context.currentTime));
  return start.call(this, when);
};
for (const type of ["pointerdown", "keydown"]) addEventListener(type, (event) => (self.acted = event.timeStamp), true);
performance.setResourceTimingBufferSize(1e5);
window.frame = () => new Promise(requestAnimationFrame);
window.usable = (async () => {
  const done = () => document.querySelector(".row.current") && document.querySelector(".timeline .note")?.hidden
    && document.querySelector("canvas.picture").width > 300;
  while (!done()) await frame();
  return await frame(), performance.now();
})();"""
AWAIT_SOUND = "() => void (window.waited = new Promise((done) => (window.sounds = (at) => done(at - acted))))"
AWAIT_SAVED = """() => void (window.waited = new Promise((done) => {
  const state = document.querySelector(".saved");
  const look = () => state.textContent === "Saved" && done(performance.now() - acted);
  new MutationObserver(look).observe(state, {childList: true});
}))"""
ANSWERED = (
    """performance.getEntriesByType("resource").findLast(({name}) => name.endsWith("/edits")).responseEnd - acted"""
)
SCROLL = """async () => {
  const [list, times] = [document.querySelector(".transcript"), []];
  for (list.scrollTop = 0; times.length < 300; list.scrollTop += 50) times.push(await frame());
  return times.slice(1).map((time, place) => time - times[place]);
}"""


def make_study(ami: Path, root: Path) -> None:
    clips = np.concatenate(
        [Recorded.open(path).read(0, 30).resampled(RATE).samples for path in sorted(ami.glob("audio/*"))[:4]]
    )
    encoded = io.BytesIO()
    with av.open(encoded, "w", format="mp3", options={"write_xing": "0", "id3v2_version": "0"}) as file:
        stream = file.add_stream("libmp3lame", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(clips[None], format="fltp", layout="mono")
        frame.sample_rate = RATE
        file.mux(stream.encode(frame) + stream.encode(None))
    with (ami / "words.csv").open(encoding="utf-8") as file:
        words = cycle([row["word"].lower() for row in csv.DictReader(file)])
    utterances, rng = [], random.Random(0)
    for number in range(UTTERANCES):
        start = number * HOUR_S / UTTERANCES
        spans = (Span(start + 0.3 * step, start + 0.3 * (step + 1)) for step in range(WORDS))
        tokens = tuple(
            Token(w, span=span, confidence=rng.random() ** 0.2)
            for w, span in zip(islice(words, WORDS), spans, strict=True)
        )
        utterances.append(Utterance(("CHI", "ADU")[number % 2], tokens, span=Span(start, start + 2.1), drafted=True))
    transcript = Transcript(
        tuple(utterances), (Speaker("CHI", Role.CHILD, True), Speaker("ADU", Role.ADULT)), "draft", "en"
    )
    for name in ("draft", "chat"):
        (root / f"{name}.mp3").write_bytes(encoded.getvalue() * (HOUR_S // 120))
    add_draft(root, "draft", transcript, model="the benchmark")
    (root / "chat.cha").write_text(write_chat(transcript), "utf-8")


def summary(times: Sequence[float]) -> str:
    return f"{np.median(times):.0f} ms (slowest {max(times):.0f})"


def open_at(page: Page, url: str) -> float:
    page.goto("about:blank")
    page.goto(url)
    return page.evaluate("usable")


def seek(page: Page, share: float) -> float:
    overview = page.locator(".overview").bounding_box()
    page.evaluate(AWAIT_SOUND)
    page.mouse.click(overview["x"] + share * overview["width"], overview["y"] + 8)
    waited = page.evaluate("waited")
    page.keyboard.press("Escape")
    page.wait_for_timeout(150)
    return waited


def edit(page: Page) -> tuple[float, float]:
    page.keyboard.press("Enter")
    page.keyboard.type(" again", delay=30)
    page.evaluate(AWAIT_SAVED)
    page.keyboard.press("Enter")
    waited = page.evaluate("waited")
    page.wait_for_timeout(300)
    return page.evaluate(ANSWERED), waited


def usable_after_click(page: Page, url: str, name: str) -> float:
    """Milliseconds from a click on a recording in the list."""
    page.goto("about:blank")
    page.goto(url)
    page.get_by_role("link", name=name, exact=True).click()
    return page.evaluate("async () => await usable - acted")


def measure(page: Page, url: str, name: str) -> dict[str, str]:
    usable_ms = usable_after_click(page, url, name)
    began, rng, url = time.perf_counter() - usable_ms / 1000, random.Random(1), f"{url}#/r/{code_of(name)}"
    found = {"Usable, the first time": f"{usable_ms:.0f} ms"}
    seek(page, 0.999)
    found["The last minute plays, the first time"] = f"{time.perf_counter() - began:.1f} s after opening"
    page.wait_for_selector("button.measure")
    found["Usable, loading the whole page again"] = summary([open_at(page, url) for _ in range(3)])
    page.wait_for_selector("button.measure")
    found["Click on a new place, to sound"] = summary([seek(page, rng.random()) for _ in range(REPEATS)])
    page.locator(".transcript").focus()
    answered, shown = zip(*(edit(page) for _ in range(REPEATS)), strict=True)
    found["Enter, to the answer that the edit is on the disk"] = summary(answered)
    found["Enter, to the page saying so"] = summary(shown)
    page.keyboard.press("Escape")
    page.wait_for_selector(".values[aria-busy=false]")
    frames = np.array(page.evaluate(SCROLL))
    found["Scrolling at 3,000 px/s"] = f"{1000 / frames.mean():.0f} frames/s (slowest frame {frames.max():.0f} ms)"
    return found


@contextmanager
def served(*arguments: str) -> Iterator[str]:
    """The link that a command prints first, while it runs."""
    with subprocess.Popen([LOQUELA, *arguments, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@contextmanager
def opened() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 860})
        page.set_default_timeout(3_600_000)
        yield page


def main() -> None:
    ami = data_folder(__doc__) / "speech" / "ami"
    with tempfile.TemporaryDirectory() as scratch:
        make_study(ami, Path(scratch))
        with served("review", scratch, "--no-open") as url, opened() as page:
            page.add_init_script(PROBES)
            results = [measure(page, url, name) for name in ("draft", "chat")]
    print_table(["", "A draft", "A CHAT file"], [[name, *(one[name] for one in results)] for name in results[0]])


if __name__ == "__main__":
    main()
