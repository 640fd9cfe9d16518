"""The scheme of labels and scales, parses, clinical scores and agreement."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from fastapi import APIRouter, Response
from msgspec import Struct
from msgspec.structs import replace

from loquela.formats.headings import column_name, is_private
from loquela.measures.families import PARTS
from loquela.problems import LoquelaError
from loquela.serving import decoded, json_response
from loquela.study.database import Details, LabelType, Scale, Scheme
from loquela.study.database.entries import SCHEME, SCORE
from loquela.workbench import agreement, linguist
from loquela.workbench.bench import Bench, Unknown
from loquela.workbench.desk import Conflict
from loquela.workbench.editing.base import place_of, tidy_name
from loquela.workbench.routes.common import SIGHTED, Author, Body, OpenBench, OpenDesk

router = APIRouter(prefix="/api")

Named = TypeVar("Named", LabelType, Scale)
MAX_LABELS, MAX_LEVELS = 200, 101
_PRESETS = Path(__file__).parents[1] / "presets.toml"


class _NewScheme(Struct):
    before: Scheme
    labels: list[LabelType]
    scales: list[Scale]


def _named(items: Sequence[Named], what: str) -> list[Named]:
    """A name comes from the first title, and stays when the title changes."""
    named = []
    for item in items:
        title = tidy_name(item.title, what)
        name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", item.name or title).casefold()).strip("_")
        named.append(replace(item, title=title, name=tidy_name(name, what)))
    if len(named) > MAX_LABELS:
        raise LoquelaError(f"A study can have {MAX_LABELS} {what}s.")
    if twice := [name for name, count in Counter(item.name for item in named).items() if count > 1]:
        raise LoquelaError(f"Two {what}s would both be called {twice[0]}.", "Rename one.")
    return named


def _check_scale(bench: Bench, scale: Scale, old: Scale | None) -> None:
    if not 2 <= len(scale.levels) <= MAX_LEVELS:
        raise LoquelaError(f"“{scale.title}” needs 2 to {MAX_LEVELS} levels.", "Describe one on each line.")
    measures = (measure.name for part in PARTS.values() for measure in part.measures)
    columns = {*Details.__struct_fields__, *measures, *"file text transcript speaker visit activity date".split()}
    if column_name(scale.name) != scale.name or scale.name in columns or is_private(scale.name):
        raise LoquelaError(f"“{scale.title}” already means something else in the results.", "Choose another name.")
    scored = any(scales.get(scale.name) for scales in bench.study.saved.scores.values())
    if scored and old and (old.lowest, len(old.levels)) != (scale.lowest, len(scale.levels)):
        raise LoquelaError(f"“{scale.title}” has scores, so its range cannot change.", "Add a new scale.")


@router.get("/scheme", dependencies=SIGHTED)
def read_scheme(bench: OpenBench) -> Response:
    presets = msgspec.toml.decode(_PRESETS.read_bytes(), type=dict[str, Scheme])
    return json_response({"scheme": bench.scheme, "presets": presets})


@router.put("/scheme", dependencies=SIGHTED)
def write_scheme(bench: OpenBench, body: Body, author: Author) -> Response:
    sent = decoded(body, _NewScheme)
    with bench.lock:
        now = bench.rescan().saved.scheme
        if sent.before != now:
            raise Conflict
        earlier = bench.database.all_entries(SCHEME, Scheme)
        known = {label.name: label for scheme in earlier for label in scheme.labels}
        labels, newest = [], now.newest
        for label in _named(sent.labels, "label"):
            old = known.get(label.name)
            if old and old.scope != label.scope:
                raise LoquelaError(f"“{label.title}” was defined for each {old.scope}.", "Keep that, or rename it.")
            if old and old in now.labels:
                labels.append(replace(label, number=old.number))
            else:  # one that comes back is new too: it was not on offer meanwhile
                labels.append(replace(label, number=(newest := newest + 1)))
        scales, ranges = _named(sent.scales, "scale"), {s.name: s for scheme in earlier for s in scheme.scales}
        for scale in scales:
            _check_scale(bench, scale, ranges.get(scale.name))
        scheme = Scheme(tuple(labels), tuple(scales), newest)
        bench.database.enter(SCHEME, [], scheme, author=author)
    return json_response(scheme)


@router.get("/r/{code}/parse/{key}")
def parse(bench: OpenBench, desk: OpenDesk, key: int) -> Response:
    document = desk.document
    utterance = document.lines[place_of(document, key)].utterance
    return json_response(bench.words.call(linguist.morphs, utterance, desk.language.code))


@router.get("/r/{code}/scores")
def own_scores(bench: OpenBench, code: str, author: Author) -> Response:
    scores, id = bench.database.entries(SCORE, tuple[int | None]).items(), bench.recording(code).id
    return json_response(
        {scale: score for (recording, scale, rater), (score,) in scores if (recording, rater) == (id, author)}
    )


class _Score(Struct):
    score: int | None


@router.put("/r/{code}/scores/{name}")
def give_score(bench: OpenBench, code: str, name: str, body: Body, author: Author) -> Response:
    score, scale = decoded(body, _Score).score, next((s for s in bench.scheme.scales if s.name == name), None)
    if scale is None:
        raise Unknown("That scale is no longer in the scheme.")
    if score is not None and score - scale.lowest not in range(len(scale.levels)):
        raise LoquelaError("That score is not on the scale.")
    bench.database.enter(SCORE, [bench.recording(code).id, name, author], [score], author=author)
    return json_response({})


@router.delete("/r/{code}/scores/{name}")
def withdraw_score(bench: OpenBench, code: str, name: str, author: Author) -> Response:
    bench.database.enter(SCORE, [bench.recording(code).id, name, author], msgspec.UNSET, author=author)
    return json_response({})


@router.get("/agreement", dependencies=SIGHTED)
def compare_annotators(bench: OpenBench) -> Response:
    return json_response(bench.words.call(agreement.of_study, bench.root))
