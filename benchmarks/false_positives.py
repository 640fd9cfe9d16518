"""How often the tests find a difference where there is none, with many utterances for each participant."""

import numpy as np
import pandas as pd
from harness import print_table
from scipy import stats

import loquela

STUDIES, FAMILY, MODELS = 4000, 10, 4000
CASES = {
    "20 and 20, normal": ([20, 20], [60, 60], False),
    "7 and 13, normal": ([7, 13], [60, 60], False),
    "20 and 20, skewed": ([20, 20], [60, 60], True),
    "43, 25, 26 and 19, skewed": ([43, 25, 26, 19], [20] * 4, True),
    "10 and 30; the 10 say a quarter as much": ([10, 30], [15, 60], False),
    "10 and 30; the 10 differ thrice as much": ([10, 30], [60, 60], False, 3),
    "8, 20 and 30; the 8 differ twice as much": ([8, 20, 30], [30] * 3, False, 2),
    "10 and 30; the 10 differ twice as much; adjusted": ([10, 30], [60, 60], False, 2, True),
}


def simulate(random, measures, sizes, utterances, skewed, spread=1):
    """A measure is a study. People differ half as much as their utterances, in group 0 times `spread`."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    child = np.repeat(
        np.arange(len(group)), random.integers(np.array(utterances)[group] // 4, np.array(utterances)[group] * 2)
    )
    people = 0.5 * random.normal(size=(len(group), measures)) * np.where(group, 1, spread)[:, None]
    values = people[child] + random.normal(size=(len(child), measures))
    return child, group[child], np.exp(values) if skewed else values


def table_of(child, group, values):
    return pd.DataFrame(values).add_prefix("m").assign(child=child, group=[f"g{one}" for one in group])


def rates(random, sizes, utterances, skewed, spread=1, adjusted=False):
    child, group, values = simulate(random, STUDIES, sizes, utterances, skewed, spread)
    age = (random.normal(size=sum(sizes))[child] + group) * adjusted
    families = {f"f{start}": [f"m{start + n}" for n in range(FAMILY)] for start in range(0, STUDIES, FAMILY)}
    table = table_of(child, group, values + age[:, None]).assign(age=age)
    options = {"group": "group", "measures": list(table)[:STUDIES], "adjust": ["age"] * adjusted}
    result = loquela.compare(table, permutations=999, family=families, **options)
    plain = loquela.compare(result.tested_values, test="anova", permutations=0, bootstraps=0, **options)
    pairs = result.comparisons
    tests = [
        stats.f_oneway(*(values[group == one] for one in set(group))).pvalue,
        plain.tests["p"],
        result.tests["p"],
        pairs["p"],
        result.tests["p_permutation"],
        *result.families[["p_permutation", "p_manova"]].values.T,
    ]
    return [np.mean(p < 0.05) for p in tests] + [np.mean((pairs["effect_low"] > 0) | (pairs["effect_high"] < 0))]


def main():
    random = np.random.default_rng(0)
    rows = [[name, *(f"{100 * rate:.1f}" for rate in rates(random, *case))] for name, case in CASES.items()]
    heading = [
        "Rows as independent",
        "`--test anova`",
        "Default",
        "Its pairs",
        "Monte Carlo",
        "Family, Monte Carlo",
        "Family, MANOVA",
    ]
    print_table(["% with p < 0.05", *heading, "Interval of d misses 0"], rows)
    tables = (table_of(*simulate(random, 1, *CASES["7 and 13, normal"])) for _ in range(MODELS))
    p = np.array([loquela.mixed(table, "m0 ~ group + (1 | child)").fixed["p"][1] for table in tables])
    print(f"Mixed model, 7 and 13: {100 * np.mean(p < 0.05):.1f}% of {MODELS}")


if __name__ == "__main__":
    main()
