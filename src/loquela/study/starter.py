"""The table that a user fills in where nothing says whose recordings these are."""

from collections.abc import Sequence

from loquela.formats.headings import is_private
from loquela.formats.tidy import Cell, Tidy
from loquela.problems import Problem
from loquela.study.results import SampleResult

STARTER = "recordings_to_fill_in"


def unidentified(samples: Sequence[SampleResult]) -> list[Problem]:
    cause = "No table says whose recording this is, so it is measured as a participant of its own."
    remedy = f"Fill in {STARTER}.csv from the results, and put it in the study as recordings.csv."
    return [Problem(str(s.recording.file.name), None, cause, remedy) for s in samples if not s.identified]


def starter_table(samples: Sequence[SampleResult]) -> Tidy:
    """`recordings.csv` as it would be with a row for every sample, and blanks for who is not known."""
    given = dict.fromkeys(column for sample in samples for row in sample.recording.rows for column in row.cells)
    columns = list(dict.fromkeys(["file", "participant", "speaker", *(c for c in given if not is_private(c))]))

    def row(sample: SampleResult) -> list[Cell]:
        recording, speaker = sample.recording, sample.target.speaker
        cells = dict(sample.row.cells if sample.row else {})
        cells["file"] = cells.get("file") or str((recording.media or recording.file).name)
        cells["participant"] = sample.participant if sample.identified else ""
        if speaker and len(sample.result.targets) > 1:
            cells["speaker"] = speaker.id
        return [cells.get(column) for column in columns]

    return Tidy(columns, map(row, samples))
