"""Comparing groups: agreement with R's Dunn test and 50-50 MANOVA, and speed beside SciPy and scikit-posthocs."""

import json
import subprocess
import tempfile
import time

import numpy as np
import pandas as pd
import scikit_posthocs
from harness import LOQUELA, data_folder, print_table
from scipy import stats

import loquela
from loquela.formats.frames import read_frame
from loquela.stats.groups.manova import fifty_fifty
from loquela.stats.groups.monte_carlo import permutation_test
from loquela.stats.groups.sample import Sample, basis


def dunn(folder):
    for path in sorted(folder.glob("*.csv")):
        expected = json.loads(path.with_suffix(".expected.json").read_text())
        result = loquela.compare(path, group="group", participant="none", test="kruskal")
        ours = result.comparisons.set_index(result.comparisons["group_a"] + " - " + result.comparisons["group_b"])
        theirs = pd.DataFrame(expected["pairs"]).set_index("comparison").loc[ours.index]
        ratios = ours[["statistic", "p", "p_posthoc", "p_adjusted"]] / theirs[["z", "p", "p_bonferroni", "p_bh"]].values
        overall = result.tests["p"][0] / expected["kruskal"]["p"]
        yield [
            f"Kruskal-Wallis and Dunn, {path.stem}",
            f"{np.abs([overall, *ratios.values.ravel()] - np.ones(1)).max():.0e}",
        ]


def manova(folder):
    """Each term is adjusted for those that do not contain it, and what the others add is kept out of the error."""
    data, expected = pd.read_csv(folder / "dressing.csv"), json.loads((folder / "dressing.expected.json").read_text())
    for block in ("visc", "rheo", "pvol"):
        rows = data.dropna(subset=list(data.filter(regex=f"^{block}")))
        terms = {name: rows[[name]].to_numpy(float) for name in ("press", "stab", "emul")}
        terms |= {f"{a}:{b}": terms[a] * terms[b] for a, b in (("press", "stab"), ("press", "emul"), ("stab", "emul"))}
        terms |= {f"I({name}^2)": terms[name] ** 2 for name in ("press", "stab", "emul")}
        terms["day"] = pd.get_dummies(rows["day"]).to_numpy(float)
        values, errors = rows.filter(regex=f"^{block}").to_numpy(float), []
        for row in expected[block]["table"][1:-1]:
            others = np.hstack([np.ones((len(rows), 1)), *(x for name, x in terms.items() if row["term"] not in name)])
            if containing := [x for name, x in terms.items() if row["term"] in name and name != row["term"]]:
                so_far = basis(np.hstack([others, terms[row["term"]]]))
                others = np.hstack([others, *(x - so_far @ (so_far.T @ x) for x in containing)])
            found = fifty_fifty(values, terms[row["term"]], others, standardise=block != "pvol")
            assert (found.components, found.buffers) == (row["nPC"], row["nBu"])
            errors.append(abs(found.p / row["p"] - 1))
        yield [f"50-50 MANOVA, {block} ({values.shape[1]} columns)", f"{max(errors):.0e}"]


def seconds(job, times=2):
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        job()
        spans.append(time.perf_counter() - start)
    return min(spans)


def by_hand(table):
    """The same tests, one measure at a time, with no permutation, interval or report."""
    for name in table.columns[:-1]:
        groups = [values for _, values in table.groupby("group")[name]]
        normal = stats.shapiro(np.concatenate([values - values.mean() for values in groups])).pvalue >= 0.05
        if normal and stats.levene(*groups).pvalue >= 0.05:
            stats.f_oneway(*groups)
            scikit_posthocs.posthoc_ttest(groups, pool_sd=True, p_adjust="bonferroni")
        else:
            stats.kruskal(*groups)
            scikit_posthocs.posthoc_dunn(groups, p_adjust="bonferroni")


def speed():
    random, group = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [43, 25, 26, 19])
    values = random.normal(size=(113, 500))
    gappy, table = np.where(random.random(values.shape) < 0.05, np.nan, values), pd.DataFrame(values).add_prefix("m")
    table["group"], samples = group, [values[group == one] for one in range(4)]
    f = lambda *groups, axis: stats.f_oneway(*groups, axis=axis).statistic  # noqa: E731
    long = pd.DataFrame(random.normal(size=(10**6, 4)).round(4)).add_prefix("m")
    long = long.assign(participant=np.arange(10**6) % 500, group=np.arange(10**6) % 4)
    with tempfile.TemporaryDirectory() as out:
        table.to_csv(f"{out}/wide.csv", index=False)
        long.to_csv(f"{out}/long.csv", index=False)

        def command(name):
            call = [LOQUELA, "compare", f"{out}/{name}.csv", "--group", "group", "--out", f"{out}/{name}"]
            return lambda: subprocess.run(call, check=True, capture_output=True)

        jobs = {
            "10,000 permutations": lambda: permutation_test(Sample.of(values, group, 4), count=10_000),
            "the same with 5% missing": lambda: permutation_test(Sample.of(gappy, group, 4), count=10_000),
            "SciPy's `permutation_test`, 1,000": lambda: stats.permutation_test(samples, f, n_resamples=1000, batch=50),
            "`loquela.compare`, tests only": lambda: loquela.compare(
                table, group="group", permutations=0, bootstraps=0
            ),
            "SciPy and scikit-posthocs, tests only": lambda: by_hand(table),
            "`loquela compare`, everything": command("wide"),
            "reading a million rows": lambda: read_frame(f"{out}/long.csv"),
            "`loquela compare` on them": command("long"),
        }
        print_table(["", "Seconds"], [[name, f"{seconds(job):.2f}"] for name, job in jobs.items()])


if __name__ == "__main__":
    reference = data_folder(__doc__) / "reference"
    print_table(["Against R", "Largest relative error"], [*dunn(reference / "dunn"), *manova(reference / "ffmanova")])
    speed()
