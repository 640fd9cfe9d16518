"""An hour of spliced dialogue with a careless SALT transcript: how many utterances are found, and how fast.

The voices are speechocean762's unseen children and adults, and TIMIT's adults, in one simulated room. Each clip is cut
to its words. The transcript has minute clocks that are 30 s off, X for one word in 15, utterances that are all X, and
no line for six stretches of talk. One change of speaker in eight overlaps.
"""

import resource
import time

import numpy as np
from alignment_data import clips_of, unseen_speechocean
from harness import data_folder, print_table

from loquela.audio.recorded import Recorded
from loquela.audio.simulation import Setup
from loquela.audio.sound import RATE, Sound
from loquela.formats.salt.file import read_salt
from loquela.language.english import ENGLISH
from loquela.recognition.alignment import align
from loquela.transcript import Span

ROOM = Setup(rt60_s=0.35, direct_db=3, noises=(("pink", 20), ("clatter", 25)))


def turns_of(clips):
    for clip in clips:
        if span := clip.aligned().span:
            samples = Recorded.open(clip.path).read(span.start, span.end).samples
            words = "".join(letter for letter in clip.text.lower() if letter.isalpha() or letter in " '").split()
            yield "C" if clip.row["age"] < 18 else "E", words, samples / samples.std()


def dialogue(turns, duration_s, rng, room=ROOM):
    """The sound, the transcript and, for each of its utterances, the true span and what makes it hard."""
    samples, lines, truth = np.zeros(duration_s * RATE, np.float32), ["$ Child, Examiner"], []
    lost = [(start, start + rng.uniform(20, 100)) for start in rng.uniform(0, duration_s, max(1, duration_s // 600))]
    order = [*rng.permutation(len(turns)), *rng.permutation(len(turns))]
    end, last, minute = 2.0, "", 0
    for speaker, words, voice in (turns[index] for index in order):
        length = len(voice) / RATE
        overlaps = speaker != last and rng.random() < 1 / 8
        start = end - min(rng.uniform(0.2, 1), length / 2) if overlaps else end + 0.15 + rng.exponential(1.5)
        end, last = start + length, speaker
        if end > duration_s - 1:
            break
        samples[round(start * RATE) :][: len(voice)] += voice * 0.03 * 10 ** (rng.normal(0, 3) / 20)
        if any(low < start < high for low, high in lost):
            continue
        if start + 30 >= 60 * minute:
            minute = int((start + 30) // 60) + 1
            lines.append(f"- {minute - 1}:00")
        words = ["XXX"] if rng.random() < 0.03 else ["X" if rng.random() < 1 / 15 else word for word in words]
        lines.append(f"{speaker} {' '.join(words)}.")
        unclear = "all X" if words == ["XXX"] else "X at an edge" if "X" in (words[0], words[-1]) else "plain"
        if overlaps and truth:
            truth[-1][1] = "overlapped"
        truth.append([Span(start, end), "overlapped" if overlaps else unclear])
    parts = np.array_split(samples, max(1, duration_s // 300))
    heard = np.concatenate([room.record(Sound(part, RATE), np.random.default_rng(1)).samples for part in parts])
    return Recorded.of(Sound(heard, RATE)), read_salt("\n".join(lines)), truth


def score(aligned, truth):
    """The share of utterances that start within 0.3 s, and that both start and end so, by what makes them hard."""
    errors = np.array(
        [
            (abs(found.span.start - span.start), abs(found.span.end - span.end)) if found.span else (np.inf, np.inf)
            for found, (span, _) in zip(aligned.utterances, truth, strict=True)
        ]
    )
    kinds = np.array([kind for _, kind in truth])
    for kind in ("all", *np.unique(kinds)):
        own = errors[(kinds == kind) | (kind == "all")]
        shares = (own[:, 0] <= 0.3, own.max(axis=1) <= 0.3, np.isinf(own[:, 0]))
        yield [kind, len(own), *(f"{share.mean():.1%}" for share in shares)]


def main():
    data = data_folder(__doc__)
    turns = list(turns_of([*unseen_speechocean(data), *clips_of(data, "timit", "en")]))
    sound, transcript, truth = dialogue(turns, 3600, np.random.default_rng(2026))
    began = time.process_time()
    aligned = align(transcript, sound, ENGLISH)
    speed = sound.duration_s / (time.process_time() - began)
    print_table(["Utterances", "Count", "Start", "Start and end", "Not aligned"], list(score(aligned, truth)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{speed:.0f} times real time in processor time; at most {peak:.1f} GB, the splicing included")


if __name__ == "__main__":
    main()
