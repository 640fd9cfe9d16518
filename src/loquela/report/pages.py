"""The study's report, which quotes no one, and a page for each participant."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from loquela.formats.own_morphology import SOURCES
from loquela.language import language_named
from loquela.measures.declaration import Measure
from loquela.measures.wording import LONGER
from loquela.report import spreads
from loquela.report.families import sections
from loquela.report.html import environment, render
from loquela.report.plot import COLOURS
from loquela.report.strips import strips
from loquela.report.summary import AGE, EVERYONE, Group, by_group, summarise, troubles
from loquela.study.inference import is_unchecked
from loquela.study.results import Participant, Results

_LONGEST_UTTERANCES = 5
_FEWEST_TO_COMPARE = 5
_OCCASION = ("date", "task", "activity")
_AGE = Measure(AGE, "Age", "months", "", headline="Groups that differ in age differ in most measures for that alone.")


def pages(
    results: Results,
    measures: dict[Measure, str],
    leading: Sequence[Markup],
    own_leading: Mapping[str, Sequence[Markup]],
) -> Iterator[tuple[str, str]]:
    """Each page's path and HTML. The leading sections are for the study's page, and for each participant's."""
    everyone = summarise(EVERYONE, COLOURS[0], results.participants)
    present = {
        measure: family
        for measure, family in measures.items()
        if measure.name in everyone.spreads and family != "norms"
    }
    families: dict[str, list[Measure]] = defaultdict(list)
    for measure, family in present.items():
        if not measure.base:
            families[family].append(measure)
    names = page_names([participant.id for participant in results.participants])
    common = {
        "results": results,
        "headlines": [measure for measure in present if measure.headline],
        "families": families,
        "over_utterances": [measure for measure in present if measure.base],
        "family_of": {measure.name: family for measure, family in measures.items()},
        "morphology": SOURCES[results.morphology],
        "labels": {measure.name: measure.label for part in results.parts for measure in part.measures},
    }
    yield (
        "report.html",
        render("study.html", **common, pages=names, leading=leading, **_study(results, everyone, present)),
    )
    # What is the same on every participant's page is made once.
    parts: Any = environment().get_template("parts.html").module
    compared = [m.name for m in present if m.headline and everyone.spreads[m.name].n >= _FEWEST_TO_COMPARE]
    common |= {"definitions": {m.name: parts.definition(m) for m in present}, "grid": _grid(list(measures))}
    unasked = {measure.name for measure in measures if measure.fitted and measure not in present}
    own_sections = sections(families, "participant")
    for participant in results.participants:
        values = participant.measured.values
        ranges = {name: spreads.among(everyone.spreads[name], values[name]) for name in compared if name in values}
        own = {
            "leading": own_leading.get(participant.id, ()),
            "ranges": ranges,
            "sections": [section(participant) for section in own_sections],
        }
        yield names[participant.id], render("participant.html", **common, **own, **_participant(participant, unasked))


def page_names(ids: Sequence[str]) -> dict[str, str]:
    """A file name for each id that is safe, and distinct, on every file system."""
    plain = {id: re.sub(r"[^\w-]+", "_", id)[-60:].strip("_") for id in ids}
    uses = Counter(name.casefold() for name in plain.values())
    for id, name in plain.items():
        if uses[name.casefold()] > 1 or re.fullmatch(r"|con|prn|aux|nul|com\d|lpt\d", name.casefold()):
            plain[id] = f"{name}-{hashlib.sha256(id.encode()).hexdigest()[:8]}"
    return {id: f"participants/{name}.html" for id, name in plain.items()}


def _study(results: Results, everyone: Group, measures: dict[Measure, str]) -> dict[str, Any]:
    groups = by_group(everyone)
    charted = [_AGE] * (len(groups) > 1 and AGE in everyone.spreads) + [m for m in measures if m.headline]
    recordings = results.recordings
    return {
        "groups": groups,
        "charts": [
            (
                measure,
                strips(f"{measure.label} by group", [(g.label, g.colour, g.values(measure.name)) for g in groups]),
            )
            for measure in charted
        ],
        "sections": [section(results, groups) for section in sections(dict.fromkeys(measures.values()), "study")],
        "recordings": len(recordings),
        "audio_s": sum(sample.result.channel.duration_s for sample in recordings if sample.result.channel),
        "transcripts": Counter(
            s.recording.transcript.format for s in recordings if s.recording.transcript and s.result.status
        ),
        "prompts": sum(sample.result.status == "prompt" for sample in recordings),
        "cautioned": Counter(
            (family, caution.label)
            for family, caution in (
                (part.family, participant.measured.cautions.get(measure.name))
                for part in results.parts
                for measure in part.measures
                if measure.about_recording
                for participant in results.participants
            )
            if caution
        ),
        "drafts": sum(is_unchecked(sample.result.status) for sample in recordings),
        "withheld": len(results.withheld),
        "skipped": troubles(results.skipped),
        "missing": troubles(problem for problem in results.missing if problem.remedy != LONGER),
        "too_short": troubles(problem for problem in results.missing if problem.remedy == LONGER),
    }


def _grid(measures: list[Measure]) -> tuple[list[str], dict[str, dict[str, str]]]:
    """The statistics over utterances as a table: its columns, and the measure in each cell of each row."""
    labels = {measure.name: measure.label for measure in measures}
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for measure in measures:
        if measure.base:
            rows[labels[measure.base[0]]][measure.base[1]] = measure.name
    return list(dict.fromkeys(column for row in rows.values() for column in row)), rows


def _participant(participant: Participant, unasked: set[str]) -> dict[str, Any]:
    """It goes without saying that the `unasked` measures are missing."""
    said = [
        (words, text)
        for sample in participant.samples
        if sample.target.speaker and "words" in (table := sample.result.utterances)
        for speaker, words, counts, text in zip(
            table["speaker"], table["words"], table["in_mlu"], table["text"], strict=True
        )
        if counts and speaker == sample.target.speaker.id and isinstance(words, int)
    ]
    spoken = filter(None, map(language_named, dict.fromkeys(sample.target.language for sample in participant.samples)))
    days = sorted({str(day) for sample in participant.samples if (day := sample.variables.get("date"))})
    gaps = [gap for gap in participant.measured.gaps if not (gap.measures and {*gap.measures} <= unasked)]
    return {
        "languages": [language.name or language.code for language in spoken],
        "days": [f"{days[0]} to {days[-1]}"] if days[1:] else days,
        "occasion": [name for name in _OCCASION if any(sample.variables.get(name) for sample in participant.samples)],
        "gaps": [gap for gap in gaps if gap.why.remedy != LONGER],
        "too_short": [gap for gap in gaps if gap.why.remedy == LONGER],
        "participant": participant,
        "values": participant.measured.values,
        "drafts": sum(is_unchecked(sample.result.status) for sample in participant.samples),
        "longest": sorted(dict.fromkeys(said), key=lambda pair: -pair[0])[:_LONGEST_UTTERANCES],
        "prompts": sum(sample.result.status == "prompt" for sample in participant.samples),
    }
