import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import loquela
from loquela import LoquelaError, UsageError
from loquela.cli import main
from loquela.report.comparison import group_section


def people(seed=0):
    random, group = np.random.default_rng(seed), np.repeat([0, 1, 2], [12, 14, 18])
    age = random.normal(60, 8, 44) + 14 * (group == 2)
    columns = {
        "participant": [f"P{number}" for number in range(44)],
        "group": np.array(["ALI", "ALN", "TD"])[group],
        "age_months": age,
        "mlu": age / 15 + random.normal(0, 0.2, 44),
        "pauses": np.exp(random.normal(0, 1.5, 44)),
    }
    return pd.DataFrame(columns)


def compare(table, **options):
    return loquela.compare(table, **{"group": "group", "permutations": 200, "bootstraps": 200} | options)


def by_group(table, column):
    return [values for _, values in table.groupby("group")[column]]


def test_the_checks_choose_the_test_and_the_correction_spans_all_pairs(tmp_path):
    table = people()
    result = compare(table, posthoc="tukey", out=tmp_path)
    tests = result.tests.set_index("measure")
    assert tests["test"].to_dict() == {"age_months": "anova", "mlu": "anova", "pauses": "kruskal"}
    assert tests["p"]["pauses"] == pytest.approx(stats.kruskal(*by_group(table, "pauses")).pvalue)
    written = pd.read_csv(tmp_path / "comparisons.csv")
    assert list(written)[:6] == ["measure", "group_a", "group_b", "effect", "p", "p_adjusted"]
    np.testing.assert_allclose(written["p_adjusted"], stats.false_discovery_control(written["p"]))
    mlu, tukey = written.query("measure == 'mlu'"), stats.tukey_hsd(*by_group(table, "mlu"))
    np.testing.assert_allclose(mlu["p_posthoc"], tukey.pvalue[np.triu_indices(3, 1)], rtol=1e-3)
    assert (np.sign(mlu["effect"]) == np.sign(tukey.statistic[np.triu_indices(3, 1)])).all()
    page = result.report.read_text()
    assert page.index("differ in age") < page.index("Group differences") < page.index("ALI &lt; TD")


@pytest.mark.parametrize("adjust", [(), "age"])
def test_a_small_group_that_varies_more_raises_no_false_alarms(adjust):
    random, small = np.random.default_rng(0), np.arange(40) < 10
    table = pd.DataFrame(random.normal(size=(40, 1000)) * (1 + 1.5 * small[:, None])).add_prefix("m")
    family = {f"f{start}": list(table)[start : start + 5] for start in range(0, 1000, 5)}
    table = table.assign(group=np.where(small, "a", "b"), age=random.normal(size=40) + small)
    result = compare(table, participant="none", adjust=adjust, family=family, bootstraps=0)
    each, jointly = result.tests[["p", "p_permutation"]], result.families[["p_permutation", "p_manova"]]
    assert (each < 0.05).mean().between(0.03, 0.07).all() and (jointly < 0.05).mean().max() < 0.1
    assert "Welch" in result.methods


def test_primary_measures_are_corrected_among_themselves():
    for _, rows in compare(people(), primary="MLU").comparisons.groupby(lambda row: row // 3 == 1):
        np.testing.assert_allclose(rows["p_adjusted"], stats.false_discovery_control(rows["p"]))


def test_adjusting_for_age_removes_what_age_caused():
    plain, adjusted = (compare(people(), measures="mlu", adjust=names).tests.iloc[0] for names in ((), "age_months"))
    assert plain["p"] < 0.001 and min(adjusted["p"], adjusted["p_permutation"]) > 0.05


def test_many_rows_of_one_person_are_one_observation():
    random, child = np.random.default_rng(0), np.repeat(np.arange(20), 50)
    values = random.normal(size=(20, 300))[child] + random.normal(size=(1000, 300))
    table = pd.DataFrame(values).add_prefix("m").assign(child=child, group=np.where(child < 8, "a", "b"))
    result = compare(table, bootstraps=0)
    assert result.sizes == {"a": 8, "b": 12}
    assert (
        0.02 < (result.comparisons["p"] < 0.05).mean() < 0.09
        and 0.02 < (result.tests["p_permutation"] < 0.05).mean() < 0.09
    )
    with pytest.raises(UsageError, match="--participant kid"):
        compare(table.drop(columns="child").assign(kid=[f"k{number}" for number in child]))


def test_planned_pairs_and_merged_groups():
    table = people()
    merged = compare(table, merge="ASD=ALN+ALI", measures="mlu", test="anova")
    planned = compare(table, merge={"ASD": ["ALN", "ALI"]}, pair=["ASD:TD", "ALN:ALI"], measures="mlu", test="anova")
    ali, aln, td = by_group(table, "mlu")
    expected = [stats.ttest_ind([*ali, *aln], td).pvalue, stats.ttest_ind(aln, ali).pvalue]
    assert merged.sizes == {"ASD": 26, "TD": 18} and merged.comparisons["p"].tolist() == pytest.approx(expected[:1])
    assert planned.comparisons["p"].tolist() == pytest.approx(expected)


def test_a_matched_cohort_and_scores():
    table = people()
    cohort = pd.DataFrame({"Participant": [*table["participant"][2:40], "P99"]})
    result = compare(table, cohort=cohort, scores="age_months", test="permutation")
    assert result.sizes == {"ALI": 10, "ALN": 14, "TD": 14} and "P99" in result.problems[0].cause
    assert result.correlations["rho"][0] == pytest.approx(
        stats.spearmanr(table["mlu"][2:40], table["age_months"][2:40])[0]
    )
    assert result.comparisons["p"].min() == pytest.approx(1 / 201)


def test_what_cannot_be_tested_is_named():
    table = people().assign(flat=0.1, empty=np.nan, ados=lambda rows: rows["mlu"].where(rows["group"] != "TD"))
    table.loc[[0, 1, 2], "group"] = [None, "ALX", "ali"]
    result = compare(table)
    told = " ".join(problem.cause for problem in result.problems)
    expected = [
        "no value for group: P0",
        "(ALX): P1",
        "ali as ALI",
        "everyone: flat",
        "no values: empty",
        "left out: ados",
    ]
    assert [text for text in expected if text not in told] == []
    assert len(result.comparisons.query("measure == 'ados'")) == 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"group": "grup"}, "Did you mean group"),
        ({}, {"pair": "ALN+ALI:ALI"}, "both hold ALI"),
        ({"group": "TD"}, {}, "only the group TD"),
        ({"participant": ["a", "b"] * 22}, {}, "a is in more than one group"),
        ({"years": people()["age_months"] / 12}, {"adjust": "age_months,years"}, "years follows from age_months"),
        ({"site": np.repeat([1, 3, 2], [12, 14, 18])}, {"adjust": "site", "categorical": "site"}, "site tells some"),
        ({"identified": False, "transcript_status": "typed", "mlu_words": np.arange(44)}, {}, "participants.csv"),
        ({"site": people()["group"] == "TD"}, {"adjust": "site"}, "site tells some groups apart"),
    ],
)
def test_what_cannot_be_compared(change, options, message):
    with pytest.raises(LoquelaError, match=message):
        compare(people().assign(**change), **options)


def test_too_many_comparisons_are_refused_before_any_is_made():
    table = pd.DataFrame(np.eye(60, 500)).add_prefix("m").assign(group=[f"g{n // 2}" for n in range(60)])
    with pytest.raises(UsageError, match="217,500 comparisons"):
        compare(table, participant="none")


def test_our_own_tables(demo):
    utterances = compare(demo.folder / "by_utterance.csv", measures="words").tested_values.set_index("participant")
    own = demo.by_utterance.query("is_target").groupby("participant")["words"].mean()
    assert utterances["words"].to_dict() == pytest.approx(own.to_dict())
    tested = set(compare(demo.by_recording).tests["measure"])
    assert "mlu_words" in tested and not tested & {"age_months", "duration_s", "sample_rate_hz", "recordings"}


def test_a_study_carries_the_audit_of_its_recordings(demo, tmp_path):
    result = compare(demo.folder.parent, out=tmp_path)
    page = result.report.read_text()
    assert result.comparisons["tainted"].dtype == bool
    assert page.index('id="balance"') < page.index('id="audit"') < page.index('id="differences"')


def test_the_tables_of_a_listening_study():
    table = people().assign(identified=True, listeners=5, naturalness=np.arange(44))
    assert compare(table).tests["measure"].tolist() == ["naturalness"]


def test_drafts_and_unidentified_recordings_stay_out(demo):
    table = demo.by_participant[
        ["participant", "group", "identified", "transcript_status", "mlu_words", "f0_median_hz"]
    ].copy()
    table.loc[0, "transcript_status"], table.loc[1, "identified"] = "drafted", False
    assert compare(table).tests["n"].tolist() == [14, 15]
    assert compare(table, allow_drafts=True).tests["n"].tolist() == [15, 15]


def test_the_section_of_a_studys_report_puts_age_first():
    table = people().query("group != 'ALN'").assign(age_months=np.arange(30.0), identified=True)
    options = {"measures": ["mlu"], "covariates": ["age_months"], "labels": {"mlu": "<b>MLU"}}
    section = group_section(table, **options)
    assert section.index("Age alone separates ALI and TD") < section.index("&lt;b&gt;MLU")
    untested = group_section(table.assign(identified=False), **options)
    assert "Age alone separates" in untested and "MLU" not in untested
    assert group_section(table.assign(group="TD"), **options) == ""


def test_the_commands_on_a_study(study, tmp_path, monkeypatch, capsys):
    table = people().assign(group=lambda rows: rows["group"].replace("TD", "=<i>TD"))
    talk = {
        f"P{n}.txt": f"CHI: {'we saw a big dog ' * (1 + n % 4)}.\nCHI: {'yes ' * (1 + n % 3)}.\n" for n in range(44)
    }
    folder = study(talk | {"participants.csv": table.drop(columns="pauses").to_csv(index=False)})
    calls = [
        [
            "match",
            folder / "participants.csv",
            "--group",
            "group",
            "--on",
            "age_months",
            "--out",
            tmp_path / "kept.csv",
        ],
        [
            "compare",
            folder,
            "--group",
            "group",
            "--cohort",
            tmp_path / "kept.csv",
            "--measures",
            "mlu_words",
            "--out",
            tmp_path / "c",
        ],
        ["mixed", tmp_path / "kept.csv", "mlu ~ age_months + (1 | group)", "--ml", "--out", tmp_path / "m"],
    ]
    for call in calls:
        monkeypatch.setattr(sys, "argv", ["loquela", *map(str, call)])
        with pytest.raises(SystemExit) as stopped:
            main()
        assert stopped.value.code == 0, capsys.readouterr()
    assert len(pd.read_csv(tmp_path / "c/tested_values.csv")) == len(pd.read_csv(tmp_path / "kept.csv")) < 44
    assert not (folder / "results").exists() and "'=<i>TD" in (tmp_path / "c/comparisons.csv").read_text()
    assert [page for page in tmp_path.rglob("*.html") if "<i>" in page.read_text()] == []
