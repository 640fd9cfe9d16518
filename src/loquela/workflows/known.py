"""Whether a study says who speaks in it, without which one person could pass for many."""

from pathlib import Path

from loquela.problems import LoquelaError
from loquela.study.results import Participant, Results
from loquela.study.study import Study
from loquela.study.variables import Describer


def _nobody(root: Path) -> LoquelaError:
    cause = "No table says who speaks in the recordings, so one person could pass for several."
    remedy = "List them in recordings.csv, with the columns file and participant; `loquela analyze` writes a starter."
    return LoquelaError(cause, remedy, file=root)


def check_tables(root: Path) -> list[str]:
    """The study's variables. It is refused if it can have no known participant, before hours go into measuring it."""
    study = Study.open(root)
    rows = (row for recording in study.recordings for row in recording.rows)
    if not study.roster.people and not any(row.cells.get("participant") for row in rows):
        raise _nobody(root)
    return Describer(study.roster).columns


def known_people(results: Results, root: Path) -> list[Participant]:
    if not (people := [person for person in results.participants if person.samples[0].identified]):
        raise _nobody(root)
    return people
