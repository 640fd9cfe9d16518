"""The tests of balance from running sums, compiled.

Each gives a score: the normal deviate with the test's two-sided p. Scores are read from tables that SciPy fills.
Nothing here allocates, so reference counting is off, and calls are inlined: either would cost more than a t test.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from loquela.compiling import cached, compiled
from loquela.stats.arrays import Array
from loquela.stats.balance import EXACT_KS_UP_TO, Kind
from loquela.stats.distributions import AD_VARIANCE, anderson_darling_variance

Ints = NDArray[np.int64]

STEPS = 2048
"""A table's row holds the scores of the values x for which x / (1 + x) is 0, 1 / STEPS and so on."""
DF_STEPS = 256
"""The rows of a table of F are for 1 / df of 0, 1 / DF_STEPS and so on."""
HOPELESS = 50.0

_Function = TypeVar("_Function", bound=Callable[..., object])


_REORDERED = {"reassoc", "arcp"}


def walk(function: _Function) -> _Function:
    """For a function that Python calls."""
    return cached(compiled(function, fastmath=_REORDERED))


def inlined(function: _Function) -> _Function:
    """For one that only compiled code calls. The code that would unpack Python's arguments is slow to compile."""
    return compiled(function, fastmath=_REORDERED, forceinline=True, no_cpython_wrapper=True)


_variance = inlined(anderson_darling_variance)


class Sums(NamedTuple):
    """The tests, and the sums over the participants who are kept."""

    tests: Ints
    """Rows of kind, variable, number of values, first row in `tables`, number of groups, then the groups."""
    tables: Array
    group: Ints
    level: Ints
    """By variable and participant: the place among the variable's distinct values."""
    value: Array
    """By variable and level, standardised."""
    size: Ints
    moments: Array
    """By variable and group: the sum, and the sum of squares."""
    counts: Ints
    """By variable, group and level."""
    by_size: Array
    """For each n: ln n!, and Scholz and Stephens's (1987) sums h and g."""
    scratch: Array


@inlined
def change(sums: Sums, person: int, by: int | np.int64) -> None:
    """Drop (-1) or restore (+1) a participant."""
    group = sums.group[person]
    sums.size[group] += by
    for variable in range(sums.level.shape[0]):
        level = sums.level[variable, person]
        value = sums.value[variable, level]
        sums.counts[variable, group, level] += by
        sums.moments[variable, group, 0] += by * value
        sums.moments[variable, group, 1] += by * value * value


@inlined
def _look_up(tables: Array, row: float, value: float) -> float:
    place = min(STEPS * value / (1 + value), STEPS - 1.001)
    i, j = int(row), int(place)
    upper = tables[i, j] + (place - j) * (tables[i, j + 1] - tables[i, j])
    lower = tables[i + 1, j] + (place - j) * (tables[i + 1, j + 1] - tables[i + 1, j])
    return float(upper + (row - i) * (lower - upper))


@inlined
def _welch(sums: Sums, test: int) -> float:
    variable, a, b = sums.tests[test, 1], sums.tests[test, 5], sums.tests[test, 6]
    m, n = sums.size[a], sums.size[b]
    first, second = sums.moments[variable, a, 0] / m, sums.moments[variable, b, 0] / n
    u = max(sums.moments[variable, a, 1] / m - first * first, 0.0) / (m - 1)
    v = max(sums.moments[variable, b, 1] / n - second * second, 0.0) / (n - 1)
    if u + v < 1e-12:
        return 0.0 if abs(first - second) < 1e-9 else HOPELESS
    inverse_df = (u * u / (m - 1) + v * v / (n - 1)) / ((u + v) * (u + v))
    return _look_up(sums.tables, sums.tests[test, 3] + DF_STEPS * inverse_df, abs(first - second) / math.sqrt(u + v))


@inlined
def _anderson_darling(sums: Sums, test: int) -> float:
    variable, levels, k = sums.tests[test, 1], sums.tests[test, 2], sums.tests[test, 4]
    work, n, inverses = sums.scratch, 0, 0.0
    for level in range(levels + 1):
        work[0, level] = work[1, level] = 0.0
    for place in range(k):
        group, running = sums.tests[test, 5 + place], 0
        inverse = 1 / sums.size[group]
        n += sums.size[group]
        inverses += inverse
        for level in range(levels):
            running += sums.counts[variable, group, level]
            work[0, level + 1] += running
            work[1, level + 1] += running * running * inverse
    statistic, inside = 0.0, 0.0
    for level in range(levels):
        below = work[0, level + 1]
        spread = below * (n - below)
        statistic += (below - work[0, level]) * (n * work[1, level + 1] - below * below) / max(spread, 1.0)
        inside += spread
    if inside == 0:
        return 0.0
    variance = _variance(n, k, inverses, sums.by_size[n, 1], sums.by_size[n, 2])
    value = k - 1 + (statistic - k + 1) * math.sqrt((k - 1) * AD_VARIANCE / variance)
    return _look_up(sums.tables, float(sums.tests[test, 3]), math.sqrt(max(value, 0.0)))


@inlined
def _contingency(sums: Sums, test: int) -> float:
    variable, k = sums.tests[test, 1], sums.tests[test, 4]
    n, used, shared, statistic = 0, 0, False, -1.0
    for place in range(k):
        n += sums.size[sums.tests[test, 5 + place]]
    for level in range(sums.tests[test, 2]):
        total, squares = 0, 0.0
        for place in range(k):
            group = sums.tests[test, 5 + place]
            count = sums.counts[variable, group, level]
            shared |= count > 0 and total > 0
            total += count
            squares += count * count / sums.size[group]
        if total:
            used += 1
            statistic += squares / total
    if used == 1 or not shared:
        return 0.0 if used == 1 else HOPELESS
    if sums.tests[test, 0] == Kind.chi_square.value:
        return _look_up(sums.tables, sums.tests[test, 3] + used - 2.0, math.sqrt(max(n * statistic, 0.0)))
    level = 0  # Fisher's test has two groups and two levels in use
    while sums.counts[variable, sums.tests[test, 5], level] + sums.counts[variable, sums.tests[test, 6], level] == 0:
        level += 1
    m, seen = sums.size[sums.tests[test, 5]], sums.counts[variable, sums.tests[test, 5], level]
    total, ln = seen + sums.counts[variable, sums.tests[test, 6], level], sums.by_size
    observed = ln[seen, 0] + ln[m - seen, 0] + ln[total - seen, 0] + ln[n - m - total + seen, 0]
    rarer = 0.0
    for count in range(max(0, m + total - n), min(m, total) + 1):
        relative = observed - (ln[count, 0] + ln[m - count, 0] + ln[total - count, 0] + ln[n - m - total + count, 0])
        if -30 < relative < 1e-7:
            rarer += math.exp(relative)
    log_p = math.log(rarer) - observed + ln[m, 0] + ln[n - m, 0] + ln[total, 0] + ln[n - total, 0] - ln[n, 0]
    return _look_up(sums.tables, float(sums.tests[test, 3]), math.sqrt(max(-2 * log_p, 0.0)))


@inlined
def _two_sample(sums: Sums, test: int) -> float:
    """Mann-Whitney or Kolmogorov-Smirnov."""
    variable, a, b = sums.tests[test, 1], sums.tests[test, 5], sums.tests[test, 6]
    m, n, row = sums.size[a], sums.size[b], float(sums.tests[test, 3])
    first, second, wins, ties, gap, used = 0, 0, 0.0, 0.0, 0, 0
    for level in range(sums.tests[test, 2]):
        x, y = sums.counts[variable, a, level], sums.counts[variable, b, level]
        wins += x * (second + y / 2)
        ties += (x + y) * ((x + y) * (x + y) - 1)
        used += (x > 0) + (y > 0)
        first, second = first + x, second + y
        gap = max(gap, abs(first * n - second * m))
    if used == 2:
        return HOPELESS if gap else 0.0
    if sums.tests[test, 0] == Kind.mann_whitney.value:
        variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        return max(abs(wins - m * n / 2) - 0.5, 0.0) / math.sqrt(variance)
    if m * n >= EXACT_KS_UP_TO:
        return _look_up(sums.tables, row + 1, gap / math.sqrt(m * n * float(m + n)))
    work = sums.scratch  # the share of the lattice paths to (i, j) that have strayed as far as the samples do
    for i in range(m + 1):
        for j in range(n + 1):
            onward = (i * work[0, j + 1] + j * work[0, j]) / max(i + j, 1)
            work[0, j + 1] = 1.0 if abs(i * n - j * m) >= gap else onward
    return _look_up(sums.tables, row, math.sqrt(max(-2 * math.log(work[0, n + 1]), 0.0)))


@inlined
def _levene(sums: Sums, test: int) -> float:
    """About the medians, as Brown and Forsythe have it."""
    variable, levels, k = sums.tests[test, 1], sums.tests[test, 2], sums.tests[test, 4]
    n, total, explained, squares, lowest, highest = 0, 0.0, 0.0, 0.0, math.inf, -math.inf
    for place in range(k):
        group = sums.tests[test, 5 + place]
        size, running, median, spread = sums.size[group], 0, 0.0, 0.0
        for level in range(levels):
            before, running = running, running + sums.counts[variable, group, level]
            middles = int(before <= (size - 1) // 2 < running) + int(before <= size // 2 < running)
            median += middles * sums.value[variable, level] / 2
        for level in range(levels):
            distance = abs(sums.value[variable, level] - median)
            spread += sums.counts[variable, group, level] * distance
            squares += sums.counts[variable, group, level] * distance * distance
        n, total, explained = n + size, total + spread, explained + spread * spread / size
        lowest, highest = min(lowest, median), max(highest, median)
    between, within = max(explained - total * total / n, 0.0), squares - explained
    if within < 1e-12:
        return HOPELESS if between > 1e-12 or (squares < 1e-12 and highest - lowest > 1e-9) else 0.0
    row = sums.tests[test, 3] + DF_STEPS / (n - k)
    return _look_up(sums.tables, row, math.sqrt(between / (k - 1) / within * (n - k)))


@inlined
def score(sums: Sums, test: int, optional: bool | None) -> float:
    """With `optional` None, the tests beyond the default ones are not compiled, which shortens the first run."""
    kind = sums.tests[test, 0]
    if kind == Kind.welch_t.value:
        return _welch(sums, test)
    if kind == Kind.anderson_darling.value:
        return _anderson_darling(sums, test)
    if optional is not None:
        if kind <= Kind.fisher.value:
            return _contingency(sums, test)
        return _levene(sums, test) if kind == Kind.levene.value else _two_sample(sums, test)
    return HOPELESS
