"""The mazes and the marked errors of one utterance."""

import re

from loquela.language.disfluency import maze_kind
from loquela.transcript import MAZES, Kind, Label, Utterance

_STUMBLES = (Kind.FILLER, Kind.FRAGMENT)
_OMITTED_ENDING = re.compile(r"(?:^|[ :])0")


def count_mazes(utterance: Utterance) -> dict[str, int]:
    mazed = utterance.mazed
    words = stumbles = fillers = in_mazes = mazes = repetitions = revisions = 0
    unclear = was_in_maze = False
    for index, token in enumerate(utterance.tokens):
        if token.kind is Kind.WORD:
            words += 1
            in_maze = index in mazed
        elif token.kind in _STUMBLES:
            stumbles += 1
            fillers += token.kind is Kind.FILLER
            in_maze = True
        else:
            unclear |= token.kind is Kind.UNINTELLIGIBLE and index not in mazed
            continue
        in_mazes += in_maze
        mazes += in_maze and not was_in_maze
        was_in_maze = in_maze
    for mark in utterance.marks:
        if mark.label is Label.SAID_TIMES and (again := int(mark.note) - 1) > 0:
            unwritten = again * len(mark.indices)
            words, in_mazes, mazes, repetitions = (
                words + unwritten,
                in_mazes + unwritten,
                mazes + 1,
                repetitions + again,
            )
        elif mark.label in MAZES:
            kind = maze_kind(utterance, mark)
            repetitions += kind is Label.REPETITION
            revisions += kind is Label.REVISION
    return {
        "spoken": words,
        "speech": words + stumbles,
        "in_mazes": in_mazes,
        "mazes": mazes,
        "filled_pauses": fillers,
        "repetitions": repetitions,
        "revisions": revisions,
        "verbal": int(words > 0 or unclear),
        "intelligible": int(words > 0 and not unclear),
    }


def count_errors(utterance: Utterance) -> dict[str, int]:
    """A word with several codes is one error, and a code on the whole utterance counts only where no word has one."""
    skipped = utterance.set_apart
    marks = [m for m in utterance.marks if m.label is Label.ERROR and (not m.stop or m.start not in skipped)]
    omitted = {i for i, token in enumerate(utterance.tokens) if token.kind is Kind.OMITTED and i not in skipped}
    errors = len(omitted | {mark.stop - 1 for mark in marks if mark.stop}) or len(marks[:1])
    endings = sum(bool(_OMITTED_ENDING.search(mark.note)) for mark in marks if mark.start not in omitted)
    return {"errors": errors, "faulty": int(errors > 0), "omitted_words": len(omitted), "omitted_morphemes": endings}
