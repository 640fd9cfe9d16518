"""Scores against raters who were set aside, and ICC and IRT against R."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import data_folder, print_table

from loquela.stats.ratings import classical
from loquela.stats.ratings.hierarchical import hierarchical
from loquela.stats.ratings.icc import icc
from loquela.stats.ratings.logistic import irt
from loquela.stats.ratings.table import Table, correlation

METHODS = {"Mean": classical.mean, "z": classical.z_scores, "Kiss": classical.kiss, "Model": hierarchical}


def table_of(rows: pd.DataFrame, item: list[str], rater: str, score: str) -> Table:
    return Table.of(rows.groupby(item).ngroup(), rows.groupby(rater).ngroup(), rows[score])


def panels(data: Path) -> Iterator[tuple[str, Table, int]]:
    """Each with the number of random splits."""
    vas = pd.read_csv(data / "ratings/vas_parkinson/perceptual_ratings.csv").query("reliability == 'initial'")
    units = {"speakers": ["speaker_id"], "recordings": ["speaker_id", "time_point"]}
    for kind, rows in vas.groupby("rating_type"):
        for unit, columns in (units | {"passages": [*units["recordings"], "cp_section"]}).items():
            yield f"Parkinson {kind}, {unit}", table_of(rows, columns, "listener_id", "rating"), 60
    mos = pd.concat(map(pd.read_csv, sorted(data.glob("ratings/mos/*/*.csv"))))
    yield "VCC2018 naturalness", table_of(mos, ["WAV_PATH"], "JUDGE", "MOS"), 6
    ocean = pd.read_csv(data / "speech/speechocean762/ratings.csv")
    for column in ("accuracy", "fluency", "prosodic"):
        yield f"speechocean762 {column}", table_of(ocean, ["utt"], "rater_position", column), 20
    for name in ("emotion", "duck"):
        rows = pd.read_csv(data / f"ratings/crowd_gold/{name}/answer.csv")
        yield f"{name} (not speech)", table_of(rows, ["question"], "worker", "answer"), 40


def at_most(table: Table, each: int, rng: np.random.Generator) -> Table:
    order = np.lexsort((rng.random(len(table)), table.item))
    place = np.empty(len(table), int)
    place[order] = np.arange(len(table)) - (np.cumsum(table.per_item) - table.per_item)[table.item]
    return table.where(place < each)


def held_out(data: Path) -> None:
    rows = []
    for name, table, splits in panels(data):
        rng, found, sizes = np.random.default_rng(2024), [], []
        for _ in range(splits):
            used = (rng.permutation(table.raters) < (table.raters + 1) // 2)[table.rater]
            half, reference = table.where(used), classical.mean(table.where(~used)).score
            reference[half.per_item == 0] = np.nan
            few = at_most(half, 3, rng)
            scores = [method(half).score for method in METHODS.values()]
            scores += [METHODS[method](few).score for method in ("Mean", "Kiss", "Model")]
            found.append([correlation(score, reference) for score in scores])
            sizes.append(half.per_item[half.per_item > 0].mean())
        means = [f"{r:.3f}" for r in np.mean(found, axis=0)]
        rows.append([name, f"{np.mean(sizes):.1f}", *means[:4], " / ".join(means[4:]) if np.mean(sizes) > 4 else ""])
    print_table(["Set", "Ratings of an item", *METHODS, "With 3: mean / Kiss / model"], rows)


def gold(data: Path) -> None:
    rows = []
    for name in ("emotion", "duck"):
        answers = pd.read_csv(data / f"ratings/crowd_gold/{name}/answer.csv")
        truth = pd.read_csv(data / f"ratings/crowd_gold/{name}/truth.csv", index_col="question")["truth"]
        table, truth = (
            table_of(answers, ["question"], "worker", "answer"),
            truth.reindex(np.unique(answers["question"])),
        )
        rows.append([name, *(f"{correlation(m(table).score, truth.to_numpy(float)):.3f}" for m in METHODS.values())])
    print_table(["Against gold labels", *METHODS], rows)


def against_r(data: Path) -> None:
    rows = []
    for path in sorted(data.glob("reference/icc/*.csv")):
        expected = json.loads(path.with_suffix(".expected.json").read_text())
        pairs = zip(
            icc(Table.from_matrix(pd.read_csv(path, index_col=0))), expected["anova"] or expected["lmer"], strict=True
        )
        gaps = [np.subtract((a.value, a.low, a.high), (b["icc"], b["lower95"], b["upper95"])) for a, b in pairs]
        rows.append([path.stem, "six ICCs and their limits, psych", f"{np.abs(gaps).max():.0e}"])
    names = {
        "discrimination": "a",
        "intercept": "d",
        "difficulty": "b",
        "discrimination_se": "se_a",
        "intercept_se": "se_d",
    }
    for path in sorted(data.glob("reference/irt/*.csv")):
        expected = json.loads(path.with_suffix(".expected.json").read_text())
        found, items = irt(Table.from_matrix(pd.read_csv(path).T)), pd.DataFrame(expected["items"])
        gaps = [
            *(found.items[ours] - items[theirs] for ours, theirs in names.items()),
            found.raters["leniency"] - expected["eap"],
        ]
        rows.append(
            [
                path.stem,
                "item parameters, their errors and EAP scores, mirt",
                f"{np.abs(np.concatenate(gaps)).max():.0e}",
            ]
        )
    print_table(["Table", "Compared", "Largest difference"], rows)


if __name__ == "__main__":
    folder = data_folder(__doc__)
    against_r(folder)
    held_out(folder)
    gold(folder)
