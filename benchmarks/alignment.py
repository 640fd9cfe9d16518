"""Word and phone boundaries against hand-made ones, and how often a right or a wrong text is aligned."""

import random
import re
import time
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate

import numpy as np
import pandas as pd
from alignment_data import clips_of, unseen_speechocean
from harness import data_folder, print_table

from loquela.audio.recorded import Recorded
from loquela.recognition.alignment.phoneset import IPA
from loquela.transcript import Span

# TIMIT's 61 labels as the dictionary's 39 (Lee and Hon 1989). A closure joins the release after it.
FOLDED = {"ax": "ah", "ax-h": "ah", "ix": "ih", "axr": "er", "ux": "uw", "hv": "hh", "el": "l", "em": "m", "en": "n"}
FOLDED |= {"nx": "n", "eng": "ng", "dx": "t"}
WEAK = str.maketrans("əɚ", "ʌɝ")


def timit_words(data):
    words = dict(list(pd.read_csv(data / "speech/timit/words.csv", keep_default_na=False).groupby("file")))
    return [(clip, words[clip.row["file"]]) for clip in clips_of(data, "timit", "en")]


def timit_phones(rows):
    phones, closure = [], None
    for row in rows.itertuples():
        if row.label.endswith("cl"):
            closure = row.label[0]
            phones.append([IPA[closure.upper()], row.start_s, row.end_s])
            continue
        if symbol := IPA.get(FOLDED.get(row.label, row.label).upper()):
            released = closure == {"ch": "t", "jh": "d"}.get(row.label, row.label)
            phones.append([symbol, phones.pop()[1] if released else row.start_s, row.end_s])
        closure = None
    return phones


def timit_errors(clips, data):
    """Of the starts and ends of words, and of those phones that the dictionary and the labellers agree on."""
    labels = dict(list(pd.read_csv(data / "speech/timit/phones.csv").groupby("file")))
    words, phones = [], []
    for clip, truth in clips:
        tokens = clip.aligned(" ".join(truth.label)).tokens
        for token, row in zip(tokens, truth.itertuples(), strict=True):
            words += [token.span.start - row.start_s, token.span.end - row.end_s] if token.span else [np.inf] * 2
        ours, theirs = [p for token in tokens for p in token.phones], timit_phones(labels[clip.row["file"]])
        matcher = SequenceMatcher(None, [p.symbol.translate(WEAK) for p in ours], [p[0] for p in theirs], False)
        for a, b, size in matcher.get_matching_blocks():
            for phone, (_, start, end) in zip(ours[a : a + size], theirs[b : b + size], strict=True):
                phones += [phone.span.start - start, phone.span.end - end]
    return np.array(words), np.array(phones)


def emodb_errors(clips):
    """Of the end of each sentence, and of the starts of words whose first letter begins a labelled syllable."""
    errors = []
    for clip in clips:
        lines = (clip.path.parents[1] / clip.row["syllable_labels"]).read_text("latin-1").splitlines()
        marks = [(float(line.split()[0]), re.sub("[^a-zäöüß]", "", line.lower())) for line in lines if line.strip()]
        tokens = clip.aligned().tokens
        if not marks or not tokens[0].span:
            continue
        theirs = dict(zip(accumulate((len(text) for _, text in marks), initial=0), (t for t, _ in marks), strict=False))
        ours = dict(zip(accumulate((len(token.text) for token in tokens), initial=0), tokens, strict=False))
        letters = "".join(token.text.lower() for token in tokens), "".join(text for _, text in marks)
        same = [
            (a + n, b + n) for a, b, size in SequenceMatcher(None, *letters).get_matching_blocks() for n in range(size)
        ]
        errors += [ours[a].span.start - theirs[b] for a, b in same if a in ours and b in theirs]
        errors.append(tokens[-1].span.end - clip.row["speech_end_s"])
    return np.array(errors)


def pocketsphinx_errors(clips):
    """Of the words of its own two-pass alignment, which also gives phones; infinite where it fails."""
    from pocketsphinx import Decoder

    decoder, errors = Decoder(lm=None, bestpath=False, loglevel="FATAL"), []
    for clip, truth in clips:
        samples = (Recorded.open(clip.path).read().samples * 32767).astype("<i2").tobytes()
        try:
            for prepare in (partial(decoder.set_align_text, " ".join(truth.label)), decoder.set_alignment):
                prepare()
                decoder.start_utt()
                decoder.process_raw(samples, full_utt=True)
                decoder.end_utt()
        except RuntimeError:
            errors += [np.inf] * 2 * len(truth)
            continue
        words = [(w.start, w.start + w.duration) for w in decoder.get_alignment() if w.name[0] not in "<["]
        # Its frames are counted from their start, and a window lasts 25 ms.
        errors += (np.array(words) / 100 + 0.0078 - truth[["start_s", "end_s"]].to_numpy()).ravel().tolist()
    return np.array(errors)


def ami_turns(data):
    """The share aligned of the timed turns of real meetings, many of which overlap."""
    turns, found = pd.read_csv(data / "speech/ami/turns.csv").dropna(subset="text"), []
    for clip in clips_of(data, "ami", "en"):
        own = turns[turns.file == clip.row["file"]].itertuples()
        found += [not clip.aligned(turn.text, Span(turn.start_s, turn.end_s)).unaligned for turn in own]
    return [len(found), f"{np.mean(found):.1%}", ""]


def timed(function, *arguments):
    began = time.process_time()
    return function(*arguments), time.process_time() - began


def within(errors):
    shares = [f"{np.mean(np.abs(errors) <= limit + 1e-9):.1%}" for limit in (0.01, 0.025, 0.05, 0.1)]
    return [len(errors), *shares, f"{1000 * np.median(np.abs(errors)):.0f}"]


def shares_aligned(clips):
    """With its own text, and with that of a clip of about the same length."""
    rng = random.Random(0)
    by_length = sorted(clips, key=lambda clip: len(clip.text))
    right = [not clip.aligned().unaligned for clip in clips]
    wrong = []
    for rank, clip in enumerate(by_length):
        others = sorted(range(len(clips)), key=lambda other: abs(other - rank))
        texts = [by_length[other].text for other in others if by_length[other].text != clip.text]
        wrong.append(not clip.aligned(rng.choice(texts[:5])).unaligned)
    return [len(clips), f"{np.mean(right):.1%}", f"{np.mean(wrong):.1%}"]


def sets(data):
    emodb, sppas, unseen = clips_of(data, "emodb", "de"), clips_of(data, "sppas"), unseen_speechocean(data)
    return {
        "TIMIT": clips_of(data, "timit", "en"),
        "speechocean762, unseen children": [clip for clip in unseen if clip.row["is_child"]],
        "speechocean762, unseen adults": [clip for clip in unseen if not clip.row["is_child"]],
        "RAVDESS": clips_of(data, "ravdess", "en"),
        "EmoDB, whole": [clip for clip in emodb if clip.row["speech_end_s"] <= 2],
        "EmoDB, up to 0.1 s cut off": [clip for clip in emodb if 2 < clip.row["speech_end_s"] <= 2.1],
        "EmoDB, more cut off": [clip for clip in emodb if clip.row["speech_end_s"] > 2.1],
        "French (FLEURS, SPPAS)": clips_of(data, "fleurs") + [clip for clip in sppas if clip.language == "fr"],
        "Korean (TEDxKR)": clips_of(data, "korean_talks", "ko"),
    }


def main():
    data = data_folder(__doc__)
    groups = sets(data)
    timit, whole = timit_words(data), groups["EmoDB, whole"]
    groups["TIMIT"][0].aligned()  # Loading the models is not timed.
    ((words, phones), ours), (peer, theirs) = timed(timit_errors, timit, data), timed(pocketsphinx_errors, timit)
    seconds = sum(clip.row["duration_s"] for clip, _ in timit)
    print(f"TIMIT, times real time on one core: Loquela {seconds / ours:.0f}, pocketsphinx {seconds / theirs:.0f}\n")
    rows = [
        ("TIMIT words", words),
        ("TIMIT words, pocketsphinx", peer),
        ("TIMIT words, pocketsphinx where it aligns", peer[np.isfinite(peer)]),
        ("TIMIT phones", phones),
        ("EmoDB words", emodb_errors(whole)),
        ("EmoDB words, the unseen actor", emodb_errors([clip for clip in whole if clip.row["speaker"] == "13"])),
    ]
    header = ["Boundaries", "Count", "10 ms", "25 ms", "50 ms", "100 ms", "Median, ms"]
    print_table(header, [[name, *within(errors)] for name, errors in rows])
    header = ["Set", "Clips", "Aligned", "Aligned with a wrong text"]
    rows = [[name, *shares_aligned(clips)] for name, clips in groups.items()]
    print_table(header, [*rows, ["AMI, timed turns", *ami_turns(data)]])


if __name__ == "__main__":
    main()
