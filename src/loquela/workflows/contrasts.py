"""Which groups `compare` sets against each other: merged groups, planned pairs, and those too small to test."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from loquela.problems import LoquelaError, Problem, UsageError
from loquela.stats.groups.protocol import Protocol, in_order
from loquela.stats.groups.sample import Sample
from loquela.workflows.arguments import Names, assignments, group_named, some
from loquela.workflows.people import MOST_GROUPS, People

MOST_COMPARISONS = 200_000


def plan(
    people: People,
    protocol: Protocol,
    pairs: Sequence[str | tuple[str, str]] | str,
    merge: Names | Mapping[str, Sequence[str]],
    *,
    most_people: int,
) -> Protocol:
    """Settle the groups of `people`, and return the protocol with its pairs."""
    groups = in_order(people.all_groups.dropna())

    def members(text: str) -> list[str]:
        names = [text] if text in groups else text.replace(",", "+").split("+")
        return list(dict.fromkeys(group_named(name.strip(), groups) for name in names))

    merged = {
        name: members(text)
        for name, text in assignments(merge, option="--merge", example="ASD=ALN+ALI", many=True).items()
    }
    planned = []
    for pair in [pairs] if isinstance(pairs, str) else pairs:
        sides = [str(side).strip() for side in (pair.split(":") if isinstance(pair, str) else pair)]
        if len(sides) != 2:
            raise UsageError("A pair is two groups.", "Write it as in --pair ASD:TD.")
        merged |= {side: members(side) for side in sides if "+" in side and side not in (*groups, *merged)}
        a, b = (group_named(side, [*groups, *merged]) for side in sides)
        if shared := set(merged.get(a, [a])) & set(merged.get(b, [b])):
            raise UsageError(f"{a} and {b} cannot be compared, because both hold {some(sorted(shared))}.")
        planned.append((a, b))
    if taken := [name for name, own in merged.items() if name in groups and (planned or name not in own)]:
        raise UsageError(f"There is a group {taken[0]} already.", "Give the merged group another name.")
    if not planned:
        renamed = {member: name for name, own in merged.items() for member in own}
        if len(renamed) < sum(map(len, merged.values())):
            raise UsageError("The merged groups overlap.", "Say which to compare, as in --pair ASD:TD --pair LI:TD.")
        people.group, groups, merged = people.group.replace(renamed), in_order(renamed.get(g, g) for g in groups), {}
    for name in protocol.adjust:
        people.leave_out(people.data[name].isna(), f"no value for {name}, which is adjusted for", "Fill it in.")
    if len(groups) <= MOST_GROUPS:
        alone = people.group.map(people.group.value_counts()) < 2
        people.leave_out(
            alone, f"nobody else in their group ({some(people.group[alone])})", "Check the group's spelling."
        )
        if empty := [name for name in groups if name not in people.groups]:
            people.problems.append(
                Problem(people.frame.file, None, f"These groups have nobody left: {some(empty)}.", "")
            )
    people.check_groups(most_people=most_people)
    if empty := [name for pair in planned for name in pair if not people.group.isin(merged.get(name, [name])).any()]:
        raise LoquelaError(f"The group {empty[0]} has too few participants to be compared.", file=people.frame.file)
    if (count := (len(planned) or math.comb(len(people.groups), 2)) * len(protocol.measures)) > MOST_COMPARISONS:
        cause = f"The measures and the pairs of groups make {count:,} comparisons; the limit is {MOST_COMPARISONS:,}."
        raise UsageError(cause, "Name fewer with --measures or --pair.", file=people.frame.file)
    _check_covariates(people, protocol.adjust)
    return replace(protocol, pairs=list(dict.fromkeys(planned)), merged=merged)


def _check_covariates(people: People, names: Sequence[str]) -> None:
    """Refuse the first covariate that says nothing new, or that gives the group away."""
    codes, everyone, rank = pd.factorize(people.group)[0], np.ones(len(people.data), bool), 1
    for count, name in enumerate(names, 1):
        if people.data[name].dtype != float and people.data[name].nunique() > min(len(codes) // 2, 200):
            raise LoquelaError(
                f"The covariate {name} is text with too many different values.", "Leave it out of --adjust."
            )
        covariates = pd.get_dummies(people.data[list(names[:count])]).to_numpy(float)
        nuisance, added = Sample.of(np.zeros((len(codes), 0)), codes, codes.max() + 1, covariates).spaces(everyone)
        if nuisance.shape[1] == rank:
            why = (
                "is the same for everyone"
                if people.data[name].nunique() == 1
                else f"follows from {some(names[: count - 1])}"
            )
            raise LoquelaError(f"The covariate {name} {why}.", "Leave it out of --adjust.", file=people.frame.file)
        if added.shape[1] < codes.max():
            cause = f"The covariate {name} tells some groups apart exactly, so no test can separate it from the group."
            raise LoquelaError(
                cause, "Leave it out of --adjust, and report that it is confounded.", file=people.frame.file
            )
        rank = nuisance.shape[1]
