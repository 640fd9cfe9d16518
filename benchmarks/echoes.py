"""Echoes on Eigsti and Rollins, and against the "repeat or imitate" codes that Rollins's coders gave."""

import random
import sys

import pandas as pd
from harness import data_folder, print_table

from loquela.formats.registry import read_file
from loquela.language import language_named
from loquela.measures.declaration import Missing, Sample
from loquela.measures.interaction.echoes import EXACT, MODIFIED, SELF, find_echoes


def main() -> None:
    show = "--show" in sys.argv and not sys.argv.remove("--show")
    folder, found = data_folder(f"{__doc__} --show prints 50 hits of each corpus.") / "transcripts", []
    for corpus in ("eigsti", "rollins"):
        for row in pd.read_csv(folder / corpus / "index.csv").itertuples():
            transcript = read_file(folder / corpus / row.file)
            said = transcript.utterances
            for echo in find_echoes(Sample(transcript, "CHI", language_named("en"), "clan", Missing("", ""))):
                codes = dict(said[echo.index].tiers).get("spa")
                pair = f"{said[echo.source].text} => {said[echo.index].text}"
                found.append((corpus, row.group, row.file, echo.kind, codes and ":RT" in codes, pair))
    table = pd.DataFrame(found, columns=["corpus", "group", "file", "kind", "coded", "pair"])
    shares = pd.crosstab([table.corpus, table.group, table.file], table.kind, normalize="index") * 100
    rows = [[*key, len(files), *(f"{files[k].mean():.1f}%" for k in (EXACT, MODIFIED, SELF))]
            for key, files in shares.groupby(level=[0, 1])]  # fmt: skip
    print_table(["Corpus", "Group", "Files", "Exact", "Modified", "Self"], rows)
    coded = table.dropna(subset="coded").astype({"coded": bool})
    rows = []
    for kinds in ([EXACT], [MODIFIED], [EXACT, MODIFIED]):
        hits = coded.kind.isin(kinds)
        rows.append(
            [" or ".join(kinds), hits.sum(), f"{coded.coded[hits].mean():.0%}", f"{hits[coded.coded].mean():.0%}"]
        )
    print_table(["Found as", "Hits", "Coded as imitation", f"Share of the {coded.coded.sum()} coded"], rows)
    for _, hits in table[table.kind.isin([EXACT, MODIFIED])].groupby("corpus") if show else ():
        print(*random.Random(0).sample(list(hits.kind + ": " + hits.pair), 50), "", sep="\n")


if __name__ == "__main__":
    main()
