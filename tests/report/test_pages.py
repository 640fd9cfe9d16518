import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import chat

from loquela.report.html import number
from loquela.report.pages import page_names


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.requests = []
    page.on("request", lambda request: page.requests.append(request.url))
    yield page
    page.close()


def test_the_report_leads_to_a_participant_and_loads_nothing_else(demo, page):
    page.goto(demo.report.as_uri())
    assert page.locator(".card").count() > 12
    assert "typical (8)" in page.get_by_role("img", name="Histogram of pitch").text_content()
    assert "not Brown's count" in page.inner_text("body")
    assert not page.get_by_text("Honoré's statistic").is_visible()
    page.get_by_text("Language (").click()
    assert page.get_by_text("Honoré's statistic").is_visible()
    page.get_by_role("link", name="S03").click()
    mlu = demo.by_participant.set_index("participant").mlu_words["S03"]
    assert f"{mlu:.2f}" in page.locator(".card", has_text="Utterance length in words").inner_text()
    assert page.requests == [demo.report.as_uri(), (demo.folder / "participants/S03.html").as_uri()]


@pytest.mark.parametrize("name", ["report.html", "participants/S01.html"])
def test_pages_fit_a_phone(demo, page, name):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((demo.folder / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_users_text_stays_text(analyze, page):
    evil = "<img src=x>#?%"
    table = f"file,participant,group\na.cha,{evil},{evil}\nb.cha,../b,x"
    analysis = analyze({"a.cha": chat("CHI: hi ."), "b.cha": chat("CHI: hi ."), "recordings.csv": table})
    page.goto(analysis.report.as_uri())
    assert page.locator("img").count() == 0
    page.get_by_role("link", name=evil).click()
    assert page.inner_text("h1") == evil
    assert len(list((analysis.folder / "participants").iterdir())) == 2


def test_the_study_report_quotes_no_one(analyze):
    analysis = analyze({"a.cha": chat("CHI: <xylophone .", "%mor: noun|xylophone noun|xylophone .")})
    assert "xylophone" not in analysis.report.read_text("utf-8")
    assert "xylophone" in (analysis.folder / "participants/a.html").read_text("utf-8")


@given(st.lists(st.text("aA/. _한", min_size=1, max_size=4), unique=True))
def test_page_names_are_distinct_in_any_letter_case(ids):
    names = page_names(ids).values()
    assert len({name.casefold() for name in names}) == len(ids)
    assert all(name.count("/") == 1 and ".." not in name for name in names)


@pytest.mark.parametrize(
    ("value", "text"),
    [(None, "–"), (1234, "1,234"), (3.14159, "3.14"), (2.5, "2.50"), (-0.5, "−0.500"), (99.99, "100")],
)
def test_numbers(value, text):
    assert number(value) == text
