"""Goodness of pronunciation against speechocean762's experts, prompt recognition, and templates on EmoDB."""

import shutil
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd
from alignment_data import clips_of, unseen_speechocean
from harness import data_folder, print_table

import loquela
from loquela.audio.recorded import Recorded
from loquela.language import language_named
from loquela.measures.pronunciation.goodness import DOUBTFUL_BELOW
from loquela.recognition.alignment.phoneset import IPA
from loquela.recognition.alignment.prompts import recognise_prompt

WEAK = str.maketrans("əɚ", "ʌɝ")


def scored_phones(clips, data):
    """A row for each of our phones. It has the experts' score where the two pronunciations have it in one place."""
    rated = pd.read_csv(data / "speech/speechocean762/phones.csv", dtype={"utt": str})
    rated = dict(list(rated[rated.utt.isin([clip.row["utt"] for clip in clips])].groupby(["utt", "word_index"])))
    rows = []
    for clip in clips:
        for index, token in enumerate(clip.aligned().tokens):
            theirs = rated[clip.row["utt"], index]
            symbols = [p.symbol.translate(WEAK) for p in token.phones], [IPA[p.rstrip("012")] for p in theirs.phone]
            scores = np.full(len(token.phones), np.nan)
            for _, a, b, c, d in SequenceMatcher(None, *symbols).get_opcodes():
                if b - a == d - c:
                    scores[a:b] = theirs.score_mean.iloc[c:d]
            about = clip.row | {"word": index, "word_score": theirs.score_mean.mean()}
            rows += [about | {"gop": p.gop, "score": score} for p, score in zip(token.phones, scores, strict=True)]
    return pd.DataFrame(rows)


def correlations(phones):
    for name, rows in {
        "All": phones,
        **dict(list(phones.groupby(phones.is_child.map({1: "Children", 0: "Adults"})))),
    }.items():
        words, sentences, speakers = (
            rows.groupby(key).mean(numeric_only=True) for key in (["utt", "word"], "utt", "speaker")
        )
        found = (
            rows.gop.corr(rows.score),
            words.gop.corr(words.word_score),
            sentences.gop.corr(sentences.accuracy_mean),
            speakers.gop.corr(speakers.accuracy_mean),
        )
        yield [name, len(speakers), len(sentences), rows.score.count(), *(f"{r:.2f}" for r in found)]


def recognition(clips):
    prompts = tuple(sorted({clip.text for clip in clips}))
    found = [recognise_prompt(Recorded.open(c.path), prompts, language_named(c.language), c.memory) for c in clips]
    right, sure = np.array([(f.closest == clip.text, not f.doubt) for f, clip in zip(found, clips, strict=True)]).T
    return [len(clips), len(prompts), f"{right.mean():.1%}", f"{sure.mean():.1%}", int((sure & ~right).sum())]


def imitation(clips):
    """How well each actor's takes, in any emotion, follow the template of the other three."""
    with tempfile.TemporaryDirectory() as scratch:
        rows = []
        for clip in clips:
            shutil.copyfile(clip.path, Path(scratch, clip.path.name))
            rows.append({"file": clip.path.name, "participant": clip.row["speaker"], "text": clip.text})
        pd.DataFrame(rows).to_csv(Path(scratch, "recordings.csv"), index=False)
        table = loquela.analyze(scratch, measures="pronunciation", language="de", jobs=1).by_recording
    names = ["duration", "intensity_level", "pitch_level", "f1_level", "f2_level"]
    return [
        [name, table[f"template_{name}_r"].count(), f"{table[f'template_{name}_r'].median():.2f}"] for name in names
    ]


def main():
    data = data_folder(__doc__)
    unseen, emodb = unseen_speechocean(data), [c for c in clips_of(data, "emodb", "de") if c.row["speech_end_s"] <= 2]
    header = ["Speakers", "People", "Clips aligned", "Phones", "Phone r", "Word r", "Sentence r", "Speaker r"]
    phones = scored_phones(unseen, data)
    print_table(header, list(correlations(phones)))
    low, wrong = phones.dropna(subset="score").gop < DOUBTFUL_BELOW, phones.score.dropna() < 1
    print(f"Doubtful: {low.mean():.1%} of phones, {low[wrong].mean():.0%} of those that the experts score below 1.")
    print(f"Of the doubtful ones, {wrong[low].mean():.0%} score below 1.\n")
    groups = {
        "speechocean762, children": [clip for clip in unseen if clip.row["is_child"]],
        "EmoDB": emodb,
        "Korean (TEDxKR)": clips_of(data, "korean_talks", "ko"),
    }
    header = ["Set", "Clips", "Prompts", "Closest is right", "Given a text", "Given a wrong text"]
    print_table(header, [[name, *recognition(clips)] for name, clips in groups.items()])
    print_table(["Template", "Clips", "Median r with the other actors"], imitation(emodb))


if __name__ == "__main__":
    main()
