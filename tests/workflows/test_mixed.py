import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import loquela
from loquela import LoquelaError, UsageError


def simulated(seed=0, children=24, rows=600, slope=0.5):
    random = np.random.default_rng(seed)
    child, rater, x = random.integers(children, size=rows), random.integers(9, size=rows), random.normal(size=rows)
    own = random.normal(size=(2, children))[:, child]
    y = own[0] + (0.4 + slope * own[1]) * x + 0.6 * random.normal(size=9)[rater] + random.normal(size=rows)
    columns = {"group": np.array(["ASD", "SLI", "TD"])[child % 3], "task": random.choice(["play", "story"], rows)}
    return pd.DataFrame({"child": child, "rater": rater, "site": child % 6, "x": x, "y": y} | columns)


def split_plot():
    """Balanced, so that the classical analysis of variance is exact."""
    random = np.random.default_rng(1)
    child = np.repeat(np.arange(18), 2)
    y = 2 * random.normal(size=18)[child] + random.normal(size=36) + child % 3
    return pd.DataFrame({"child": child, "group": np.array(list("ABC"))[child % 3], "task": ["p", "q"] * 18, "y": y})


def test_a_split_plot_has_its_exact_tests():
    data = split_plot()
    model = loquela.mixed(data, "y ~ group * task + (1 | child)")
    wide = data.pivot(index=["child", "group"], columns="task", values="y")
    means, changes = ([v.to_numpy() for _, v in w.groupby("group")] for w in (wide.mean(axis=1), wide["p"] - wide["q"]))
    anova = model.anova.set_index("term")
    assert anova["den_df"].tolist() == pytest.approx([15] * 3, rel=1e-5)
    assert anova.loc["group", "p"] == pytest.approx(stats.f_oneway(*means).pvalue, rel=1e-5)
    assert anova.loc["group:task", "p"] == pytest.approx(stats.f_oneway(*changes).pvalue, rel=1e-5)
    tukey, rows = stats.tukey_hsd(*means), model.contrasts.query("factor == 'group' and within == ''")
    assert rows["p"].tolist() == pytest.approx(tukey.pvalue[np.triu_indices(3, 1)], rel=1e-3)
    assert rows["low"].tolist() == pytest.approx(tukey.confidence_interval().low[np.triu_indices(3, 1)], rel=1e-3)
    assert model.means["mean"][:3].tolist() == pytest.approx([one.mean() for one in means])


@pytest.mark.parametrize("reml", [True, False])
def test_random_slopes_against_statsmodels(reml):
    data = simulated()
    model = loquela.mixed(data, "y ~ group + x + (x | child)", ml=not reml)
    peer = smf.mixedlm("y ~ group + x", data, groups="child", re_formula="~x").fit(reml=reml, gtol=1e-7)
    assert model.fixed["term"].tolist() == ["(Intercept)", "groupSLI", "groupTD", "x"]
    assert model.fixed["estimate"].tolist() == pytest.approx(peer.fe_params.tolist(), abs=1e-4)
    assert model.log_likelihood == pytest.approx(peer.llf, abs=1e-5)
    assert model.random["variance"][:3].tolist() == pytest.approx(peer.cov_re.to_numpy().ravel()[[0, 3, 1]], abs=1e-3)
    np.testing.assert_allclose(model.residuals["fitted"], peer.fittedvalues, atol=1e-3)


@pytest.mark.parametrize("dense_cells", [0, 10**6])
def test_crossed_and_nested_effects_against_the_full_covariance_matrix(monkeypatch, dense_cells):
    monkeypatch.setattr("loquela.stats.mixed.likelihood._DENSE_CELLS", dense_cells)
    data = simulated(children=60, rows=400).assign(item=np.arange(400) // 5)
    model = loquela.mixed(data, "y ~ x + (1 | site/child) + (x | item) + (x || rater)", ml=True)
    x, covariance = np.c_[np.ones(400), data["x"]], np.zeros((400, 400))
    for row in model.random.to_dict("records")[:-1]:
        levels = data[row["group"].split(":")[-1]].to_numpy()
        a, b = (
            x[:, int(name == "x")] for name in (row["term"], row["other"] if row["sd"] != row["sd"] else row["term"])
        )
        both = np.outer(a, b) + np.outer(b, a) if row["sd"] != row["sd"] else np.outer(a, a)
        covariance += row["variance"] * both * (levels[:, None] == levels)
    residual = model.random["variance"].iloc[-1]
    precision = np.linalg.inv(covariance + residual * np.eye(400))
    errors = np.linalg.inv(x.T @ precision @ x)
    rest = data["y"] - x @ (beta := errors @ x.T @ precision @ data["y"])
    assert pytest.approx(np.array([beta, np.diag(errors) ** 0.5])) == model.fixed[["estimate", "se"]].to_numpy().T
    assert model.log_likelihood == pytest.approx(stats.multivariate_normal(cov=np.linalg.inv(precision)).logpdf(rest))
    np.testing.assert_allclose(model.residuals["residual"], residual * precision @ rest, atol=1e-6)
    assert model.converged


def test_units_and_origins_do_not_matter():
    data = simulated()
    plain = loquela.mixed(data, "y ~ x + (x | child)").fixed.iloc[1]
    moved = loquela.mixed(data.assign(x=data["x"] + 2020, y=data["y"] * 1e-6 + 5), "y ~ x + (x | child)").fixed.iloc[1]
    assert (moved["estimate"] * 1e6, moved["df"], moved["p"]) == pytest.approx(
        tuple(plain[["estimate", "df", "p"]]), 1e-4
    )


def test_a_singular_fit_is_reported_and_is_least_squares():
    data = simulated()
    data["y"] -= data.groupby("child")["y"].transform("mean")
    model = loquela.mixed(data, "y ~ 1 + (1 | child)")
    assert model.singular and "singular" in model.cautions[0] and model.random["variance"][0] == 0
    assert (model.fixed["se"][0], model.fixed["df"][0]) == pytest.approx((stats.sem(data["y"]), 599))


def test_r_squared_of_known_variances():
    random, child = np.random.default_rng(0), np.arange(20_000) // 10
    x = random.normal(size=20_000)
    data = pd.DataFrame(
        {"child": child, "x": x, "y": x + random.normal(size=2000)[child] + random.normal(0, 2**0.5, 20_000)}
    )
    model = loquela.mixed(data, "y ~ x + (1 | child)")
    assert (model.r2_marginal, model.r2_conditional) == pytest.approx((0.25, 0.5), abs=0.015)


def test_yeo_johnson_undoes_an_exponential():
    data = simulated().eval("y = exp(y / 4 + 2) - 1")
    assert loquela.mixed(data, "y ~ x + (x | child) + (1 | rater)", yeo_johnson=True).power == pytest.approx(
        0, abs=0.15
    )


@pytest.mark.parametrize(("select", "random"), [("backward", "(1 | child)"), ("aic", "(x | child)")])
def test_a_search_keeps_what_is_real(select, random):
    model = loquela.mixed(simulated(2, slope=0), "y ~ x * task + (x | child)", select=select)
    assert model.formula == f"y ~ x + {random}"
    assert len(model.selection) > 2 and "chosen on these data" in model.cautions[-1]


def test_what_is_left_out_is_named(tmp_path):
    data = simulated().eval("twice = 2 * x")
    data = data[(data["group"] != "SLI") | (data["task"] != "story")].reset_index(drop=True)
    data.loc[3, "x"] = np.nan
    data.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    formula = "Y ~ group * task + x + twice + (1 | child)"
    model = loquela.mixed(tmp_path / "t.csv", formula, reference="group=td", out=tmp_path / "out")
    told = " ".join(map(str, model.problems))
    assert "1 row with no value for x (lines: 5)" in told and "left out: twice, groupSLI:taskstory" in told
    assert model.anova.set_index("term")["p"].isna().to_dict() == {
        **dict.fromkeys(["group", "task", "twice"], True),
        **dict.fromkeys(["x", "group:task"], False),
    }
    assert model.means.query("factor == 'group' and within == ''")["mean"].isna().tolist() == [False, False, True]
    assert list(pd.read_csv(tmp_path / "out/fixed.csv"))[:5] == ["term", "estimate", "se", "df", "p"]
    assert "groupSLI:taskstory" in model.report.read_text() and (tmp_path / "out/figures/coefficients.svg").exists()


def test_repeated_rows_that_the_model_ignores_get_a_caution():
    assert "Add + (1 | child)" in loquela.mixed(simulated(), "y ~ group + (1 | rater)").cautions[0]


@pytest.mark.parametrize(
    ("formula", "error", "message"),
    [
        ("y ~ gruop + (1 | child)", UsageError, "Did you mean group"),
        ("y ~ exec(x) + (1 | child)", UsageError, "calls exec"),
        ("y ~ __import__(os) + (1 | child)", UsageError, "calls __import__"),
        ("y ~ one + (1 | child)", LoquelaError, "one is the same in every row"),
        ("log(y) ~ x + (1 | child)", LoquelaError, r"log\(y\) is not a number in \d+ rows"),
        ("task ~ x + (1 | child)", LoquelaError, "task holds text"),
        ("y ~ 1 + (1 | x)", LoquelaError, "600 random effects for 600 rows"),
        ("site ~ x + (1 | child)", LoquelaError, "explains site exactly"),
        ("y ~ x + (factor(child) | rater)", LoquelaError, "24 correlated effects"),
        ("y ~ factor(x) * group + (1 | child)", LoquelaError, "1,800 coefficients"),
    ],
)
def test_what_cannot_be_fitted_is_named(formula, error, message):
    with pytest.raises(error, match=message):
        loquela.mixed(simulated().assign(one=1), formula)


def test_a_cohort_chooses_the_participants():
    data = simulated()
    kept = data["child"].unique()[3:]
    cohort = pd.DataFrame({"participant": [*kept, "nobody"]})
    model = loquela.mixed(data, "y ~ x + (1 | child)", cohort=cohort)
    assert model.fixed.equals(loquela.mixed(data[data["child"].isin(kept)], "y ~ x + (1 | child)").fixed)
    assert "nobody" in model.problems[0].cause and "matched cohort" in model.methods
