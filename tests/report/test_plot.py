from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loquela.report.axes import Axis
from loquela.report.plot import Plot


@given(st.integers(-(10**6), 10**6), st.integers(0, 10**6), st.sampled_from([1e-9, 0.001, 1]))
def test_an_axis_covers_its_values_with_few_distinct_ticks(start, width, unit):
    low, high = start * unit, (start + width) * unit
    axis = Axis.linear([low, np.nan, high])
    assert -1e-6 <= axis.share(low) <= axis.share(high) <= 1 + 1e-6
    assert 2 <= len(axis.ticks) == len({text for _, text in axis.ticks}) <= 9


@given(st.floats(1e-6, 1e6), st.floats(1, 1e6))
def test_a_logarithmic_axis_puts_the_geometric_mean_in_the_middle(low, ratio):
    axis = Axis.log([0, low, low * ratio])
    assert axis.share(low * ratio**0.5) == pytest.approx(0.5)
    assert 2 <= len(axis.ticks) <= 10


def test_marks_stand_where_the_browser_draws_their_ticks(browser):
    plot = Plot(Axis.linear([0, 10]), Axis.categories(["top", "bottom"]).reversed(), "A test")
    page = browser.new_page()
    page.set_content(plot.dots(4, 0, colour="red").svg())
    dot, x, y = (page.locator(one).bounding_box() for one in ('[stroke="red"]', "text='4'", "text='top'"))
    page.close()
    assert dot["x"] + dot["width"] / 2 == pytest.approx(x["x"] + x["width"] / 2, abs=1)
    assert dot["y"] + dot["height"] / 2 == pytest.approx(y["y"] + y["height"] / 2, abs=2)


def test_a_gap_breaks_a_line_and_labels_stay_text():
    evil = '<b a="&\x01'
    plot = Plot(Axis.linear([0, 4], evil), Axis.categories([evil]), "<&").text(1, 0, evil)
    tree = ElementTree.fromstring(plot.line(range(5), [0, 0, np.nan, 0, 0], colour="red", label=evil).svg())
    assert [text.text for text in tree.findall(".//{*}text")].count('<b a="& ') == 4
    assert tree.findall(".//{*}path[@stroke='red']")[-1].get("d").count("M") == 2
