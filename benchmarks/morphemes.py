"""Length in morphemes from the parser, against length from the transcripts' own %mor lines."""

import re
from pathlib import Path

import pandas as pd
from harness import copy_of, data_folder, print_table

import loquela

MORPHOLOGY = re.compile(r"^%(?:mor|gra):.*\n(?:\t.*\n)*", re.MULTILINE)


def lengths(study: Path, convention: str) -> pd.Series:
    table = loquela.analyze(study, measures="language", convention=convention).by_recording
    return table.set_index("recording")["mlu_morphemes"]


def main() -> None:
    folder, rows = data_folder(__doc__) / "transcripts", []
    for corpus, conventions in (("enni", ("clan", "salt")), ("eigsti", ("clan",))):
        with copy_of(folder / corpus) as study:
            own = {convention: lengths(study, convention).dropna() for convention in conventions}
            for path in study.rglob("*.cha"):
                path.write_text(MORPHOLOGY.sub("", path.read_text("utf-8")), "utf-8")
            for convention, truth in own.items():
                error = lengths(study, convention)[truth.index] / truth - 1
                within = f"{(error.abs() <= 0.03).mean():.1%}"
                rows.append(
                    [corpus, convention, len(truth), within, f"{error.mean():+.2%}", f"{error.abs().max():.1%}"]
                )
    print_table(["Corpus", "Convention", "Files", "Within 3%", "Mean error", "Largest error"], rows)


if __name__ == "__main__":
    main()
