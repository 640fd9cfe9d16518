"""Functional principal components of utterances' pitch and intensity (Kiss 2017 §6.2.3)."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from loquela.audio.sound import Floats
from loquela.measures.declaration import Applied, Column, Fitter, Measure, Missing, Part, Person, Sample, Value
from loquela.measures.intonation.contours import Contour, contours
from loquela.measures.own_speech import NEEDS
from loquela.measures.wording import LONGER

if TYPE_CHECKING:
    from loquela.stats.arrays import Array
    from loquela.stats.functional import Basis

COMPONENTS = 5
QUANTITIES = {"f0": "pitch", "intensity": "intensity"}
SHORTEST_S, LONGEST_S = 0.5, 3.0
FIGURE_POINTS = 41

_SPLINES = 20
_ROUGHNESS = (2 * np.pi * 6) ** -4
"""Halves a ripple of six cycles an utterance."""
_UNVOICED_WEIGHT = 0.01
_LEAST_SD = np.array([[0.5], [1.0]])
"""In semitones and dB. Dividing a flatter contour by its own SD would only magnify noise."""
_OUTLIER_SD = 3.0
_FEWEST_TO_FIT = 20
_FEWEST_TO_AVERAGE = 3
_FULL_WEIGHT_FROM = 10
"""A participant with this many curves weighs as much as one with more."""

_LENGTH = f"with {SHORTEST_S:g} to {LONGEST_S:g} s from their first voiced frame to their last"
_SMALL_STUDY = Missing(
    f"Components of intonation need {_FEWEST_TO_FIT} utterances in the study {_LENGTH}.",
    "Add recordings, or give the utterances times.",
)
_SMALL_SAMPLE = Missing(
    f"Mean scores need {_FEWEST_TO_AVERAGE} utterances {_LENGTH} that are no outliers.",
    LONGER,
)


def _declare() -> Iterator[Measure]:
    def measure(name: str, label: str, definition: str, *, per_utterance: bool = False) -> Measure:
        return Measure(
            name,
            label,
            "score",
            definition,
            "Kiss 2017 §6.2.3",
            NEEDS,
            per_utterance=per_utterance,
            minimum=f"{_FEWEST_TO_AVERAGE} utterances, and {_FEWEST_TO_FIT} in the study",
            fitted=True,
        )

    yield Measure("shape_utterances", "Utterances measured for shape", "count", f"Whole utterances {_LENGTH}.",
                  needs=NEEDS, grows=True, about_recording=True)  # fmt: skip
    for prefix, quantity in QUANTITIES.items():
        for kind, words in (("pc", "component"), ("rc", "rotated component")):
            for number in range(1, COMPONENTS + 1):
                name, label = f"{prefix}_{kind}{number}", f"{quantity.title()} shape, {words} {number}"
                meaning = f"The score on the study's {words} {number} of standardised {quantity} contours"
                yield measure(name, label, f"{meaning}; of a sample, the mean over utterances.", per_utterance=True)
                yield measure(f"{name}_abs", f"{label}, size", f"The mean absolute value of {name}.")
        every = f"over utterances and over {prefix}_pc1 to {prefix}_pc{COMPONENTS}."
        yield measure(f"{prefix}_pc_mean", f"{quantity.title()} shape, mean score", f"The mean score {every}")
        yield measure(f"{prefix}_pc_abs", f"{quantity.title()} shape, departure", f"The mean absolute score {every}")


class Curves(Struct):
    splines: Floats
    """By quantity, utterance and spline."""
    utterances: list[int | None]
    transcript_length: int


class Shapes(Struct):
    """The components of one quantity, as spline coefficients: first the principal ones, then the rotated."""

    mean: Floats
    components: Floats
    variances: Floats
    total_variance: float
    curves: int
    outliers: int


class Model(Struct):
    shapes: dict[str, Shapes]


@cache
def _basis() -> "Basis":
    from loquela.stats.functional import Basis

    return Basis(_SPLINES)


def _fit_splines(contour: Contour) -> "Array":
    """Standardised, bridged where unvoiced, weighted by amplitude, and stretched to a length of 1."""
    values = np.array([12 * np.log2(contour.pitch), contour.intensity], float)
    values = (values - values.mean(axis=1, keepdims=True)) / np.maximum(values.std(axis=1, keepdims=True), _LEAST_SD)
    amplitude, frames = 10 ** (contour.intensity / 20), np.arange(contour.frames[-1] + 1)
    weights = np.full(len(frames), _UNVOICED_WEIGHT * amplitude.mean())
    weights[contour.frames] = amplitude
    bridged = [np.interp(frames, contour.frames, row) for row in values]
    return _basis().smooth(frames / frames[-1], bridged, roughness=_ROUGHNESS, weights=weights / weights.sum())


def observe(sample: Sample) -> tuple[Curves | Missing, dict[str, Column]]:
    found = contours(sample)
    if isinstance(found, Missing):
        return found, {}
    found = [contour for contour in found if SHORTEST_S <= contour.duration_s <= LONGEST_S]
    splines = np.array([_fit_splines(contour) for contour in found], np.float32).reshape(-1, len(QUANTITIES), _SPLINES)
    return Curves(splines.swapaxes(0, 1), [c.utterance for c in found], len(sample.transcript.utterances)), {}


def _joined(samples: Sequence[Curves]) -> "Array":
    return np.concatenate([np.empty((len(QUANTITIES), 0, _SPLINES)), *(sample.splines for sample in samples)], axis=1)


def pool(samples: Sequence[Curves]) -> dict[str, Value]:
    return {"shape_utterances": sum(len(sample.utterances) for sample in samples)}


def illustrate(samples: Sequence[Curves]) -> dict[str, Any]:
    """The mean contours."""
    splines = _joined(samples)
    if splines.shape[1] < _FEWEST_TO_AVERAGE:
        return {}
    return {"mean_contours": dict(zip(QUANTITIES, _sampled(splines.mean(axis=1)), strict=True))}


def _sampled(splines: "Array | Floats") -> Any:
    return (splines @ _basis().at(_basis().grid(FIGURE_POINTS)).T).round(3).tolist()


def fit(people: Sequence[Person[Curves]]) -> Model | Missing:
    counts = np.array([sum(len(sample.utterances) for sample in person.samples) for person in people], int)
    if counts.sum() < _FEWEST_TO_FIT:
        return _SMALL_STUDY
    from loquela.stats.functional import without_outliers

    weights = np.repeat(1 / np.maximum(counts, _FULL_WEIGHT_FROM), counts)
    groups, shapes = np.repeat([person.group for person in people], counts), {}
    for prefix, curves in zip(QUANTITIES, _joined([s for person in people for s in person.samples]), strict=True):
        plain, kept = without_outliers(
            _basis(), curves, COMPONENTS, weights=weights, groups=groups, limit_sd=_OUTLIER_SD
        )
        rotated = plain.rotated()
        shapes[prefix] = Shapes(
            plain.mean.astype(np.float32),
            np.vstack([plain.shapes, rotated.shapes], dtype=np.float32),
            np.concatenate([plain.variances, rotated.variances], dtype=np.float32),
            plain.total_variance,
            int(kept.sum()),
            int((~kept).sum()),
        )
    return Model(shapes)


def apply(model: Model, person: Person[Curves]) -> Applied:
    from loquela.stats.functional import within

    values: dict[str, Value] = {}
    columns: list[dict[str, Column]] = [{} for _ in person.samples]
    places = [(number, index) for number, sample in enumerate(person.samples) for index in sample.utterances]
    for prefix, curves in zip(QUANTITIES, _joined(person.samples), strict=True):
        shapes = model.shapes[prefix]
        scores = (curves - shapes.mean) @ _basis().gram @ shapes.components.T
        kept = within(scores[:, :COMPONENTS], shapes.variances[:COMPONENTS], _OUTLIER_SD)
        names = [f"{prefix}_{kind}{number}" for kind in ("pc", "rc") for number in range(1, COMPONENTS + 1)]
        summed = {f"{prefix}_pc_mean": scores[kept, :COMPONENTS], f"{prefix}_pc_abs": np.abs(scores[kept, :COMPONENTS])}
        for name, column in zip(names, scores.T, strict=True):
            summed |= {name: column[kept], f"{name}_abs": np.abs(column[kept])}
            for sample, cells in zip(person.samples, columns, strict=True):
                cells[name] = [None] * sample.transcript_length
            for (number, index), score, usual in zip(places, column.tolist(), kept, strict=True):
                if index is not None and usual:
                    columns[number][name][index] = score
        enough = kept.sum() >= _FEWEST_TO_AVERAGE
        values |= {name: float(found.mean()) if enough else _SMALL_SAMPLE for name, found in summed.items()}
    return Applied(values, columns)


def illustrate_model(model: Model) -> dict[str, Any]:
    """For each quantity the mean, and each component at one SD of its scores."""
    return {
        "components": {
            prefix: {
                "mean": _sampled(shapes.mean),
                "components": _sampled(shapes.components * np.sqrt(shapes.variances)[:, None]),
                "shares": (shapes.variances / max(shapes.total_variance, 1e-12)).tolist(),
                "curves": shapes.curves,
                "outliers": shapes.outliers,
            }
            for prefix, shapes in model.shapes.items()
        }
    }


PART = Part(
    "intonation",
    "intonation_shapes",
    tuple(_declare()),
    Curves,
    observe,
    pool,
    illustrate,
    Fitter(Model, fit, apply, illustrate_model),
    needs_audio=True,
)
