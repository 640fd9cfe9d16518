"""Functional principal components of anyone's curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loquela.formats.frames import Frame, TableSource, read_frame
from loquela.problems import LoquelaError, Problem, UsageError
from loquela.stats.arrays import Array
from loquela.stats.functional import Basis, register, without_outliers

MAX_SPLINES = 200
_POINTS = 101


@dataclass(frozen=True)
class FunctionalComponents:
    scores: pd.DataFrame
    """One row for each curve: its id, its group, `outlier`, and `pc1`, `pc2` and so on (`rc1` if rotated)."""
    curves: pd.DataFrame
    """`time`, `mean` and each component, at 101 times."""
    variance: pd.DataFrame
    """`component`, the `variance` of its scores, and its `share` of all variation."""
    problems: list[Problem]

    def _repr_html_(self) -> str:
        from loquela.report.axes import Axis
        from loquela.report.contours import component_figures

        scaled = self.curves[self.variance["component"]].to_numpy() * np.sqrt(self.variance["variance"].to_numpy())
        x = Axis.linear(self.curves["time"], "Time", tight=True)
        return component_figures(x, self.curves["mean"], scaled.T, self.variance["share"].tolist(), "")


def functional_pca(
    table: TableSource,
    *,
    curve: str,
    time: str,
    value: str,
    weight: str | None = None,
    group: str | None = None,
    landmarks: Mapping[str, Sequence[float]] | None = None,
    stretch: bool = True,
    components: int = 3,
    splines: int = 20,
    roughness: float = 1e-5,
    outlier_sd: float | None = 3.0,
    rotate: bool = False,
) -> FunctionalComponents:
    """Components of the curves in a long table, which has one row for each point (Kiss 2017 §3.3).

    `stretch` puts each curve's first and last value at times 0 and 1. `landmarks` gives each curve's own times of the
    same events, which are moved to their mean places. `roughness` weighs the integrated squared second derivative
    against the sum of weighted squared errors. Groups weigh the same, and outliers do not shape the components.
    """
    if not (4 <= splines <= MAX_SPLINES and 1 <= components <= splines and 0 < roughness < np.inf):
        cause = f"There must be 4 to {MAX_SPLINES} splines, no more components than splines, and a positive roughness."
        raise UsageError(cause, "Correct the call.")
    frame = read_frame(table, text=[curve, group] if group else [curve], wanted=[time, value])
    points, problems = _points(frame, curve, time, value, weight, group)
    ids, parts = map(list, zip(*points.groupby("id", sort=False), strict=True)) if len(points) else ([], [])
    if len(ids) <= components:
        cause = f"{components} components need more than {len(ids)} curves."
        raise LoquelaError(cause, "Ask for fewer, or check the columns.", file=frame.file)
    times = [part["time"].to_numpy() for part in parts]
    spans = np.array([[own.min(), own.max()] for own in times])
    spans = spans if stretch else np.tile([spans.min(), spans.max()], (len(ids), 1))
    basis = Basis(splines) if stretch else Basis(splines, *spans[0])
    marks = _marks(ids, spans, landmarks)
    targets = basis.start + (basis.end - basis.start) * ((marks - spans[:, :1]) / np.diff(spans)).mean(axis=0)
    fitted = np.array(
        [
            basis.smooth(register(own, mark, targets), part["value"], roughness=roughness, weights=part["weight"])
            for own, mark, part in zip(times, marks, parts, strict=True)
        ]
    )
    groups = [part["group"].iloc[0] for part in parts]
    limit = np.inf if outlier_sd is None else outlier_sd
    found, kept = without_outliers(basis, fitted, components, weights=np.ones(len(ids)), groups=groups, limit_sd=limit)
    found = found.rotated() if rotate else found
    names, grid = [f"{'rc' if rotate else 'pc'}{number + 1}" for number in range(components)], basis.grid(_POINTS)
    about = {curve: ids} | ({group: groups} if group else {}) | {"outlier": ~kept}
    sampled = np.vstack([found.mean, found.shapes]) @ basis.at(grid).T
    return FunctionalComponents(
        pd.DataFrame(about | dict(zip(names, found.scores(fitted).T, strict=True))),
        pd.DataFrame({"time": grid} | dict(zip(["mean", *names], sampled, strict=True))),
        pd.DataFrame(
            {"component": names, "variance": found.variances, "share": found.variances / found.total_variance}
        ),
        problems,
    )


def _points(
    frame: Frame, curve: str, time: str, value: str, weight: str | None, group: str | None
) -> tuple[pd.DataFrame, list[Problem]]:
    """The rows with an id, a time, a value and some weight, of the curves that have two such times."""
    ids = frame.labels(frame.column(curve))
    points = pd.DataFrame(
        {
            "id": ids,
            "time": frame.numbers(frame.column(time)),
            "value": frame.numbers(frame.column(value)),
            "weight": frame.numbers(frame.column(weight)) if weight else 1.0,
            "group": frame.categories(frame.column(group)).fillna("") if group else "",
        }
    )
    if (points["weight"] < 0).any():
        raise LoquelaError(f"The column {weight} has negative weights.", "Use amplitudes, not dB.", file=frame.file)
    finite = np.isfinite(points[["time", "value", "weight"]].to_numpy()).all(axis=1)
    points = points[(points["weight"] > 0) & ids.notna() & finite]
    points = points[points.groupby("id")["time"].transform("nunique") > 1]
    if len(mixed := points["id"][points.groupby("id")["group"].transform("nunique") > 1]):
        cause = f"The curve {mixed.iloc[0]} is in several groups."
        raise LoquelaError(cause, "Give each curve an id of its own.", file=frame.file)
    problems = frame.problems(frame.column(name) for name in (time, value, weight) if name)
    for name in sorted(set(ids.dropna()) - set(points["id"])):
        problems.append(Problem(frame.file, None, f"The curve {name} has fewer than two points.", "It was left out."))
    return points, problems


def _marks(ids: list[str], spans: Array, landmarks: Mapping[str, Sequence[float]] | None) -> Array:
    """For each curve its start, its landmarks and its end."""
    if landmarks is None:
        return spans
    given = {str(name): list(times) for name, times in landmarks.items()}
    count, rows = max(map(len, given.values()), default=0), []
    for name, (start, end) in zip(ids, spans, strict=True):
        rows.append([start, *given.get(name, ()), end])
        if len(rows[-1]) != count + 2 or not (np.diff(rows[-1]) > 0).all():
            cause = f"The curve {name} needs {count} rising landmarks between {start:g} and {end:g}."
            raise UsageError(cause, "Give every curve the same events, in order.")
    return np.array(rows)
