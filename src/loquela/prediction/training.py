"""From a measured study and a target to an evaluated model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from loquela.audio.sound import Floats
from loquela.auditing.covariates import covariate_probes
from loquela.auditing.probes import channel_probes
from loquela.auditing.survey import Label, Unit, units_of
from loquela.auditing.verdict import Verdict, judge
from loquela.prediction import metrics
from loquela.prediction.evaluation import Scored, Task, Trial
from loquela.prediction.features import Feature
from loquela.prediction.learning import LEARNERS, Learned, Learner
from loquela.prediction.metrics import Estimate
from loquela.prediction.predictors import floats
from loquela.stats.arrays import Mask
from loquela.study.hearing import Heard
from loquela.study.workers import Progress
from loquela.transcript import format_age

HEADLINE, TAINTED, COVARIATES_ONLY, SILENCE_ONLY = "headline", "tainted", "covariates only", "silence only"
_MANY_RATED = 5
"""With so many rated clips of each speaker, the target is a rating of the sound itself rather than a trait."""
_LEANED_ON, _FEWEST_IN_A_SLICE, _MOST_PAIRS = 15, 5, 10


@dataclass(frozen=True)
class Training:
    """All that the report shows."""

    task: Task
    learner: Learner
    audit: Verdict | None
    """`None` for ratings of many clips of each speaker, and for classes that vary within recordings."""
    scores: dict[str, Scored]
    families: dict[str, tuple[int, bool, Scored]]
    """How many features each has, whether the confound reaches it, and how it does alone."""
    used: list[Feature]
    left_out: list[Feature]
    """For the confound."""
    leans_on: list[tuple[Feature, float]]
    slices: list[tuple[str, int, Scored]]
    effects: list[tuple[str, Estimate, Estimate]]
    """For pairs of groups: Cohen's d of the true ratings, and of the predicted ones."""
    learned: Learned
    fitted: dict[str, object]
    values: Floats
    """The final model's features."""


def audit_of(task: Task, heard: dict[str, Heard]) -> Verdict | None:
    outcome, rows, people = task.outcome, task.rows, task.people
    labels: list[Label] = [outcome.classes[int(v)] if outcome.classes else float(v) for v in outcome.values]
    if not outcome.classes and len(set(zip(people, labels, strict=True))) > len(set(people)):
        counts = np.bincount(people)
        if np.median(counts[counts > 0]) >= _MANY_RATED:
            return None
        labels = (np.bincount(people, outcome.values)[people] / counts[people]).tolist()
    pairs = {
        (id(sample), label): (sample, label)
        for index, label in zip(task.kept, labels, strict=True)
        for sample in rows.samples_of(rows.rows[index])
    }
    if len(pairs) > len({sample for sample, _ in pairs}):  # classes vary within a recording, so its room says nothing
        return None
    return judge(units_of(list(pairs.values()), heard), outcome.name)


def train_model(
    task: Task, learner: Learner, heard: dict[str, Heard], *, use_tainted: bool, progress: Progress
) -> Training:
    features, audit = task.rows.all_features, audit_of(task, heard)
    confounded, gain = bool(audit and audit.confounded), bool(audit and audit.gain_differs)
    tainted = np.array([(confounded and f.of_channel) or (gain and f.of_gain) for f in features], bool)
    allowed = np.ones(len(features), bool) if use_tainted else ~tainted
    trials = {HEADLINE: Trial(learner, allowed), **_baselines(task, heard)}
    if confounded and tainted.any() and not use_tainted:
        trials[TAINTED] = Trial(learner, np.ones(len(features), bool))
    members = {
        f.family: np.array([other.family == f.family for other in features])
        for f in {f.family: f for f in features}.values()
    }
    trials |= {f"family {name}": Trial(LEARNERS["ridge"], own) for name, own in members.items()}
    scores = task.evaluate(trials, lambda share: progress("Evaluating, fold by fold", share))
    everyone = np.ones(len(task.kept), bool)
    fitted, matrix = task.features(everyone)
    learned, values = task.fit(trials[HEADLINE], matrix, everyone)
    known = ~np.isnan(matrix).all(axis=0)
    used = [features[index] for index in np.flatnonzero(allowed)[learned.columns]]
    values, learned = values[:, learned.columns], replace(learned, columns=list(range(len(used))))
    predicted = scores[HEADLINE].predicted
    families = {
        name: (int((own & known).sum()), confounded and bool((own & tainted).any()), scores.pop(f"family {name}"))
        for name, own in members.items()
    }
    return Training(
        task,
        learner,
        audit,
        scores,
        {name: found for name, found in families.items() if found[0]},
        used,
        [feature for feature, out in zip(features, ~allowed & known, strict=True) if out],
        _leans_on(used, learned.standardised(values, task.ages_months), predicted),
        [(name, len(set(task.people[own])), task.score(predicted, own)) for name, own in _slices(task)],
        _effects(task, predicted),
        learned,
        fitted,
        values,
    )


def _baselines(task: Task, heard: dict[str, Heard]) -> dict[str, Trial]:
    """Models that are given nothing of what was said, or how."""
    rows = [task.rows.rows[index]._replace(utterance=None) for index in task.kept]
    places = {row: place for place, row in enumerate(dict.fromkeys(rows))}  # utterances share their recording's
    units = [
        Unit("", "", samples, [heard[s.recording.id] for s in samples if s.recording.id in heard])
        for samples in map(task.rows.samples_of, places)
    ]
    matrices = {COVARIATES_ONLY: [p.features for p in covariate_probes(units, besides=[task.outcome.name]).values()]}
    if audible := [index for index, unit in enumerate(units) if unit.heard]:
        found = channel_probes([units[index].heard for index in audible])
        known = np.hstack([probe.features for probe in found.values() if not probe.agree])
        matrices[SILENCE_ONLY] = [np.full((len(units), known.shape[1]), np.nan)]
        matrices[SILENCE_ONLY][0][audible] = known
    at = [places[row] for row in rows]
    return {name: Trial(LEARNERS["ridge"], own=floats(np.hstack(own))[at]) for name, own in matrices.items() if own}


def _leans_on(features: Sequence[Feature], values: Floats, predicted: Floats) -> list[tuple[Feature, float]]:
    """Each feature's correlation with the predictions (Haufe et al. 2014), which unlike a weight can be read alone."""
    outputs = predicted[:, int(predicted.shape[1] == 2) :]
    if not len(features) or not outputs.std(axis=0).all():
        return []
    together = values.T @ ((outputs - outputs.mean(axis=0)) / outputs.std(axis=0)) / len(values)
    strongest = together[:, 0] if together.shape[1] == 1 else np.abs(together).max(axis=1)
    return [(features[index], float(strongest[index])) for index in np.argsort(-np.abs(strongest))[:_LEANED_ON]]


def _variable(task: Task, name: str) -> list[object]:
    return [task.rows.samples_of(task.rows.rows[index])[0].variables[name] for index in task.kept]


def _slices(task: Task) -> list[tuple[str, Mask]]:
    """Children and adults where there are both, else the younger and the older half; and each sex."""
    ages = task.ages_months
    sexes, found = np.array([str(sex or "") for sex in _variable(task, "sex")]), []
    if not np.isnan(ages).all():
        cut = 216.0 if np.nanmin(ages) < 216 <= np.nanmax(ages) else float(np.nanmedian(ages))
        found += [(f"Younger than {format_age(cut)}", ages < cut), (f"{format_age(cut)} and older", ages >= cut)]
    found += [(f"Sex: {sex}", sexes == sex) for sex in sorted(set(sexes) - {""})[:4]]
    wanted = len(task.outcome.classes) or 2
    return [
        (name, own)
        for name, own in found
        if not own.all()
        and len(set(task.people[own])) >= _FEWEST_IN_A_SLICE
        and len(set(task.outcome.values[own])) >= wanted
    ]


def _effects(task: Task, predicted: Floats) -> list[tuple[str, Estimate, Estimate]]:
    """Kiss 2017, table 8.2."""
    groups = np.array([str(group or "") for group in _variable(task, "group")])
    names = [
        g for g in sorted(set(groups) - {""}) if len(set(task.people[groups == g])) >= 3 and not task.outcome.classes
    ]
    found = []
    for first, second in list(combinations(names, 2))[:_MOST_PAIRS]:
        own = (groups == first) | (groups == second)
        true, guessed = (
            metrics.estimate(metrics.effect_size, floats(groups[own] == first), values[own], task.people[own])
            for values in (task.outcome.values[:, None], predicted)
        )
        found.append((f"{first} against {second}", true, guessed))
    return found
