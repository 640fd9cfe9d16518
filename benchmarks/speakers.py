"""Roles and diarization error on spliced conversations, single voices and AMI's meetings."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from harness import print_table
from scipy.optimize import linear_sum_assignment
from speaker_cases import Case, cases

from loquela.audio.recorded import Recorded
from loquela.pretrained.whisper import whisper_named
from loquela.recognition.draft import draft
from loquela.recognition.speakers.hearing import hear, runs
from loquela.recognition.speakers.separation import Hints, Turns, separate
from loquela.transcript import Role, Span, Speaker

MARKED_FRAMES = 300


def on_frames(turns: Turns, case: Case) -> np.ndarray:
    return np.repeat(turns.active, 4, axis=0)[: len(case.truth)]


def score(case: Case, active: np.ndarray, speakers: tuple[Speaker, ...]) -> Counter:
    """Frames, with no collar and overlap included. Roles are scored where one person speaks; missed speech is wrong."""
    truth, found = case.truth[: len(active)], active > 0
    shared = truth.T.astype(float) @ found
    there, heard = truth.sum(axis=1), found.sum(axis=1)
    is_child = np.array([speaker.role is Role.CHILD for speaker in speakers], bool)
    doubted = any(speaker.doubt for speaker in speakers)
    child, said_child = truth[:, case.children].any(axis=1), (active[:, is_child] == 1).any(axis=1)
    alone = (there == 1) & (active == 1).any(axis=1)
    return Counter(
        cases=1,
        counted=int(len(speakers) == truth.shape[1]),
        doubted=int(doubted),
        speech=there.sum(),
        missed=np.maximum(0, there - heard).sum(),
        false=np.maximum(0, heard - there).sum(),
        confused=np.minimum(there, heard).sum() - shared[linear_sum_assignment(-shared)].sum(),
        alone=(there == 1).sum(),
        right=(alone & (child == said_child)).sum(),
        passed_off=0 if doubted else (alone & said_child & ~child).sum(),
    )


def marks(case: Case) -> dict[str, list[Span]]:
    """The first three seconds that each person speaks alone, as a user would mark them."""
    marked = {}
    for number, own in enumerate((case.truth & (case.truth.sum(axis=1, keepdims=True) == 1)).T):
        stretches = [(start, stop) for start, stop in runs(own & (own.cumsum() <= MARKED_FRAMES)) if stop - start >= 20]
        if sum(stop - start for start, stop in stretches) >= 100:
            marked[f"S{number}"] = [Span(start / 100, stop / 100) for start, stop in stretches]
    return marked


def evaluate(heard_cases) -> None:
    totals, worst = defaultdict(Counter), defaultdict(float)
    for case, heard in heard_cases:
        ways = {"": Hints()}
        if any(case.children) and len(case.children) > 1:
            ways["age"] = Hints(participant=Role.CHILD)
        if (count := len(marks(case))) > 1:
            ways |= {"count": Hints(count), "marks": Hints(count, marks(case))}
        for way, hints in ways.items():
            turns = separate(heard, hints)
            result = score(case, on_frames(turns, case), turns.speakers)
            totals[case.set, way].update(result)
            worst[case.set, way] = max(worst[case.set, way], 100 * result["confused"] / result["speech"])
    show(totals, worst)


def show(totals, worst) -> None:
    header = ["Set", "Told", "Cases", "Count right", "Role right", "Adult as child", "In doubt"]
    rows = []
    for key, total in totals.items():
        errors = [100 * total[name] / total["speech"] for name in ("missed", "false", "confused")]
        roles = [f"{100 * total[name] / total['alone']:.1f}" for name in ("right", "passed_off")]
        figures = [f"{value:.1f}" for value in (*errors, sum(errors), worst[key])]
        rows.append([*key, total["cases"], total["counted"], *roles, total["doubted"], *figures])
    print_table([*header, "Missed", "False", "Confused", "DER", "Worst confusion"], rows)


def through_drafts(chosen: list[Case], model: str) -> None:
    """As users get it: the speakers and spans of a draft's utterances."""
    totals, worst = defaultdict(Counter), defaultdict(float)
    for case in chosen:
        transcript = draft(Recorded.of(case.sound), whisper_named(model), language="en")
        active = np.zeros((len(case.truth), len(transcript.speakers)))
        for column, speaker in enumerate(transcript.speakers):
            for utterance in transcript.said_by(speaker.id):
                active[round(100 * utterance.span.start) : round(100 * utterance.span.end), column] = 1
        result = score(case, active, transcript.speakers)
        totals[case.set, "draft"].update(result)
        worst[case.set, "draft"] = max(worst[case.set, "draft"], 100 * result["confused"] / result["speech"])
    show(totals, worst)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("test", "tune"), default="test", help="of speechocean762's speakers")
    parser.add_argument("--model", default="tiny")
    arguments = parser.parse_args()
    everything = list(cases(arguments.data, arguments.part))
    evaluate((case, hear(Recorded.of(case.sound))) for case in everything)
    through_drafts(
        [case for case in everything if case.set in ("child and woman", "child and man")][::4], arguments.model
    )
