"""What is said of a trained model: its figures, a summary in plain words, and its card."""

import math
from collections import Counter
from typing import Any

from loquela.prediction.evaluation import Scored
from loquela.prediction.stored import Description
from loquela.prediction.training import COVARIATES_ONLY, HEADLINE, TAINTED, Training
from loquela.problems import counted
from loquela.transcript import format_age

_FEW_PEOPLE = 30


def _plain(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(value, 4)


def _figures(scored: Scored, *, classes: bool) -> dict[str, Any]:
    second = "auc" if classes else "mean_absolute_error"
    found = {"score": scored.score, second: scored.second}
    return {"score": None, "auc": None} | {
        name + suffix: value
        for name, estimate in found.items()
        for suffix, value in (
            ("", _plain(estimate.value)),
            ("_interval", [_plain(estimate.low), _plain(estimate.high)]),
        )
    }


def metrics_of(training: Training, ceiling: float | None) -> dict[str, Any]:
    task, audit = training.task, training.audit
    classes = bool(task.outcome.classes)
    others = {name: _figures(scored, classes=classes) for name, scored in training.scores.items() if name != HEADLINE}
    return _figures(training.scores[HEADLINE], classes=classes) | {
        "confounded": bool(audit and audit.confounded),
        "audit": audit.verdict if audit else "not applicable",
        "imbalanced_covariates": [finding.name for finding in audit.imbalances] if audit else [],
        "measure": "unweighted average recall" if classes else "Pearson r",
        "chance": round(1 / len(task.outcome.classes), 4) if classes else 0.0,
        "target": task.outcome.name,
        "kind": task.outcome.kind,
        "level": task.rows.level,
        "participants": len(set(task.people)),
        "rows": len(task.kept),
        "folds": len(set(task.folds)),
        "features": len(training.used),
        "relative_to_age": training.learned.trend is not None,
        "features_left_out": len(training.left_out),
        "ceiling": _plain(ceiling),
        "tainted": others.pop(TAINTED, None),
        "baselines": others,
        "families": {name: _figures(scored, classes=classes) for name, (_, _, scored) in training.families.items()},
        "slices": {name: _figures(scored, classes=classes) for name, _, scored in training.slices},
    }


def summary(training: Training, about: dict[str, Any]) -> list[str]:
    """The result first, and then what a reader must know of it."""
    audit, (value, low, high) = training.audit, training.scores[HEADLINE].score
    lines = [
        f"{about['measure'][0].upper()}{about['measure'][1:]} for {about['target']}: "
        + ("none" if math.isnan(value) else f"{value:.2f} (95% interval {low:.2f} to {high:.2f})")
        + f", on {counted(about['participants'], 'participant')} whom the model had not seen."
        + f" Chance is {about['chance']:.2f}."
        + (f" AUC {about['auc']:.2f}." if about["auc"] is not None else "")
    ]
    if not low > about["chance"]:
        lines.append("The interval reaches chance: this is no evidence that the speech predicts the target.")
    if audit and audit.confounded:
        lines.append(audit.summary)
        if about["tainted"]:
            left = (
                "The model leaves out what this reaches"
                if training.used
                else "This reaches every measure, so nothing is left"
            )
            lines.append(f"{left}. With it all, the score would be {about['tainted']['score']:.2f}, which is tainted.")
        elif any(feature.of_channel for feature in training.used):
            lines.append("The model uses the measures that this reaches, so its score is tainted.")
    elif audit and audit.verdict == "too small":
        lines.append(audit.summary)
    if audit and audit.imbalances:
        alone = about["baselines"].get(COVARIATES_ONLY, {}).get("score")
        lines.append(
            f"{about['target']} is confounded with {' and '.join(finding.title for finding in audit.imbalances)}, "
            "which the measures may merely reflect."
            + (f" With no speech at all, the covariates score {alone:.2f}." if alone is not None else "")
        )
    if about["participants"] < _FEW_PEOPLE:
        lines.append("With so few participants the score is itself uncertain, more than its interval shows.")
    return lines


def model_card(training: Training, description: Description, about: dict[str, Any]) -> str:
    seen, families = description.seen, Counter(feature.family for feature in training.used)
    facts = {
        "Predicts": f"{description.target}, for each {description.level}"
        + (f": {', '.join(description.classes)}" if description.classes else ""),
        "Model": training.learner.title,
        "Features": ", ".join(f"{name} ({count})" for name, count in families.items()) or "none",
        "Age": "the measures are taken relative to it"
        if about["relative_to_age"]
        else "not used to scale the measures",
        "Participants": f"{about['participants']:,}",
        "Languages": ", ".join(seen.languages) or "not known",
        "Ages": " to ".join(map(format_age, seen.ages_months)) if seen.ages_months else "not known",
        "Sound": ", ".join(seen.formats) or "not used",
        "Counting": description.settings.convention.upper(),
        "Evaluation": f"nested cross-validation in {about['folds']} folds that keep each participant together",
        "Made with": f"Loquela {description.loquela}; model format {description.format}",
    }
    limits = [
        "It is a research tool, and its output is no diagnosis.",
        "Its score holds for people, tasks and recordings like those above. `loquela predict` marks rows that are not.",
        *["Probabilities are for classes that are equally common."] * bool(description.classes),
        "To pass it on, copy only model.json, model.weights and this card: predictions.csv names the participants. "
        "Those three hold no sound, id or transcript, but can hold rows of measures and counts of words.",
    ]
    sections = {
        "Result": summary(training, about),
        "Facts": [f"{name}: {value}" for name, value in facts.items()],
        "Limits": limits,
    }
    return "# Model card\n" + "".join(
        f"\n## {title}\n\n" + "".join(f"- {_text(line)}\n" for line in lines) for title, lines in sections.items()
    )


def _text(line: str) -> str:
    """The user's names for columns and classes stay text."""
    return " ".join(line.split()).replace("<", "&lt;").replace("[", "\\[")
