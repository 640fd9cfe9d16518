"""The third stage of the pipeline: measures that need other people."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct

from loquela.measures.declaration import Applied, Column, Missing, Part, Person
from loquela.measures.families import PARTS
from loquela.pretrained.store import ModelUnavailable
from loquela.problems import choose, fault
from loquela.study.cache import Cache
from loquela.study.pooling import Measured, observations
from loquela.study.tasks import SampleRef

EVERYONE = "everyone"
_TYPICAL = re.compile(
    r"td|tdc|tld|tl|typ|nt|hc|nc|ctrl|ctl|con|kg|(typical(ly)?|neurotypical|normal|healthy|controls?|kontroll?e?"
    r"|témoins?|contrôles?|typique|typisch|정상|일반|통제|대조)"
    r"([ _-]?(developing|development|controls?|group|gruppe|군|집단))?"
)


def reference_group(groups: Iterable[str], wanted: str) -> str:
    """The group that the user named, else the only one whose name says that it is typical. Empty for everyone."""
    names = sorted(set(groups) - {""})
    if wanted:
        chosen = choose(wanted, dict.fromkeys([*names, EVERYONE]), what="reference group")
        return chosen if chosen in names else ""
    typical = [name for name in names if _TYPICAL.fullmatch(name.casefold())]
    return typical[0] if len(typical) == 1 else ""


class Member(Struct, frozen=True):
    """A participant, as a fitted measure may know them."""

    id: str
    group: str
    reference: bool
    samples: list[SampleRef]


class Fitted(Struct):
    """One part's fitted measures of a participant."""

    pooled: Measured
    samples: list[Measured]
    columns: list[dict[str, Column]]


class Fit(Struct):
    members: list[Fitted]
    figures: dict[str, Any] = {}
    provisional: bool = False


class FitTask(Struct, frozen=True):
    """Fit one part's model to the study, and apply it to everyone."""

    part_name: str
    members: list[Member]

    @property
    def _store(self) -> Cache:
        return self.members[0].samples[0].task.store

    @property
    def name(self) -> str:
        key = [(m.id, m.group, m.reference, [sample.key for sample in m.samples]) for m in self.members]
        return Cache.name(self.members[0].samples[0].task.source.content, self.part_name, key)

    @property
    def cost_s(self) -> float:
        return 0.004 * sum(len(member.samples) for member in self.members)

    def cached(self) -> Fit | None:
        settled = not any(sample.provisional for member in self.members for sample in member.samples)
        return self._store.get(self.name, Fit) if settled else None

    def run(self, advance: Callable[[float], None]) -> Fit:
        part = PARTS[self.part_name]
        assert part.fitter is not None
        seen = [[observations(part, [sample.observed().whole]) for sample in m.samples] for m in self.members]
        people = [person_of(member, samples) for member, samples in zip(self.members, seen, strict=True)]
        try:
            model = part.fitter.fit([person for person in people if person.samples]) if any(map(any, seen)) else None
            fit = Fit([], {} if model is None or isinstance(model, Missing) else part.fitter.illustrate(model))
            for person, samples in zip(people, seen, strict=True):
                fit.members.append(_fitted(part, model, person, samples))
                advance(len(fit.members) / len(people))
        except ModelUnavailable as error:
            why = Missing(error.problem.cause, error.problem.remedy)
        except Exception as error:  # a fault of ours in one model must not cost the run
            why = Missing(f"Loquela failed on these measures ({fault(error)}).", "Please report this.")
        else:
            self._store.put(self.name, fit)
            return fit
        return Fit([_fitted(part, why, *pair) for pair in zip(people, seen, strict=True)], provisional=True)


def person_of(member: Member, samples: Sequence[Sequence[Any]]) -> Person[Any]:
    return Person(member.id, member.group, [found for sample in samples for found in sample], member.reference)


def apply(part: Part[Any], model: Any, person: Person[Any]) -> Applied:
    """A part's fitted measures of one person; all missing where the model could not be fitted."""
    assert part.fitter is not None
    if not person.samples:
        return Applied({})
    if isinstance(model, Missing):
        return Applied({measure.name: model for measure in part.measures if measure.fitted and measure.per_sample})
    return part.fitter.apply(model, person)


def _fitted(part: Part[Any], model: Any, person: Person[Any], samples: Sequence[Sequence[Any]]) -> Fitted:
    """`samples` holds each sample's evidence, or nothing where it has none."""

    def measured(applied: Applied) -> Measured:
        found = Measured(figures=applied.figures)
        found.add(part.family, applied.values)
        return found

    whole = apply(part, model, person)
    alone = [
        whole if len(own) == len(person.samples) else apply(part, model, replace(person, samples=own))
        for own in samples
    ]
    columns = iter(whole.columns)
    return Fitted(
        measured(whole),
        [measured(Applied(applied.values)) for applied in alone],
        [next(columns, {}) if own else {} for own in samples],
    )
