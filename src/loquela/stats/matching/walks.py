"""The two compiled walks over subsets that every search is made of: annealing, and trying all subsets of one size.

numba's cache of these holds the code that they call too, but notices changes only to this file: after editing that
code, delete the cache in `__pycache__`.
"""

import math

import numpy as np

from loquela.stats.arrays import Array, Mask
from loquela.stats.matching.statistics import Ints, Sums, change, score, walk


@walk
def anneal(
    sums: Sums,
    optional: bool | None,
    limits: Array,
    order: Ints,
    dropped: int,
    most_dropped: int,
    fewest: Ints,
    chances: Array,
    temperature: float,
    cooling: float,
    excess: Array,
    reads: Mask,
) -> tuple[int, int, float]:
    """Drop, restore and swap participants until no score is over its limit, or the rows of `chances` run out.

    The first `dropped` of `order` are out. No group falls below `fewest`. `excess` is room for two numbers for each
    test, and `reads` says which groups each test reads. Returns how many are out, the steps taken, and the excess left.
    """
    tests, total = len(limits), 0.0
    for test in range(tests):
        excess[0, test] = max(score(sums, test, optional) - limits[test], 0.0)
        total += excess[0, test]
    for step in range(len(chances)):
        if total == 0:
            return dropped, step, total
        temperature *= cooling
        kind = chances[step, 0]
        restores = dropped > 0 and (dropped >= most_dropped or kind < 0.7)
        drops = dropped < len(order) and (kind > 0.03 or not restores) and dropped - restores < most_dropped
        back = int(chances[step, 1] * dropped)
        out = min(dropped + int(chances[step, 2] * (len(order) - dropped)), len(order) - 1)
        gains = sums.group[order[back]] if restores else sums.group[order[out]]
        loses = sums.group[order[out]] if drops else gains
        if drops and sums.size[loses] + (restores and gains == loses) <= fewest[loses]:
            continue
        change(sums, order[back], int(restores))
        change(sums, order[out], -int(drops))
        bound, new = total - temperature * math.log(chances[step, 3] + 1e-300), 0.0
        for test in range(tests):
            excess[1, test] = excess[0, test]
            if reads[test, gains] or reads[test, loses]:
                excess[1, test] = max(score(sums, test, optional) - limits[test], 0.0)
            new += excess[1, test]
            if new > bound:
                break
        if new > bound:
            change(sums, order[back], -int(restores))
            change(sums, order[out], int(drops))
            continue
        total = new
        for test in range(tests):
            excess[0, test] = excess[1, test]
        first, second = (back if restores else dropped), (out if drops else dropped - 1)
        if drops or restores:
            order[first], order[second] = order[second], order[first]
            dropped += int(drops) - int(restores)
    return dropped, len(chances), total


@walk
def scan(
    sums: Sums,
    optional: bool | None,
    needed: Array,
    candidates: Ints,
    chosen: Ints,
    fewest: Ints,
    floor: float,
    climb: bool,
    steps: int,
    found: Ints,
    ratios: Array,
) -> tuple[int, bool]:
    """Drop each subset of the candidates in turn, from the places in `chosen` on, and list those whose smallest ratio
    of p to `needed` reaches `floor`. With `climb`, list only those that are as good as any before them.

    Stops after `steps`, or when the list is full, with `chosen` at the next subset. Returns the length of the list and
    whether there are more subsets.
    """
    size, count = len(chosen), 0
    drop, restore = np.int64(-1), np.int64(1)  # `change` would be compiled again for each literal
    for place in range(size):
        change(sums, candidates[chosen[place]], drop)
    for _ in range(steps):
        ratio = math.inf
        for group in range(len(fewest)):
            if sums.size[group] < fewest[group]:
                ratio = -1.0
        for test in range(len(needed)):
            if ratio < floor:
                break
            z = score(sums, test, optional)
            ratio = min(ratio, math.erfc(min(z, 30.0) / math.sqrt(2)) / max(z - 29, 1.0) / needed[test])
        if ratio >= floor:
            for place in range(size):
                found[count, place] = candidates[chosen[place]]
            ratios[count] = ratio
            count += 1
            floor = ratio * (1 - 1e-9) if climb else floor
        last = size - 1
        while last >= 0 and chosen[last] == len(candidates) - size + last:
            last -= 1
        if last < 0:
            return count, False
        start = chosen[last] + 1
        for place in range(last, size):
            change(sums, candidates[chosen[place]], restore)
            chosen[place] = start + place - last
            change(sums, candidates[chosen[place]], drop)
        if count == len(ratios):
            break
    return count, True
