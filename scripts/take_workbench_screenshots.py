"""Take the pictures of docs/workbench.md again, on a copy of the synthetic example study."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import loquela
from loquela.workflows.demo import copy_example

OUT = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "workbench"
KEPT = ("S01", "S02", "S03", "S04", "S05", "S06")
DRAFTED = ("S02", "S04")


def make_study(root: Path) -> None:
    copy_example(root)
    for path in [*root.glob("S*.*")]:
        if path.stem not in KEPT or (path.suffix != ".opus" and path.stem in DRAFTED):
            path.unlink()
    rows = (root / "participants.csv").read_text("utf-8").splitlines()
    kept = [f"{rows[0]},language", *(f"{row},en" for row in rows if row.startswith(KEPT))]
    (root / "participants.csv").write_text("\n".join(kept), "utf-8")
    (root / "recordings.csv").unlink(missing_ok=True)
    with (root / "loquela.toml").open("a", encoding="utf-8") as settings:
        settings.write('model = "tiny"\nmeasures = ["language", "prosody"]\n')
    loquela.transcribe(root, speakers=2)


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector(".saved.good")


def shoot(page: Page, name: str, height: int | None = None) -> None:
    page.mouse.move(0, 0)
    page.wait_for_selector(".toast", state="detached")
    page.wait_for_timeout(800)
    page.screenshot(path=OUT / f"{name}.png", clip=height and {"x": 0, "y": 0, "width": 1280, "height": height})


def walk(page: Page) -> None:
    page.get_by_role("link", name="S02").click()
    page.wait_for_selector(".row.current")
    page.locator(".speakers li", has_text="CH").locator("input").first.check()
    page.locator(".transcript").focus()
    press(page, "c", "c", "c", "n")
    page.wait_for_selector(".values[aria-busy=false] .measure")
    page.wait_for_timeout(4000)
    shoot(page, "correct")

    page.get_by_role("link", name="Recordings", exact=True).click()
    page.wait_for_selector(".list")
    shoot(page, "recordings", 540)

    page.get_by_role("link", name="S01").click()
    page.locator(".said").get_by_text("play", exact=True).click()
    page.keyboard.press("t")
    page.keyboard.type("plays\n")
    page.wait_for_selector(".w small")
    page.get_by_role("link", name="Annotate").click()
    page.get_by_role("button", name="Choose labels").click()
    for preset in ("Grammar errors", "Pronunciation proficiency"):
        page.get_by_role("button", name=preset).click()
    page.get_by_role("button", name="Save").click()
    page.locator(".focus .w", has_text="play").click()
    page.get_by_role("button", name="Tense or verb form").click()
    page.wait_for_selector(".chip")
    page.wait_for_selector(".morph")
    page.set_viewport_size({"width": 1280, "height": 860})
    shoot(page, "annotate")
    page.set_viewport_size({"width": 1280, "height": 800})

    page.get_by_role("link", name="Results").click()
    page.get_by_role("button", name="Run the analysis").click()
    page.get_by_label("Report", exact=True).select_option("S01")
    shoot(page, "results")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        make_study(Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(600_000)
        page.add_init_script("localStorage.setItem('loquela.author', '\"Rater 1\"')")
        with loquela.review(scratch, port=0, open=False) as workbench:
            page.goto(workbench.url)
            walk(page)


if __name__ == "__main__":
    main()
