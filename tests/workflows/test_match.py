import numpy as np
import pandas as pd
import pytest
from scipy import stats

import loquela
from loquela import LoquelaError, UsageError


def people(sizes=(16, 18, 22), seed=0):
    random, group = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    columns = {
        "id": [f"{number:03}" for number in range(len(group))],
        "group": np.array(["ASD", "SLI", "TD"])[group],
        "age": (random.normal(6, 1, len(group)) - 0.7 * group).round(1),
        "iq": (random.normal(95, 12, len(group)) + 6 * group).round(),
        "sex": np.where(random.random(len(group)) < 0.8 - 0.2 * group, "m", "f"),
    }
    return pd.DataFrame(columns)


def match(table, **options):
    return loquela.match(table, **{"group": "group", "on": "age,iq", "effort": 0.1} | options)


def losses(result):
    return result.sizes.set_index("group")["dropped"].to_dict()


def test_three_groups_with_one_iq_missing(tmp_path):
    table = people()
    table.loc[4, "iq"] = -9999
    table.to_csv(tmp_path / "t.csv", index=False)
    result = match(tmp_path / "t.csv", out=tmp_path / "kept.csv")
    kept = pd.read_csv(tmp_path / "kept.csv", dtype={"id": str})
    pd.testing.assert_frame_equal(kept, table[table["id"].isin(kept["id"])].reset_index(drop=True), check_dtype=False)
    assert set(table["id"]) - set(kept["id"]) == set(result.dropped["participant"]) > {"004"}
    assert "line 6: Left out 1 participant with no value for iq: 004" in str(result.problems[1])
    assert "no value for iq" in (tmp_path / "kept.balance.html").read_text()
    for variable in ("age", "iq"):
        a, b, c = (values for _, values in kept.groupby("group")[variable])
        assert min(stats.ttest_ind(*pair, equal_var=False).pvalue for pair in ((a, b), (a, c), (b, c))) >= 0.2


@pytest.mark.parametrize("options", [{}, {"categorical": "x"}, {"tests": "levene"}, {"tests": "u,ks"}])
def test_constant_groups_that_differ_are_not_a_match(options):
    table = pd.DataFrame({"group": list("aaabbb"), "x": [1, 1, 1, 9, 9, 9], "same": 5})
    with pytest.raises(LoquelaError, match=r"No match exists.*only criterion: x in a and b"):
        match(table, on=["same", "x"], effort=1, **options)
    assert len(match(table, on="same").kept) == 6


def test_a_value_is_needed_only_in_the_groups_that_are_matched_on_it():
    table = people()
    table.loc[table["group"] == "TD", "iq"] = np.nan
    result = match(table, on=["age", "IQ:asd,SLI@0.5"])
    assert result.problems == [] and result.balance.query("variable == 'iq'")["p_after"].min() >= 0.5
    assert result.kept.equals(table.loc[result.kept.index])


def test_protected_groups_and_limits():
    free = losses(match(people()))
    assert losses(match(people(), keep="ASD"))["ASD"] == 0 < free["ASD"]
    assert losses(match(people(), max_drop="ASD=1"))["ASD"] <= 1 < free["ASD"]
    with pytest.raises(LoquelaError, match="No match exists"):
        match(people(), max_drop=2)
    with pytest.raises(LoquelaError, match=r"No match exists.*only criterion: age in"):
        match(people().assign(same=1), on="same,age", keep="ASD,SLI,TD")


def test_preference_and_proportions_break_ties_only():
    table = pd.DataFrame({"group": np.repeat(["A", "B"], 12), "age": np.r_[0:12, 3:15]})
    options = [{"prefer": "A"}, {"prefer": "B"}, {"proportions": "A=3,B=1"}, {}]
    a, b, more_a, even = (losses(match(table, on="age", tests="t", effort=1, **one)) for one in options)
    assert len({sum(one.values()) for one in (a, b, more_a, even)}) == 1
    assert a["A"] == more_a["A"] == b["B"] < even["A"]


def test_categories():
    result = match(people(), on="sex")
    assert set(result.balance["test"]) == {"fisher", "chi_square"} and result.balance["p_before"].min() < 0.2
    assert stats.chi2_contingency(pd.crosstab(result.kept["group"], result.kept["sex"])).pvalue >= 0.2


def test_a_persons_rows_stay_or_go_together():
    once = match(people())
    twice = match(pd.concat([people(), people()]))
    assert twice.dropped.equals(once.dropped) and len(twice.kept) == 2 * len(once.kept)


def test_files_of_the_user_are_kept_and_ours_replaced(tmp_path):
    (tmp_path / "kept.csv").write_text("mine")
    first = match(people(), solutions=2, on="age", out=tmp_path / "kept.csv")
    assert [path.read_text() for path in first.backups] == ["mine"] and (tmp_path / "kept.2.csv").exists()
    assert match(people(), out=tmp_path / "kept.csv").backups == [] and not (tmp_path / "kept.2.csv").exists()
    with pytest.raises(UsageError, match="the table itself"):
        match(tmp_path / "kept.csv", out=tmp_path / "kept.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "agee"}, "Did you mean age"),
        ({"keep": "ASDD"}, "Did you mean ASD"),
        ({"on": "age:ASD"}, "at least two"),
        ({"alpha": 1.5}, "--alpha takes a number"),
        ({"method": "anealing"}, "Did you mean anneal"),
        ({"proportions": "ASD=1"}, "no value for SLI, TD"),
        ({"group": "id"}, "56 different values"),
        ({"on": "id", "participant": "none"}, "56 different texts"),
        ({"method": "exhaustive", "alpha": 0.7}, "would have to try"),
    ],
)
def test_wrong_calls(options, message):
    with pytest.raises(LoquelaError, match=message):
        match(people(), **options)
