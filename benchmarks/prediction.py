"""Models and norms on real data, always on speakers never seen. --keep DIR keeps the studies and their caches."""

import argparse
import tempfile
import time
from pathlib import Path

import alterations
import numpy as np
import pandas as pd
import studies
from harness import print_table

import loquela
from loquela.prediction.learning import LEARNERS

AROUSAL = dict.fromkeys("anger angry fear fearful happiness happy surprised".split(), 1) | {"disgust": 0, "neutral": 0}
AROUSAL |= dict.fromkeys("boredom sadness sad calm".split(), -1)
VALENCE = {"happiness": 1, "happy": 1, "calm": 1, "neutral": 0, "surprised": 0}
"""Our own mapping of the acted emotions; the others count as negative."""


def interval(figures, name="score"):
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:.3f} ({low:.2f} to {high:.2f})"


def ratings(data, work):
    names = ("prosodic", "fluency", "accuracy")
    study = studies.speech(
        data, "speechocean762", work / "so", lambda r: {"text": r["text"], **{n: r[f"{n}_mean"] for n in names}}
    )
    index = pd.read_csv(data / "speech/speechocean762/index.csv", dtype={"speaker": str})
    # The phone model learned from these experts' scores of phones, for all speakers but every fourth by age.
    unseen = set(index.sort_values(["age", "speaker"]).speaker.unique()[1::4])
    children, rows = set(index.speaker[index.age < 18]), []
    for name in names:
        found = loquela.train(study, target=name).predictions
        sets = (found, found[found.participant.isin(unseen)], found[found.participant.isin(unseen & children)])
        rows.append((name, *(f"{own.actual.corr(own.prediction):.3f}" for own in sets)))
    print_table(["speechocean762", "All speakers", "Unseen by the aligner too", "Of those, children"], rows)


def impairment(data, work):
    rows = []
    for name in ("enni", "gillam"):
        study = studies.transcripts(data, name, work / name)
        plain, ageless = (loquela.train(study, target="group", ignore_age=ignore).metrics for ignore in (False, True))
        rows.append((name, interval(plain, "auc"), interval(ageless, "auc"), interval(plain)))
    print_table(["Corpus", "AUC", "AUC with --ignore-age", "Recall"], rows)
    found = loquela.train(studies.transcripts(data, "nadig", work / "nadig"), target="group", measures="language")
    print("Nadig:", found)


def models(data, work):
    studies_ = {name: studies.transcripts(data, name, work / name) for name in ("enni", "gillam")}
    rows = [
        (
            model,
            *(loquela.train(study, target="group", model=model, folds=5).metrics["auc"] for study in studies_.values()),
        )
        for model in LEARNERS
    ]
    print_table(["Model", *studies_], rows)


def chance(data, work):
    study, scores = studies.transcripts(data, "enni", work / "enni"), []
    for seed in range(10):
        labels = pd.read_csv(study / "recordings.csv")[["participant"]]
        labels["label"] = np.random.default_rng(seed).choice(["x", "y"], len(labels))
        scores.append(loquela.train(study, target="label", table=labels, folds=5).score)
    print(
        f"Random labels on ENNI, 10 draws: recall {np.mean(scores):.3f}, from {min(scores):.2f} to {max(scores):.2f}\n"
    )


def confounds(data, work):
    speakers, rows = list(studies.speakers_of(data, 4).items()), []
    channel = alterations.both(alterations.room, alterations.hum)
    for seed in range(3):
        for name, kind in (("room and hum", channel), ("and slowed", alterations.both(alterations.slowed, channel))):
            rng, alter = np.random.default_rng(seed), kind(np.random.default_rng([seed, 3]))
            chosen = [speakers[n] for n in rng.permutation(len(speakers))[:40]]
            people = [(id, "ab"[n % 2], own, alter if n % 2 else lambda s, _: s) for n, (id, own) in enumerate(chosen)]
            found = loquela.train(studies.altered_study(work / f"confound{seed}", people, rng), target="group").metrics
            tainted = found["tainted"] and found["tainted"]["score"]
            rows.append(
                (seed, name, found["confounded"], found["score"], tainted, found["families"]["spectrum"]["score"])
            )
            print(rows[-1], flush=True)
    print_table(["Draw", "One group has", "Flagged", "Headline recall", "Tainted", "Spectrum alone"], rows)


def others(data, work):
    def felt(row):
        return {"arousal": AROUSAL[row["emotion"]], "valence": VALENCE.get(row["emotion"], -1)}

    rows, options = [], {"transcribe": False}
    for name in ("emodb", "ravdess"):
        study = studies.speech(data, name, work / name, felt)
        rows += [
            (name, target, interval(loquela.train(study, target=target, **options).metrics))
            for target in ("arousal", "valence")
        ]
    found = loquela.train(
        studies.speech(data, "minsk_als", work / "als", lambda r: {"group": r["group"]}), target="group", **options
    )
    print_table(["Set", "Target", "Score"], [*rows, ("minsk_als", "group", interval(found.metrics))])
    print(found)


def norms(data, work):
    """Norms from half of ENNI's typical children, tried on everyone else; then from the other half."""
    study, found = studies.transcripts(data, "enni", work / "enni"), []
    table = pd.read_csv(study / "recordings.csv")
    typical = table.file.str.startswith("TD")
    for half in (0, 1):
        taught = typical & (table.index % 2 == half)
        table.assign(group=np.where(taught, "norm", np.where(typical, "TD", "SLI"))).to_csv(
            study / "recordings.csv", index=False
        )
        loquela.norms(study, reference="norm", out=work / "norms.json")
        found.append(
            loquela.analyze(study, norms=work / "norms.json", out=work / "out").by_participant.query("group != 'norm'")
        )
    placed = pd.concat(found).set_index("group").filter(regex="_percentile$")
    below = (placed < 10).where(placed.notna())
    shown = [f"{name}_percentile" for name in ("mlu_words", "mlu_morphemes", "word_types", "vocd_d", "clause_density")]
    rows = [(name, *(f"{below.loc[group, name].mean():.1%}" for group in ("TD", "SLI"))) for name in shown]
    rows.append((f"all {placed.shape[1]} measures", f"{below.loc['TD'].mean().mean():.1%}", ""))
    print_table(["Below the 10th percentile", f"{placed.loc['TD', shown[0]].count()} typical", "Impaired"], rows)


def speed(data, work):
    """100 speakers with 50 utterances each: speechocean762's clips, linked up to three times."""
    folder, table = data / "speech/speechocean762", []
    for speaker, rows in list(studies.speakers_of(data, 20).items())[:100]:
        for number in range(50):
            row = rows[number % 20]
            table.append(
                {"file": f"{number // 20}/{row['file']}", "participant": speaker, "score": row["prosodic_mean"]}
            )
            if not (link := work / "speed" / table[-1]["file"]).is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to((folder / row["file"]).resolve())
    studies.write_table(work / "speed/recordings.csv", table)
    for run in ("measuring too", "measures cached"):
        start = time.perf_counter()
        found = loquela.train(work / "speed", target="score", transcribe=False, out=work / "model").metrics
        print(f"{found['rows']} rows, {found['features']} features, {run}: {time.perf_counter() - start:.0f} s")


PARTS = {part.__name__: part for part in (ratings, impairment, models, chance, confounds, others, norms, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts or PARTS:
            PARTS[part](arguments.data, arguments.keep or Path(scratch))
