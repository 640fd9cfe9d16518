"""Rewrite the table that ends each page of docs/measures, or those of the named families, from the declarations."""

import sys
from pathlib import Path

from loquela.measures.families import FAMILIES, parts_of

FOLDER = Path(__file__).parents[1] / "docs/measures"
MARKER = "<!-- What follows is written by scripts/write_measure_tables.py. -->\n"


def table(family: str) -> str:
    lines = ["", "| Column | Unit | Definition | Needs | Rows | Reference |", "|---|---|---|---|---|---|"]
    for part in parts_of([family]):
        for measure in part.measures:
            if not measure.base:
                rows = "S" * measure.per_sample + "U" * measure.per_utterance
                definition = measure.definition + " It depends on the sample's length." * measure.grows
                needs = "; ".join(filter(None, (measure.needs, measure.minimum, ", ".join(measure.languages))))
                cells = (f"`{measure.name}`", measure.unit, definition, needs, rows, measure.reference)
                lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([*lines, "", "Rows: S is a recording or participant, U an utterance.", ""])


def page(family: str) -> str:
    return (FOLDER / f"{family}.md").read_text("utf-8").partition(MARKER)[0] + MARKER + table(family)


if __name__ == "__main__":
    for name in sys.argv[1:] or FAMILIES:
        (FOLDER / f"{name}.md").write_text(page(name), "utf-8", newline="\n")
