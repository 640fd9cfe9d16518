"""How often Loquela's and pylangacq's figures agree with CLAN's own output on real corpora."""

import warnings
from pathlib import Path

import pandas as pd
import pylangacq
from harness import copy_of, data_folder, print_table

import loquela

# Our column, CLAN's, the tolerance, and whether that is relative.
COMPARISONS = [
    ("mlu_words", "mluw", 0.01, False),
    ("mlu_morphemes", "mlum", 0.01, False),
    ("vocd_d", "vocd_d", 0.03, True),
    ("mlu_utterances", "mluw_utts", 0, False),
    ("word_tokens", "freq_tokens", 0, False),
    ("word_types", "freq_types", 0, False),
    ("filled_pauses", "flucalc_filled_pauses", 0, False),
]


def peer_mlu(path: Path) -> float | None:
    with warnings.catch_warnings(action="ignore"):
        return pylangacq.read_chat(str(path), strict=False).mluw(participant="CHI", n=None)[0]


def corpus(oracle: Path) -> pd.DataFrame:
    clan = pd.read_csv(oracle)
    clan.index = clan["file"].str.removesuffix(".cha")
    if oracle.parent.name != "enni":
        clan["mlum"] = None  # that CLAN build misses contractions in the older %mor dialect
    with copy_of(oracle.parent) as study:
        ours = loquela.analyze(study, measures="language").by_recording.set_index("recording")
        clan["peer"] = [peer_mlu(study / name) for name in clan["file"]]
    return clan.add_prefix("clan_").assign(corpus=oracle.parent.name).join(ours[[name for name, *_ in COMPARISONS]])


def main() -> None:
    table = pd.concat(map(corpus, sorted(data_folder(__doc__).glob("transcripts/*/clan_oracle.csv"))))
    rows, misses = [], []
    for ours, theirs, tolerance, relative in [*COMPARISONS, ("clan_peer", "mluw", 0.01, False)]:
        known = table.dropna(subset=f"clan_{theirs}")
        reference = known[f"clan_{theirs}"].astype(float)
        agrees = (known[ours] - reference).abs() <= tolerance * (reference if relative else 1) + 1e-9
        within = f"{tolerance:.0%}" if relative else tolerance or "exact"
        name = "pylangacq's MLU in words" if ours == "clan_peer" else f"`{ours}`"
        rows.append([name, within, len(known), agrees.sum(), f"{agrees.mean():.1%}"])
        if tolerance and ours != "clan_peer":
            misses += [[ours, f"{r.corpus}/{id}", r[ours], r[f"clan_{theirs}"]] for id, r in known[~agrees].iterrows()]
    print_table(["Measure", "Within", "Files", "Agree", "Share"], rows)
    print_table(["Measure", "File", "Loquela", "CLAN"], misses)


if __name__ == "__main__":
    main()
