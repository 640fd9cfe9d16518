"""Making a listening study, and getting its results."""

import secrets
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from loquela.panels.key import key_path, path_from, write_key
from loquela.problems import LoquelaError, Problem, UsageError, choose, counted
from loquela.study.workers import Progress, unheard

if TYPE_CHECKING:  # they bring pandas and SciPy, which a first round is made without
    from loquela.formats.frames import TableSource
    from loquela.panels.rounds import Round
    from loquela.workflows.ratings import Ratings

Place = str | PathLike[str]
MAX_CLIPS = 100_000


@dataclass(frozen=True)
class Listening:
    """What `create_listening` made."""

    folder: Path
    """Holds nothing but the clips and what is needed to serve them."""
    key: Path
    """Says whose speech each clip is. Keep it, and keep it off the server."""
    clips: int
    catches: int
    participants: int
    listeners: int
    """About how many it takes to fill the study."""
    approved: bool
    left_out: dict[str, int]
    """How many utterances were not eligible, by the reason."""
    problems: list[Problem]

    @property
    def summary(self) -> str:
        catches = f" and {counted(self.catches, 'catch trial')}" * bool(self.catches)
        made = f"Made {counted(self.clips, 'clip')} of {counted(self.participants, 'participant')}{catches}"
        return f"{made}; about {counted(self.listeners, 'listener')} will fill the study."

    @property
    def cautions(self) -> list[str]:
        return [
            f"The key, to keep and not to upload: {self.key}",
            f"The title and the consent text: {self.folder / 'settings.toml'}",
        ]

    def _repr_html_(self) -> str:
        import pandas as pd

        from loquela.workflows.result import in_a_notebook

        rows = [("are clips", self.clips), *((f"{fault}: left out", n) for fault, n in self.left_out.items())]
        step = f"Next{', to approve the clips' * (not self.approved)}: loquela.serve_listening({str(self.folder)!r})"
        table, cautions = pd.DataFrame(rows, columns=["utterances that", "count"]), [*self.cautions, step]
        told = {"summary": self.summary, "cautions": cautions, "problems": self.problems}
        return in_a_notebook(table, **told, figure=None, names=["folder", "key", "left_out"], report=None)


def create_listening(
    study: Place,
    *,
    out: Place | None = None,
    design: Place | None = None,
    preset: str | None = None,
    select: str | None = None,
    per_participant: int | None = None,
    groups: str | Sequence[str] | None = None,
    after: Place | None = None,
    cohort: "TableSource | None" = None,
    ratings: int | None = None,
    language: str | None = None,
    approved: bool | None = None,
    progress: Progress | None = None,
) -> Listening:
    """Make a folder that can be served to listeners, and its key.

    An option left at `None` is taken from the design file, else from the preset.

    Args:
        study: A study, or any folder of clips.
        out: A new folder; by default `NAME-listening` in the working folder.
        design: A TOML file with further settings, questions and catch trials.
        preset: The task; by default `speech`.
        select: `all`, `random`, `diverse`, `matched` or `atypical`.
        per_participant: How many utterances to take from each participant.
        groups: For `matched`, the groups to compare, two by two.
        after: An earlier listening study, from whose clips these are chosen.
        cohort: A table that lists the participants, recordings or utterances to choose from.
        ratings: How many ratings a clip gets on average.
        language: The listeners' language; by default that of the recordings.
        approved: `True` opens the study without the preview, for clips that are known to hold nothing private.
        progress: Called with the name of the current stage and the share of it that is done.
    """
    from loquela.panels.building import Builder, catches_in_study
    from loquela.panels.candidates import gather
    from loquela.panels.design import listeners_language, load_design, put_into_words
    from loquela.panels.selection import select as choose_clips
    from loquela.study.study import Study

    root, file = Path(study).expanduser(), Path(design).expanduser() if design else None
    paths = {"after": str(Path(after).expanduser())} if after else {}
    options = {"preset": preset, "select": select, "per_participant": per_participant, "groups": groups}
    plan = load_design(file, **options, **paths, ratings=ratings, language=language, approved=approved)
    put_into_words(plan, listeners_language(plan, "en"), file or "")  # so that a mistake shows before the work begins
    opened, folder = Study.open(root), Path(out or f"{root.resolve().name}-listening").expanduser()
    _check_place(folder)
    earlier = _earlier_round(plan.after, plan.select)
    progress = progress or unheard
    gathered = gather(opened, plan, progress)
    catches = catches_in_study(plan, gathered, file or "")
    eligible = [candidate for candidate in gathered.candidates if not candidate.fault and candidate not in catches]
    if not eligible:
        reasons = [f"{count:,} {fault}." for fault, count in gathered.left_out.most_common()]
        raise LoquelaError("No utterance can be used.", " ".join(reasons or map(str, gathered.problems[:3])), file=root)
    chosen = choose_clips(eligible, plan, earlier, cohort)
    if not 0 < len(chosen) <= MAX_CLIPS:
        cause = f"{len(chosen):,} of {counted(len(eligible), 'eligible utterance')} were chosen as {plan.select}."
        raise LoquelaError(cause, f"A listening study needs 1 to {MAX_CLIPS:,}. Change the selection.", file=root)
    spoken = Counter(candidate.language.code for candidate in chosen).most_common(1)[0][0]
    worded = put_into_words(plan, listeners_language(plan, spoken), file or "")
    partial = folder.resolve().with_name(f".{secrets.token_hex(8)}.partial")
    builder = Builder(partial, plan, worded, gathered)
    try:
        partial.mkdir(parents=True)
        key = builder.build(chosen, catches, progress)
        key.source = path_from(key_path(folder), root)
        write_key(key_path(folder), key)
        if folder.exists():
            folder.resolve().rmdir()
        partial.rename(folder.resolve())
    except OSError as error:
        remedy = "Free some disk space, or choose another place with --out."
        raise LoquelaError(f"The folder cannot be written: {error.strerror}.", remedy, file=folder) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    items = [clip for clip in key.clips if not clip.catch]
    listeners = -(-len(items) * plan.ratings // min(len(items), plan.clips_per_listener))
    counts = len(items), len(key.clips) - len(items), len({clip.participant for clip in items}), listeners
    left_out, problems = dict(gathered.left_out.most_common()), gathered.problems + builder.problems
    return Listening(folder, key_path(folder), *counts, plan.approved, left_out, problems)


def _check_place(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        cause = "This exists already, and may hold listeners' answers."
        raise UsageError(cause, "Choose a new folder with --out, or remove this one and its key.", file=folder)
    if key_path(folder).exists():
        cause = "The key of an earlier study of this name is here, and its answers are useless without it."
        raise UsageError(cause, "Choose another folder with --out, or remove the key.", file=key_path(folder))


def _earlier_round(after: str, select: str) -> "Round | None":
    if not after:
        if select == "atypical":
            remedy = "Name it with --after, or choose the clips in another way with --select."
            raise UsageError("This task is for clips that an earlier round rated atypical.", remedy)
        return None
    from loquela.panels.rounds import Round

    earlier = Round(Path(after))
    if earlier.key is None:
        raise UsageError("The earlier round's key is missing.", "Put it back.", file=key_path(earlier.folder))
    return earlier


def export_listening(
    *folders: Place, out: Place | None = None, key: Place | None = None, method: str = "model", screen: bool = True
) -> "Ratings":
    """Score the answers of a listening study, which may still be running, and join them to the study.

    Args:
        folders: One listening study, or several rounds on the same recordings.
        out: Where to write; by default `NAME-results` beside the last folder.
        key: The key of a single folder, if it is not beside it.
        method: As for `ratings`.
        screen: `False` keeps the listeners who failed the screening.
    """
    from loquela.panels.joining import score_rounds
    from loquela.panels.rounds import Round
    from loquela.stats.ratings.summary import METHODS
    from loquela.workflows.ratings import written
    from loquela.workflows.result import output_folder

    paths, method = [Path(folder).expanduser() for folder in folders], choose(method, METHODS, what="method")
    if not paths or (key and len(paths) > 1):
        raise UsageError("Name one listening study, or several with their keys beside them.")
    last = paths[-1].resolve()
    target = output_folder(out) or last.with_name(f"{last.name}-results")
    if any(target.resolve().is_relative_to(path.resolve()) for path in paths):
        cause = "The results name participants, and the listening folder is meant for a public server."
        raise UsageError(cause, "Choose a place outside it with --out.", file=target)
    rounds = [Round(path, Path(key).expanduser() if key else None, screen=screen) for path in paths]
    scoring, tables = score_rounds(rounds, method)
    return written(scoring, tables, target, title=", ".join(path.resolve().name for path in paths))
