import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import loquela
from loquela.cli import app

COLUMNS = {"item": "clip", "rater": "judge", "score": "mark"}


def table(items=20, offsets=(1, 0, 0, 0)):
    truth = np.random.default_rng(0).integers(1, 5, items)
    rows = [(f"{n:03}", f"j{j}", truth[n] + offset) for n in range(items) for j, offset in enumerate(offsets)]
    return pd.DataFrame(rows, columns=list(COLUMNS.values()))


def test_the_command_writes_the_tables_and_recovers_an_offset(tmp_path):
    table().to_csv(tmp_path / "marks.csv", index=False, sep=";")
    options = "--item Clip --rater judge --score mark --out".split()
    result = CliRunner().invoke(app, ["ratings", str(tmp_path / "marks.csv"), *options, str(tmp_path / "out")])
    assert "Scored 20 items from 80 ratings by 4 raters." in result.output
    items = pd.read_csv(tmp_path / "out/items.csv", dtype={"item": str})
    assert items.columns[:3].tolist() == ["item", "score", "se"]
    assert items["item"][7] == "007"
    assert pd.read_csv(tmp_path / "out/raters.csv")["offset"].tolist() == pytest.approx([1, 0, 0, 0], abs=0.1)
    assert "Intraclass correlations" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_order_of_the_rows_changes_nothing():
    marks = table().assign(mark=np.random.default_rng(1).integers(1, 6, 80))
    one, other = (loquela.ratings(rows, **COLUMNS) for rows in (marks, marks.sample(frac=1, random_state=0)))
    for name, found in one.tables.items():
        pd.testing.assert_frame_equal(found, other.tables[name])


@pytest.mark.parametrize(
    ("marks", "options", "means"),
    [
        (["Yes", "no", "YES", "don't know"], {}, [0.5, 1]),
        ([True, False, True, True], {}, [0.5, 1]),
        (["1 - poor", "2", "5 (good)", "4: fine"], {}, [1.5, 4.5]),
        (["poor", "Fair", "good", None], {"levels": "poor,fair,good"}, [1.5, 3]),
        ([1, 2, 5, 9], {"scale": "1-5"}, [1.5, 5]),
    ],
)
def test_answers_as_people_type_them(marks, options, means):
    rows = pd.DataFrame({"clip": list("aabb"), "judge": list("xyxy"), "mark": marks})
    assert loquela.ratings(rows, **COLUMNS, method="mean", **options).items["score"].tolist() == means


@pytest.mark.parametrize(
    ("mark", "options", "message"),
    [
        (44, {}, "line 5: The rating 44 in mark is far outside"),
        (3, {"method": "irt"}, "needs answers of 0 and 1"),
        (3, {"method": "kis"}, "Did you mean kiss"),
        (3, {"scale": "5,1"}, "is not a scale"),
        (3, {"levels": "1,2,3"}, "neither a number nor a known answer"),
        (3, {"participant": "judge"}, "line 3: This item has another judge"),
        (3, {"rater": "clip"}, "must be different columns"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, mark, options, message):
    marks = table()
    marks.loc[3, "mark"] = mark
    marks.to_csv(tmp_path / "marks.csv", index=False)
    with pytest.raises(loquela.LoquelaError, match=message):
        loquela.ratings(tmp_path / "marks.csv", **COLUMNS | options)


def test_repeats_are_averaged_and_the_column_that_tells_them_apart_is_named():
    marks = pd.concat([table().assign(scale="ease"), table().assign(scale="effort", mark=lambda t: 6 - t["mark"])])
    assert "They differ in scale" in str(loquela.ratings(marks, **COLUMNS).problems[0])
    apart = loquela.ratings(marks, **COLUMNS, question="scale")
    assert apart.problems == []
    assert apart.items.pivot(index="item", columns="question", values="score").sum(axis=1).tolist() == pytest.approx(
        [6] * 20
    )


def test_screening_gives_reasons_and_catch_trials_get_no_score(tmp_path):
    marks = table(offsets=(0,) * 5).assign(right=np.nan, plays=1, ms=900)
    catches = [(f"c{n}", f"j{j}", 5 if n >= (4, 5, 0, 0, 0)[j] else 1, 5, 1, 900) for n in range(20) for j in range(5)]
    marks = pd.concat([marks, pd.DataFrame(catches, columns=marks.columns)], ignore_index=True)
    marks.loc[marks["judge"] == "j2", "plays"] = 0
    marks.loc[marks["judge"] == "j3", ["judge", "ms"]] = ["<b>j3", 80]
    result = loquela.ratings(marks, **COLUMNS, catch="right", plays="plays", response_ms="ms", out=tmp_path)
    assert result.raters.set_index("rater")["reason"].str[:22].to_dict() == {
        "j0": "",
        "j1": "15 of 20 catch trials ",
        "j2": "40 of 40 clips were no",
        "<b>j3": "The median answer took",
        "j4": "",
    }
    assert result.items["ratings"].tolist() == [2] * 20
    assert "&lt;b&gt;j3" in result.report.read_text("utf-8")


def test_balance_components_and_correlations_for_each_participant(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame([(n, j) for n in range(80) for j in "xyz"], columns=["clip", "judge"])
    rows["child"], text = rows["clip"] // 10, rng.integers(-2, 3, 80)[rows["clip"]]
    rows["group"] = np.where(rows["child"] < 4, "A", "B")
    rows = rows.assign(text=text, speech=np.where(rows["child"] < 4, text, -text), loud=rng.integers(-2, 3, 240))
    options = {"participant": "child", "group": "group", "scale": (-2, 2), "out": tmp_path}
    result = loquela.ratings(rows, item="clip", rater="judge", score="text,speech,loud", **options)
    people, first = result.by_participant, text[:30]
    assert people["r_text_speech"].tolist() == pytest.approx([1] * 4 + [-1] * 4, abs=0.01)
    assert people["text_balance"][0] == pytest.approx(((first > 0).sum() - (first < 0).sum()) / (first != 0).sum())
    assert result.components.columns.tolist() == ["question", "pc1", "pc2", "pc3", "ld1"]
    assert "Correlations within each participant" in result.report.read_text("utf-8")


def test_single_ratings_are_scores_without_standard_errors(tmp_path):
    result = loquela.ratings(table(offsets=(0,)), **COLUMNS, out=tmp_path)
    assert result.items["se"].isna().all()
    assert "No item has two raters" in str(result.problems[0])
