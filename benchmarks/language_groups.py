"""Group differences on ENNI and Gillam, length against age in Korean and French, and agreement with KIDEVAL."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import copy_of, data_folder, print_table
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import loquela
from loquela.measures.families import parts_of

FAMILIES = ["language", "interaction", "semantics"]
SHOWN = """mlu_morphemes word_types mtld hdd word_frequency_zipf mental_state_words_pct pronoun_share clause_density
dependency_length ipsyn_50 finite_verb_morphology_pct tense_omissions_pct past_tense_pct bare_nouns_pct
errors_per_100_words maze_words_pct um_share local_coherence global_coherence peer_similarity noun_overlap_pct
unexpected_words_pct pos_perplexity function_word_perplexity""".split()


def analysed(corpus: Path, families: list[str]) -> pd.DataFrame:
    """Everyone is the reference group, so that no value depends on a child's label."""
    index = pd.read_csv(corpus / "index.csv")
    index["participant"] = index["file"].str.removesuffix(".cha")
    with copy_of(corpus) as study:
        index[["file", "participant"]].to_csv(study / "recordings.csv", index=False)
        ours = loquela.analyze(study, measures=",".join(families), reference="everyone").by_recording
    ours = ours.set_index("recording").drop(columns=["group", "age_months"])
    return index.set_index("participant")[["file", "group", "age_months"]].join(ours)


def effect(table: pd.DataFrame, name: str) -> float:
    """Cohen's d of SLI against TD, of what age and its square leave unexplained."""
    known = table.dropna(subset=[name, "age_months"])
    impaired = (known["group"] == "SLI").to_numpy(float)
    design = np.column_stack([impaired, np.vander(known["age_months"] / 100, 3)])
    weights, squares, *_ = np.linalg.lstsq(design, known[name].to_numpy(float))
    return weights[0] / np.sqrt(squares[0] / (len(known) - 4))


def auc(table: pd.DataFrame) -> float:
    """Of a ridge logistic regression on all the measures, each less its trend with age, in ten folds."""
    names = [m.name for part in parts_of(FAMILIES) for m in part.measures if m.name in table]
    features, impaired = table[names].astype(float).dropna(axis=1, thresh=0.8 * len(table)), table["group"] == "SLI"
    scores = (features.rank() / (features.count() + 1)).apply(norm.ppf).fillna(0).to_numpy()
    age = np.vander(table["age_months"] / 100, 3)
    features = scores - age @ np.linalg.lstsq(age, scores)[0]  # no label is used so far
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.02, max_iter=1000))
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return roc_auc_score(impaired, cross_val_predict(model, features, impaired, cv=folds, method="decision_function"))


def kideval(ours: pd.DataFrame, corpus: Path) -> None:
    theirs = pd.read_csv(corpus / "thirdparty_kideval.csv", na_values=["NA"])
    theirs.index = theirs["Group"] + theirs["File"].str.rpartition("/")[2]
    both = ours.set_index(ours["group"] + ours["file"].str.rpartition("/")[2]).join(theirs["IPSyn_Total"])
    both = both.dropna(subset=["ipsyn_50", "IPSyn_Total"])
    figures = [both["ipsyn_50"].corr(both["IPSyn_Total"]), both["ipsyn_50"].mean(), both["IPSyn_Total"].mean()]
    print_table(["Files", "r of IPSyn", "Our mean", "KIDEVAL's"], [[len(both), *(f"{value:.2f}" for value in figures)]])


def main() -> None:
    folder = data_folder(__doc__) / "transcripts"
    tables = [analysed(folder / name, FAMILIES) for name in ("enni", "gillam")]
    rows = [[f"`{name}`", *(f"{effect(t, name):+.2f} ({t[name].count()})" for t in tables)] for name in SHOWN]
    print_table(["Measure", "ENNI d (n)", "Gillam d (n)"], [*rows, ["AUC", *(f"{auc(t):.3f}" for t in tables)]])
    kideval(tables[0], folder / "enni")
    sys.stdout.flush()
    for name, edges in (("korean_ko", [0, 11, 20, 36]), ("french", [0, 30, 36, 42, 60])):
        table = analysed(folder / name, ["language"])
        lengths = table.dropna(subset="age_months")[["age_months", "mlu_words", "mlu_morphemes", "mlu_syllables"]]
        bands = lengths.dropna().groupby(pd.cut(lengths["age_months"], edges), observed=True)
        rows = [[band, len(part), *(f"{value:.2f}" for value in part.mean()[1:])] for band, part in bands]
        rho = lengths.corr("spearman")["age_months"][1:]
        rows.append(["Spearman's ρ with age", len(lengths.dropna()), *(f"{value:.2f}" for value in rho)])
        print_table([f"{name}, months", "Files", "Words", "Morphemes", "Syllables"], rows)


if __name__ == "__main__":
    main()
