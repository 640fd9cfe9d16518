"""Evaluating and fitting a classifier or a rating model."""

from collections import Counter
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import msgspec
import numpy as np
import pandas as pd

from loquela.auditing.survey import hear
from loquela.formats.frames import TableSource, read_frame
from loquela.prediction import card, extras, stored
from loquela.prediction.evaluation import Task
from loquela.prediction.features import LEVELS, Rows
from loquela.prediction.learning import LEARNERS
from loquela.prediction.scope import seen_in, strangeness
from loquela.prediction.setting import set_task
from loquela.prediction.tables import prediction_table
from loquela.prediction.targets import KINDS, Answers, covariate_features
from loquela.prediction.training import HEADLINE, Training, train_model
from loquela.problems import UsageError, choose
from loquela.report.briefly import briefly
from loquela.report.plot import Plot
from loquela.report.training import scores_plot, training_page
from loquela.study.plan import Plan
from loquela.study.variables import variable_named
from loquela.study.workers import Progress
from loquela.version import __version__
from loquela.workflows.arguments import Names, listed
from loquela.workflows.known import check_tables, known_people
from loquela.workflows.measuring import measured
from loquela.workflows.result import Result, output_folder
from loquela.workflows.study_options import StudyOptions, settings_of


@dataclass(kw_only=True, repr=False)
class Trained(Result):
    """What `train` returns."""

    score: float | None
    """Unweighted average recall, or Pearson's r."""
    metrics: dict[str, Any]
    """The content of `metrics.json`."""
    predictions: pd.DataFrame
    """Each made by a model that never saw that participant."""

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={self.metrics[name]!r}" for name in ("target", "score", "auc", "confounded"))
        return f"Trained({shown})"

    def _shown(self) -> tuple[pd.DataFrame, Plot]:
        return self.predictions, scores_plot(self.metrics)


def train(
    study: str | PathLike[str],
    *,
    target: str,
    out: str | PathLike[str] | None = None,
    measures: Names | None = None,
    table: TableSource | None = None,
    covariates: Names = (),
    extra: Names = (),
    model: str = "default",
    kind: str | None = None,
    levels: Names = (),
    level: str | None = None,
    folds: int | str | None = None,
    ignore_age: bool = False,
    use_tainted: bool = False,
    progress: Progress | None = None,
    **options: Unpack[StudyOptions],
) -> Trained:
    """Evaluate a model on participants whom it has not seen, and then fit it to all.

    Args:
        study: The folder of recordings and transcripts, which is measured as by `analyze`.
        target: The column to predict.
        out: A folder for the model, the predictions and the report; by default nothing is written.
        measures: The families to use; by default all.
        table: Where the target is, if not in the study's tables: the scores of a listening study, say.
        covariates: Columns of the study to use as features too, such as `age`.
        extra: Any of `speech_embedding`, `sentence_embedding`, `opensmile` and `labels`.
        model: `default`, `ridge`, `svm`, `svr`, `knn`, `bayes`, `network` or `ensemble`.
        kind: `class`, `score` or `number`; by default as the target's values suggest.
        levels: The words of an ordered score, from the lowest to the highest.
        level: One prediction for each `participant`, `recording` or `utterance`; by default as the target varies.
        folds: A number, `loo` to leave out each participant in turn, or a column such as `site`.
        ignore_age: Do not take the measures relative to age, as is done where age is unrelated to a class or score.
        use_tainted: Keep the measures that a confound reaches.
        progress, options: As for `analyze`.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: The study does not say who the participants are, or has too few.
    """
    root, folder = Path(study).expanduser(), output_folder(out)
    learner, kind = LEARNERS[choose(model, LEARNERS, what="model")], kind and choose(kind, KINDS, what="kind of target")
    kinds = [choose(name, extras.EXTRAS, what="extra set of features") for name in listed(extra)]
    extras.check_installed(kinds)
    level, frame = (
        level and choose(level, LEVELS, what="level"),
        None if table is None else read_frame(table, wanted=[target]),
    )
    settings = settings_of(root, options, measures=measures)
    variables = check_tables(root)
    columns = [variable_named(variables, name) for name in listed(covariates)]
    target = variable_named(variables, target) if frame is None else frame.column(target)
    with measured(root, extras.with_sound(settings, kinds), progress, out=folder) as (plan, results, workers):
        people = known_people(results, root)
        answers = Answers.of_study(results, target) if frame is None else Answers.of_table(results, frame, target)
        if level and LEVELS.index(level) < LEVELS.index(answers.level):
            raise UsageError(f"{answers.name} differs within a {level}.", f"Use --level {answers.level}.")
        if answers.name in columns or (
            {answers.name, *columns} >= {"age", "age_months"} and answers.name.startswith("age")
        ):
            raise UsageError(
                f"{answers.name} is the target, and cannot be a feature too.", "Take it out of --covariates."
            )
        rows = Rows(results, people, level or answers.level, settings.allow_drafts, [*settings.measures, *kinds])
        extras.add_extras(rows, kinds, plan, workers)
        task, problems = set_task(rows, answers, kind=kind, levels=listed(levels), folds=folds)
        rows.add(*covariate_features(rows, columns))
        heard, unheard = hear(plan, [sample for person in people for sample in person.samples], workers)
    if not task.outcome.classes and not learner.numbers:
        raise UsageError(f"The model {model} predicts classes, and {answers.name} is a number.", "Choose another.")
    if len(task.kept) > learner.most_rows:
        raise UsageError(f"The model {model} takes up to {learner.most_rows:,} rows.", "Use the default one.")
    task = replace(task, by_age=not ignore_age)
    training = train_model(task, learner, heard, use_tainted=use_tainted, progress=plan.progress)
    problems = list(dict.fromkeys([*problems, *results.problems, *unheard, *results.unidentified]))
    about = card.metrics_of(training, _ceiling(task, answers))
    predictions = prediction_table(rows, task.kept, training.scores[HEADLINE].predicted, task.outcome, task.folds)
    summary, *cautions = card.summary(training, about)
    result = Trained(
        summary=summary,
        cautions=cautions,
        problems=problems,
        score=about["score"],
        metrics=about,
        predictions=predictions,
    )
    if folder:
        made = _model(training, plan, columns, kinds)
        files = made.files() | {
            "model_card.md": card.model_card(training, made.description, about).encode(),
            "metrics.json": msgspec.json.format(msgspec.json.encode(about), indent=2) + b"\n",
        }
        result._write(
            folder, training_page(training, about, plan.title, briefly(problems)), {"predictions": predictions}, files
        )
    return result


def _ceiling(task: Task, answers: Answers) -> float | None:
    """How well a perfect model would follow scores that carry these standard errors."""
    keys = answers.keys(task.rows)
    errors = [answers.errors[key] for index in task.kept if (key := keys[index]) in answers.errors]
    if task.outcome.classes or len(errors) < len(task.kept) / 2:
        return None
    return float(np.sqrt(max(0.0, 1 - np.mean(np.square(errors)) / task.outcome.values.var())))


def _model(training: Training, plan: Plan, covariates: list[str], kinds: list[str]) -> stored.Model:
    task, settings = training.task, plan.settings
    samples = [sample for index in task.kept for sample in task.rows.samples_of(task.rows.rows[index])]
    families = Counter(feature.family for feature in training.used)
    heard = any(part.needs_audio for part in task.rows.parts if part.family in families) or bool(
        set(kinds) & {extras.SPEECH, extras.OPENSMILE}
    )
    description = stored.Description(
        stored.FORMAT,
        __version__,
        task.outcome.name,
        task.outcome.kind,
        task.outcome.classes,
        task.outcome.levels,
        task.rows.level,
        [feature.name for feature in training.used],
        covariates,
        [kind for kind in kinds if kind in families],
        stored.Measuring(
            [name for name in settings.measures if name in families] or list(settings.measures[:1]),
            plan.recipe.convention,
            plan.recipe.morphology,
            list(settings.exclude),
            settings.first,
            one_voice=any(not sample.result.status for sample in samples) and not settings.transcribe,
        ),
        seen_in(samples, strangeness(training.learned, training.values), heard=heard),
    )
    used = {name.rpartition(":")[2] for name in description.features}
    needed = {part.name for part in task.rows.parts if any(m.fitted and m.name in used for m in part.measures)}
    return stored.Model(description, training.learned, {n: m for n, m in training.fitted.items() if n in needed})
