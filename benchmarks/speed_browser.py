"""One job's time in Chromium, from the click to the result on the page, the first time and again.

`speed.py` runs it in a folder that holds `study` or `listening`. Its last line is a JSON pair of seconds.
"""

import argparse
import json
import time
from collections.abc import Callable

from playwright.sync_api import Page
from workbench import PROBES, opened, served, usable_after_click

NEW_REPORT = """(old) => {
  const failed = document.querySelector(".job.bad");
  if (failed) throw new Error(failed.textContent);
  const frame = document.querySelector("iframe");
  return frame !== old && frame?.contentDocument.querySelector("h1") && !document.querySelector(".job");
}"""


def clicked(page: Page, name: str, wait: Callable[[], object]) -> float:
    button = page.get_by_role("button", name=name, exact=True).last
    button.wait_for()
    start = time.perf_counter()
    button.click()
    wait()
    return time.perf_counter() - start


def analyze(page: Page, url: str) -> float:
    page.goto(f"{url}#/results")
    page.get_by_role("button", name="Run the analysis").wait_for()
    old = page.query_selector("iframe")
    return clicked(page, "Run the analysis", lambda: page.wait_for_function(NEW_REPORT, arg=old, polling=50))


def transcribe(page: Page, url: str) -> float:
    page.goto(url)
    page.get_by_role("button", name="Transcribe").click()
    seconds = clicked(page, "Transcribe", page.locator(".badge.drafted, .job.bad").wait_for)
    assert not page.locator(".job.bad").count(), page.locator(".job.bad").inner_text()
    return seconds


def export(page: Page, url: str) -> float:
    page.goto(f"{url}#/results")
    page.get_by_role("button", name="Transcripts").click()
    return clicked(page, "ELAN", lambda: page.wait_for_event("download"))


def review(page: Page, url: str) -> float:
    return usable_after_click(page, url, "talk") / 1000


def listen(page: Page, url: str) -> float:
    """A new listener's first page, and after their consent the first sound."""
    start = time.perf_counter()
    page.goto(url)
    page.get_by_role("button", name="I agree, start").wait_for()
    return time.perf_counter() - start + clicked(page, "I agree, start", page.locator("[data-state=playing]").wait_for)


JOBS = {job.__name__: job for job in (analyze, transcribe, export, review, listen)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    job = JOBS[parser.parse_args().job]
    command = ("listen", "serve", "listening") if job is listen else ("review", "study", "--no-open")
    with served(*command) as url, opened() as page:
        if job is review:
            page.add_init_script(PROBES)
        cold = job(page, url)
        page.evaluate("localStorage.clear()")
        page.goto("about:blank")
        print(json.dumps([cold, None if job is transcribe else job(page, url)]))
