"""The statistics of a distribution that Kiss 2017 table 6.1 lists, with the quartiles."""

import numpy as np
from numpy.typing import ArrayLike

from loquela.stats.arrays import Array, Indices

_LEVELS = np.array([0, 0.1, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 0.9, 1])
_NORMAL_OCTILE_KURTOSIS = 1.23


def describe(rows: ArrayLike) -> dict[str, Array]:
    """Each statistic of each row of a matrix. NaN is skipped in the input and means undefined in the output.

    Quantiles interpolate linearly, the SD divides by n - 1, and the MAD is not scaled. Robust skewness and kurtosis
    are SK2 and KR2 of Kim and White (2004). An excess kurtosis k may be negative, so its logarithm is
    sign(k) ln(1 + |k|).
    """
    values = np.sort(np.asarray(rows, np.float64), axis=1)
    counts = (~np.isnan(values)).sum(axis=1)
    low, p10, e1, q1, e3, median, e5, q3, e7, p90, high = _quantiles(values, counts, _LEVELS)
    (mad,) = _quantiles(np.sort(np.abs(values - median[:, None]), axis=1), counts, np.array([0.5]))
    with np.errstate(all="ignore"):
        mean = np.nansum(values, axis=1) / counts
        centred = np.where((high > low)[:, None], np.nan_to_num(values - mean[:, None]), 0)
        squares = centred * centred
        variance, third, fourth = (
            part.sum(axis=1) / counts for part in (squares, squares * centred, squares * squares)
        )
        sd, iqr = np.sqrt(variance * counts / (counts - 1)), q3 - q1
        statistics = {
            "mean": mean,
            "median": median,
            "min": low,
            "max": high,
            "p10": p10,
            "p25": q1,
            "p75": q3,
            "p90": p90,
            "sd": sd,
            "iqr": iqr,
            "mad": mad,
            "cov": sd / mean,
            "cov_iqr": iqr / median,
            "cov_mad": mad / median,
            "skew": third / variance**1.5,
            "robust_skew": (q3 + q1 - 2 * median) / iqr,
            "log_kurtosis": _signed_log(fourth / variance**2 - 3),
            "log_robust_kurtosis": _signed_log((e7 - e5 + e3 - e1) / iqr - _NORMAL_OCTILE_KURTOSIS),
        }
    stacked = np.array(list(statistics.values()))
    return dict(zip(statistics, np.where(np.isfinite(stacked), stacked, np.nan), strict=True))


def _quantiles(ordered: Array, counts: Indices, levels: Array) -> Array:
    places = levels[:, None] * np.maximum(counts - 1, 0)
    rows = np.arange(len(ordered))
    below, above = ordered[rows, np.floor(places).astype(int)], ordered[rows, np.ceil(places).astype(int)]
    return np.asarray(below + (above - below) * (places % 1))


def _signed_log(values: Array) -> Array:
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))
