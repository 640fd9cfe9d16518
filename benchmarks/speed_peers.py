"""What a lab would write with the usual libraries, in one process and with no report: `speed_peers.py NAME`.

Each reads the input in the working folder, and imports only what it needs.
"""

import csv
import sys
from pathlib import Path


def _transcripts():
    import pylangacq

    read = pylangacq.read_chat("study", strict=False)
    assert read.n_files, "pylangacq passes over links"
    return read


def _speech():
    """The target's stretches of sound at 16 kHz, each with its words if they are known."""
    import soundfile

    if (listed := Path("study/recordings.csv")).exists():
        with listed.open(encoding="utf-8") as table:
            return [(soundfile.read(Path("study", row["file"]))[0], row["text"]) for row in csv.DictReader(table)]
    samples = soundfile.read("study/talk.wav")[0]
    if not Path("study/talk.cha").exists():
        return [(samples, "")]
    said = _transcripts().filter(participants="CHI").utterances()
    return [
        (samples[16 * u.time_marks[0] : 16 * u.time_marks[1]], " ".join(t.word for t in u.tokens[:-1])) for u in said
    ]


def counts():
    child = _transcripts().filter(participants="CHI")
    child.mluw(n=None), child.mlum(n=None), child.ttr(n=None)
    return child


def language():
    import spacy

    from loquela.language.english import ENGLISH

    pipeline = spacy.load(ENGLISH.grammar.pipeline.get(), exclude=["ner", "senter"])
    sentences = [" ".join(words) for words in counts().words(by_utterance=True)]
    list(pipeline.pipe(sentences))
    Path("sentences.txt").write_text("\n".join(sentences), "utf-8")


def meaning():
    """After `language`."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    model.encode(list(set(Path("sentences.txt").read_text("utf-8").split("\n"))))


def prosody():
    import parselmouth

    for samples, _ in _speech():
        sound = parselmouth.Sound(samples, 16_000)
        sound.to_pitch(), sound.to_intensity()


def voice():
    import praat_voice

    for samples, _ in _speech():
        praat_voice.everything(samples)


def alignment():
    from contextlib import suppress

    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")
    for samples, text in _speech():
        with suppress(RuntimeError):  # a word that it does not know, or a path that it loses
            for prepare in (lambda text=text: decoder.set_align_text(text.lower()), decoder.set_alignment):
                prepare()
                decoder.start_utt()
                decoder.process_raw((samples * 32767).astype("<i2").tobytes(), full_utt=True)
                decoder.end_utt()


def sound():
    prosody(), voice(), alignment()


def chain():
    sound(), language()


def pitch():
    import numpy as np
    import parselmouth

    track = parselmouth.Sound("study/talk.wav").to_pitch()
    np.savetxt("talk.csv", np.column_stack([track.xs(), track.selected_array["frequency"]]), "%.2f", ",")


def whisper():
    from faster_whisper import WhisperModel

    list(WhisperModel("whisper").transcribe("study/talk.wav", word_timestamps=True)[0])


def convert():
    import pylangacq

    pylangacq.read_chat("talk.cha", strict=False).to_elan_files("out")


def export():
    _transcripts().to_elan_files("out")


def compare():
    """For each measure a test of all groups, and for each pair a test and the effect size's interval."""
    from itertools import combinations

    import numpy as np
    import pandas as pd
    from scipy import stats

    def effect(a, b, axis):
        return (a.mean(axis) - b.mean(axis)) / np.sqrt((a.var(axis, ddof=1) + b.var(axis, ddof=1)) / 2)

    table, p = pd.read_csv("table.csv", index_col=0), []
    for measure in table.columns[1:]:
        groups = [own.to_numpy() for _, own in table.groupby("group")[measure]]
        p.append(stats.kruskal(*groups).pvalue)
        for pair in combinations(groups, 2):
            stats.mannwhitneyu(*pair), stats.bootstrap(pair, effect, n_resamples=2000, method="percentile")
    stats.false_discovery_control(p)


def mixed():
    import pandas as pd
    from statsmodels.formula.api import mixedlm

    mixedlm("y ~ group * activity + age", pd.read_csv("table.csv"), groups="child", re_formula="~activity").fit()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
