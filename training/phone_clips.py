"""The clips that the aligner's phone model learns from, and the phone that each of their frames holds.

They are speechocean762's, and synthetic ones by three Piper voices that were trained on public-domain recordings.
"""

import random
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound
from loquela.language.english import ENGLISH
from loquela.recognition.alignment.graph import build_graph
from loquela.recognition.alignment.lexicon import Segment, pronounce
from loquela.recognition.alignment.mixtures import features_of, mixtures, spectra_of
from loquela.recognition.alignment.phoneset import NAMES, SILENCE
from loquela.recognition.alignment.search import best_paths, trace
from loquela.transcript import Token

VOICES = {
    "en/en_US/john/medium/en_US-john-medium": 170,
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium": 130,
    "en/en_GB/cori/high/en_GB-cori-high": 20,
}
WARPS = (0.92, 1.0, 1.08, 1.16, 1.25, 1.35)


@dataclass
class Clip:
    id: str
    speaker: str
    samples: np.ndarray
    words: list
    scores: list = field(default_factory=list)
    """The experts' mean for each phone of each word, from 0 to 2."""
    held_out: bool = False
    warp: float = 1.0
    phones: np.ndarray | None = None
    quality: np.ndarray | None = None

    @property
    def sound(self):
        return Sound(self.samples.astype(np.float32), RATE)


def held_out(index):
    """Every fourth speaker in the order of age. Nothing is trained on them."""
    return set(index.astype({"age": int}).sort_values(["age", "speaker"]).speaker.unique()[1::4])


def speechocean(data):
    folder = data / "speech/speechocean762"
    index = pd.read_csv(folder / "index.csv", dtype=str)
    phones = dict(list(pd.read_csv(folder / "phones.csv", dtype={"utt": str}).groupby("utt")))
    unseen = held_out(index)
    for row in index.itertuples():
        words = [word for _, word in phones[row.utt].groupby("word_index")]
        said = [(tuple(Segment(p, 0, 0, ((NAMES.index(p.rstrip("012")),),)) for p in word.phone),) for word in words]
        samples = Recorded.open(folder / row.file).read().samples.astype(np.float16)
        scores = [word.score_mean.fillna(2).tolist() for word in words]
        yield Clip(row.utt, row.speaker, samples, said, scores, row.speaker in unseen)


def synthetic():
    """Rows of words drawn by their frequency, so that the model cannot lean on grammar."""
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig
    from wordfreq import top_n_list

    rng = random.Random(0)
    vocabulary = [word for word in top_n_list("en", 8000) if word.isalpha() and word.isascii() and len(word) > 1]
    weights = [(rank + 10) ** -0.8 for rank in range(len(vocabulary))]
    for name, count in VOICES.items():
        voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx{e}") for e in ("", ".json")))
        for number in range(count):
            words = rng.choices(vocabulary, weights, k=rng.randint(2, 16))
            config = SynthesisConfig(length_scale=rng.uniform(0.7, 1.05))
            (chunk,) = voice.synthesize(" ".join(words) + rng.choice(".?!"), config)
            samples = Sound(chunk.audio_float_array, chunk.sample_rate).resampled(RATE).samples
            samples = np.pad(samples, RATE // 5) + np.random.default_rng(number).normal(0, 3e-4, len(samples) + 6400)
            said = pronounce([Token(word) for word in words], ENGLISH)
            yield Clip(f"{name}/{number}", name, samples.astype(np.float16), said)


def label(clip, warps):
    """Align a clip with the mixtures alone, under the best of these warps."""
    graph, spectra, model = build_graph(clip.words), spectra_of(clip.sound), mixtures()
    level = np.log(spectra.sum(axis=1) + 1e-12)
    speech = np.where(level > np.percentile(level, 95) - 6, 1, 0.15).astype(np.float32)
    senones = np.r_[model.plain[SILENCE], np.maximum(graph.senone, 0)].astype(np.intp)
    senones, columns = np.unique(senones, return_inverse=True)
    phones = np.where(graph.phone < 0, SILENCE, graph.phone)
    tried = []
    for warp in warps:
        scores = 0.3 * model.score(features_of(spectra, speech, warp), senones)[:, columns]
        scores = np.where(graph.phone < 0, scores[:, :3].max(axis=1, keepdims=True), scores[:, 3:])
        totals, choices = best_paths(np.ascontiguousarray(scores), graph.cost, graph.sources, graph.bounds)
        tried.append((totals[-1], warp, trace(choices, graph.sources, graph.bounds, len(phones) - 1)))
    _, clip.warp, path = max(tried, key=lambda one: one[0])
    clip.phones, places = phones[path], zip(graph.word[path], graph.segment[path], strict=True)
    clip.quality = np.array([clip.scores[w][s] / 2 if clip.scores and s >= 0 else 1 for w, s in places])


def labelled(data):
    """All clips. A speaker's first three choose the warp of the rest."""
    warps = {}
    for clip in [*speechocean(data), *synthetic()]:
        known = warps.setdefault(clip.speaker, [])
        label(clip, WARPS if len(known) < 3 else [float(np.median(known))])
        known.append(clip.warp)
        yield clip
