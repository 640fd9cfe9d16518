"""The audit itself: its findings, and one verdict in plain words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from loquela.audio.ambience import FINE_HZ
from loquela.auditing import probes
from loquela.auditing.covariates import AGE, ages, categories, covariate_probes
from loquela.auditing.gaussian import gaussian_recall
from loquela.auditing.separation import Probe, Separation, separate
from loquela.auditing.survey import Label, Unit
from loquela.stats.arrays import Array
from loquela.transcript import format_age

ALPHA = 0.02
"""Under the usual 0.05, since groups that speak differently leave a faint trace in their pauses too."""
_ALPHA_OF_COVARIATES = 0.05
FEWEST = 10
"""With fewer participants in a group, even a plain difference of room is often missed."""
MOST = 1000
"""Time grows with the cube of the participants, and this many show any difference that matters."""
CONFOUNDED, CLEAR, TOO_SMALL, NO_AUDIO = "confounded", "clear", "too small", "no audio"


class Finding(Struct, frozen=True):
    name: str
    title: str
    p: float
    """Corrected across the findings of its list."""
    score: float
    """Out of fold: unweighted average recall, or the correlation where the label is a number."""
    differs: bool
    detail: str = ""


class Verdict(Struct, frozen=True):
    column: str
    confounded: bool
    """Whether the recording conditions tell the labels apart. Age and the other covariates do not count here."""
    verdict: str
    summary: str
    participants: dict[str, int]
    """How many have each label. A label that is a number makes one group."""
    chance: float
    recording: list[Finding]
    covariates: list[Finding]
    gain_differs: bool = False
    low_spectrum_recall: float | None = None

    @property
    def causes(self) -> list[Finding]:
        return sorted((finding for finding in self.recording if finding.differs), key=lambda f: (f.p, -f.score))

    @property
    def imbalances(self) -> list[Finding]:
        return [finding for finding in self.covariates if finding.differs]


def is_numeric(units: Sequence[Unit]) -> bool:
    return isinstance(units[0].label, float)


def group_of(unit: Unit) -> str:
    return unit.label if isinstance(unit.label, str) else "everyone"


def judge(units: Sequence[Unit], *columns: str) -> Verdict:
    """`units` has at least two labels, which come from these columns."""
    column = ",".join(columns)
    heard, some = _at_most([unit for unit in units if unit.heard]), _at_most(units)
    sizes, audible = Counter(sorted(map(group_of, units))), Counter(map(group_of, heard))
    chance = 0.0 if is_numeric(units) else 1 / len(sizes)
    found = _separate(covariate_probes(some, besides=columns), some)
    details = {AGE: _ages(units)} | {name: _shares(units, own) for name, own in categories(units, besides=columns)}
    covariates = [
        Finding(name, name, s.p, s.score, s.p <= _ALPHA_OF_COVARIATES, details[name]) for name, s in found.items()
    ]
    subject = f"higher and lower {column}" if is_numeric(units) else "the groups"
    if len({unit.label for unit in heard}) < 2:
        summary = f"There is no audio for {'one of ' * bool(heard)}{subject}, so the recordings were not checked."
        return Verdict(column, False, NO_AUDIO, summary, dict(sizes), chance, [], covariates)
    sounds = [unit.heard for unit in heard]
    findings = [
        Finding(name, probes.TITLES[name], s.p, s.score, s.p <= ALPHA, _detail(name, s, heard))
        for name, s in _separate(probes.channel_probes(sounds), heard).items()
    ]
    gain = any(s.p <= ALPHA for s in _separate({"gain": probes.gain_probe(sounds)}, heard).values())
    low = None
    if not is_numeric(units):
        groups, people = [group_of(unit) for unit in heard], [unit.participant for unit in heard]
        low = gaussian_recall(probes.averaged(sounds, "whole"), groups, people)
    paused = Counter(group_of(u) for u in heard if any(not np.isnan(h.ambience.floor_db) for h in u.heard))
    verdict, summary = _words(findings, subject, min(audible[name] for name in sizes), min(paused[n] for n in sizes))
    return Verdict(
        column, verdict == CONFOUNDED, verdict, summary, dict(sizes), chance, findings, covariates, gain, low
    )


def _at_most(units: Sequence[Unit]) -> Sequence[Unit]:
    """Of a very large study, participants drawn at random and equally from each group."""
    if len(units) <= MOST:
        return units
    members: dict[str, list[str]] = {}
    for index in np.random.default_rng(0).permutation(len(units)):
        members.setdefault(group_of(units[index]), []).append(units[index].participant)
    drawn = {participant for own in members.values() for participant in own[: MOST // len(members)]}
    return [unit for unit in units if unit.participant in drawn]


def _separate(found: dict[str, Probe], units: Sequence[Unit]) -> dict[str, Separation]:
    labels: list[Label] = [unit.label for unit in units]
    known = np.array(labels, np.float64) if is_numeric(units) else list(map(str, labels))
    return separate(found, known, [unit.participant for unit in units])


def _words(findings: Sequence[Finding], subject: str, audible: int, paused: int) -> tuple[str, str]:
    if causes := [finding.title for finding in sorted(findings, key=lambda f: (f.p, -f.score)) if finding.differs]:
        listed = " and by ".join([", ".join(causes[:-1]), causes[-1]] if causes[1:] else causes)
        return CONFOUNDED, (
            f"The recording conditions alone tell {subject} apart, by {listed}. "
            "A difference in measures of the sound may come from the room or the equipment rather than the speakers."
        )
    if audible < FEWEST:
        return TOO_SMALL, (
            f"The study is too small to tell whether the recording conditions differ: that takes {FEWEST} participants "
            f"with audio in each group, and the smallest has {audible}. Nothing was found, which does not clear them."
        )
    if paused < FEWEST:
        return TOO_SMALL, (
            "Too few recordings have a pause in which the room can be heard, so only their file formats could be "
            "compared. Those do not differ, which does not clear the room or the microphone."
        )
    return CLEAR, f"Nothing in the recording conditions was found to tell {subject} apart."


def _by_group(units: Sequence[Unit], values: Array | Sequence[float]) -> dict[str, Array]:
    groups, found = np.array([group_of(unit) for unit in units]), np.asarray(values, np.float64)
    return {name: own for name in sorted(set(groups)) if len(own := found[(groups == name) & ~np.isnan(found)])}


def _ages(units: Sequence[Unit]) -> str:
    return "; ".join(
        f"{name}: median {format_age(float(np.median(own)))} ({format_age(own.min())} to {format_age(own.max())})"
        for name, own in _by_group(units, ages(units)).items()
    )


def _shares(units: Sequence[Unit], values: Sequence[Sequence[str]]) -> str:
    counts: dict[str, Counter[str]] = {}
    for unit, own in zip(units, values, strict=True):
        counts.setdefault(group_of(unit), Counter()).update(sorted(set(own)))
    listed = {name: ", ".join(f"{value} ({n})" for value, n in own.most_common(5)) for name, own in counts.items()}
    return "; ".join(f"{name}: {text or 'not known'}" for name, text in sorted(listed.items()))


def _detail(name: str, found: Separation, units: Sequence[Unit]) -> str:
    if name == probes.FORMAT:
        return _shares(units, [[" ".join(heard.format) for heard in unit.heard] for unit in units])
    if name == probes.NOISE:
        sounds = [unit.heard for unit in units]
        below = _by_group(units, probes.averaged(sounds, "speech_db") - probes.averaged(sounds, "floor_db"))
        return "; ".join(f"{group}: {np.median(own):.0f} dB under the speech" for group, own in below.items())
    tones = FINE_HZ[probes.TONES]
    if name == probes.HUM and found.p <= ALPHA:
        comb = found.strongest - len(tones)
        return (
            f"most of all near {round(tones[found.strongest], -1):.0f} Hz"
            if comb < 0
            else f"at multiples of {probes.MAINS_HZ[comb // 3]} Hz"
        )
    return ""
