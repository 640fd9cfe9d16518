"""Matching: participants dropped against the best known answers and ldamatch's, agreement with R's tests, and speed."""

import json
import subprocess
import tempfile
import time

import numpy as np
import pandas as pd
from harness import LOQUELA, data_folder, print_table

import loquela
from loquela.stats.balance import Kind, p_value

METHODS = ("greedy", "lookahead", "lookahead-votes", "lda", "random")


def timed(job, *arguments, **options):
    start = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - start


def dropped(table, **options):
    try:
        return int(loquela.match(table, **options).sizes["dropped"].sum())
    except loquela.LoquelaError:
        return "–"


def options_of(path):
    given = json.loads(path.with_suffix(".criteria.json").read_text())
    on = [f"{','.join(one['variables'])}:{','.join(one['groups'])}" for one in given["criteria"]]
    return {"group": "group", "on": on, "keep": given["keep_all"], "prefer": given.get("prefer_keep", [])}


def reference_tables(folder):
    rows, others = [], []
    for path in sorted(folder.glob("*.csv")):
        options, expected = options_of(path), json.loads(path.with_suffix(".expected.json").read_text())
        loquela.match(path, **options, effort=0.01)  # imports, and compiles on a first run
        for alpha, known in expected["by_alpha"].items():
            runs = [timed(loquela.match, path, **options, alpha=float(alpha), seed=seed) for seed in range(10)]
            counts = sorted({int(result.sizes["dropped"].sum()) for result, _ in runs})
            theirs = min((run["n_excluded"] for run in known["ldamatch"] if "n_excluded" in run), default="–")
            seconds = f"{np.median([span for _, span in runs]):.2f}"
            best = known["best_known"]["n_excluded"]
            rows.append([path.stem, alpha, best, theirs, ", ".join(map(str, counts)), runs[0][0].proven, seconds])
        others.append([path.stem, *(dropped(path, **options, method=method) for method in METHODS)])
    print_table(["Table", "alpha", "Best known", "ldamatch's best", "Loquela, 10 seeds", "Proven", "Seconds"], rows)
    print_table(["Dropped at 0.2", *METHODS], others)


def large_tables(path):
    options = {"group": "DX_GROUP", "on": "AGE_AT_SCAN,FIQ"}
    result, seconds = timed(loquela.match, path, **options)
    rows = [["ABIDE, in Python", result.sizes["dropped"].sum(), f"{seconds:.1f}"]]
    with tempfile.TemporaryDirectory() as out:
        command = [LOQUELA, "match", path, "--group", options["group"], "--on", options["on"], "--out", f"{out}/m.csv"]
        seconds = timed(subprocess.run, command, check=True, capture_output=True)[1]
        usable = (result.sizes["before"] - result.sizes["missing"]).sum()
        rows.append(["ABIDE, the command", usable - len(pd.read_csv(f"{out}/m.csv")), f"{seconds:.1f}"])
    random = np.random.default_rng(0)
    group = random.integers(2, size=10_000)
    table = pd.DataFrame(
        {"group": group, "age": random.normal(0.2 * group), "iq": random.normal(3 * group, 15).round()}
    )
    count, seconds = timed(dropped, table, group="group", on="age,iq")
    print_table(["", "Dropped", "Seconds"], [*rows, ["10,000 simulated people", count, f"{seconds:.1f}"]])


def agreement(folder):
    data, errors = pd.read_csv(folder / "samples.csv"), []
    for case in json.loads((folder / "samples.expected.json").read_text())["cases"]:
        samples = [rows.to_numpy(float) for _, rows in data[data["case"] == case["case"]].groupby("sample")["value"]]
        ours = p_value(Kind.anderson_darling, samples), p_value(Kind.welch_t, samples[:2])
        errors.append([*np.subtract(ours, (case["v1"]["p"], case["welch_p_samples_1_2"]))])
    worst = [f"{error:.1g}" for error in np.abs(errors).max(axis=0)]
    print_table(["Largest difference from R's p", "Anderson-Darling", "Welch"], [[f"{len(errors)} cases", *worst]])


if __name__ == "__main__":
    data = data_folder(__doc__)
    reference_tables(data / "reference" / "matching")
    large_tables(next((data / "tables" / "abide").glob("*.csv")))
    agreement(data / "reference" / "anderson_darling")
