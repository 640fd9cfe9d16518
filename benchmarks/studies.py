"""Studies made from the data folder's sets, by links to their files and a table from their index."""

import csv
from pathlib import Path


def index_of(folder: Path) -> list[dict[str, str]]:
    with (folder / "index.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def linked_study(folder: Path, study: Path, rows: list[dict[str, object]]) -> Path:
    """Each row has `file`, relative to the folder, and `participant`. A study that is there keeps its cache."""
    for row in rows:
        link = study / str(row["file"])
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to((folder / str(row["file"])).resolve())
    write_table(study / "recordings.csv", rows)
    return study


def transcripts(data: Path, name: str, study: Path, keep=lambda place, row: True) -> Path:
    """Each file is a child of its own. Group and age come from the headers."""
    folder = data / "transcripts" / name
    kept = [(place, row) for place, row in enumerate(index_of(folder)) if keep(place, row)]
    return linked_study(folder, study, [{"file": row["file"], "participant": f"C{place}"} for place, row in kept])


def speech(data: Path, name: str, study: Path, columns, keep=lambda row: True) -> Path:
    """`columns` gives what else the table has of a row of the index."""
    folder = data / "speech" / name
    known = ("age", "sex")
    rows = [
        {"file": row["file"], "participant": row["speaker"], **{c: row[c] for c in known}, **columns(row)}
        for row in index_of(folder)
        if keep(row)
    ]
    return linked_study(folder, study, rows)
