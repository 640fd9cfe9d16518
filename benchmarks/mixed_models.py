"""Mixed models: agreement with lmerTest, emmeans and MuMIn, and speed beside statsmodels."""

import json
import subprocess
import tempfile
import time
import warnings

import numpy as np
import pandas as pd
from harness import LOQUELA, data_folder, print_table

import loquela


def worst(ours, theirs):
    """The largest relative error."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return float(np.max(np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1e-9), initial=0))


def errors(model, expected):
    fixed = pd.DataFrame(expected["fixed"])
    assert model.fixed["term"].tolist() == fixed["term"].tolist() and model.singular == expected["singular"]
    anova = pd.DataFrame(expected["anova_type3"], columns=["F", "den_df"])
    means, contrasts = [0], [0]
    for factor, tables in expected.get("emmeans", {}).items():
        rows = f"factor == '{factor}' and within == ''"
        means.append(
            worst(model.means.query(rows)[["mean", "se", "df"]], pd.DataFrame(tables["means"])[["emmean", "SE", "df"]])
        )
        own, theirs = model.contrasts.query(rows), pd.DataFrame(tables["tukey"])
        contrasts.append(worst(own[["estimate", "se", "df", "low"]], theirs[["estimate", "SE", "df", "lower.CL"]]))
        contrasts.append(worst(own["p"].clip(1e-6), theirs["p.value"].clip(1e-6)))  # R's smaller ones are imprecise
    fit = ("r2_marginal", "r2_conditional", "AIC")
    return [
        *(worst(model.fixed[column], fixed[column]) for column in ("estimate", "se", "df")),
        worst(model.anova[["f", "den_df"]], anova),
        max(means + contrasts),
        worst([getattr(model, name.lower()) for name in fit], [expected[name] for name in fit]),
    ]


def fastest(job, times=3):
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        job()
        spans.append(time.perf_counter() - start)
    return f"{min(spans):.2f}"


def main():
    folder = data_folder(__doc__) / "reference" / "mixed_models"
    rows = []
    for path in sorted(folder.glob("*.expected.json")):
        expected = json.loads(path.read_text())
        for method in ("REML", "ML"):
            model = loquela.mixed(folder / expected["data"], expected["formula"], ml=method == "ML")
            rows.append([expected["data"], method, *(f"{error:.0e}" for error in errors(model, expected[method]))])
    print_table(["Largest relative error", "", "Estimate", "SE", "df", "Type III", "Means, Tukey", "R², AIC"], rows)

    from statsmodels.formula.api import mixedlm

    table, formula = folder / "utterances45k.csv", "y ~ group * activity + age + (activity | child)"
    data = pd.read_csv(table)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as out:
        command = [LOQUELA, "mixed", table, formula, "--out", out]
        jobs = {
            "`loquela.mixed`, with every test": lambda: loquela.mixed(data, formula),
            "`loquela mixed`, from start to report": lambda: subprocess.run(command, check=True, capture_output=True),
            "statsmodels, with no tests": lambda: mixedlm(
                "y ~ group * activity + age", data, groups="child", re_formula="~activity"
            ).fit(),
        }
        print_table(["45,000 utterances", "Seconds"], [[name, fastest(job)] for name, job in jobs.items()])


if __name__ == "__main__":
    main()
