"""Whisper on CTranslate2: from up to 30 s of sound to words with times and confidences."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from msgspec import Struct
from tokenizers import Tokenizer

from loquela.audio.sound import RATE, Floats

LONGEST_S = 30

_FRAME = 160
_POSITIONS_PER_S = 50
_MOST_TOKENS = 448
_BEAMS = 5
_TOKENS_PER_S = 14
"""Above the fastest speech, in Korean too. It cuts a decoder's loop short."""
_DIGIT = re.compile("[0-9]")
_SPELT_OUT = ("en", "de", "fr")
"""Here Whisper may write no digits: "5247" would count as one word, whatever was said. In Korean that loses words."""
_UNSPACED = ("zh", "ja", "th", "lo", "my", "yue")


class Word(Struct, frozen=True):
    text: str
    """With its punctuation."""
    start: float
    end: float
    confidence: float


class Reading(Struct, frozen=True):
    words: list[Word]
    finished: bool
    """False where the decoder was stopped before it came to an end."""


class Encoded(Struct, frozen=True):
    states: Any
    durations_s: list[float]


class Recogniser:
    def __init__(self, folder: Path, at_once: int, threads: int, device: str) -> None:
        """It takes `at_once` calls side by side, each on so many threads."""
        kind = "int8" if device == "cpu" else "auto"
        self._model = ctranslate2.models.Whisper(
            str(folder), device, compute_type=kind, inter_threads=at_once, intra_threads=threads
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._features = FeatureExtractor(self._model.n_mels)
        self._end = self._id("endoftext")
        vocabulary = self._tokenizer.get_vocab(with_added_tokens=False)
        self._digits = sorted(id for text, id in vocabulary.items() if id < self._end and _DIGIT.search(text))

    def _id(self, special: str) -> Any:
        return self._tokenizer.token_to_id(f"<|{special}|>")

    def knows(self, language: str) -> bool:
        return self._id(language) is not None if self._model.is_multilingual else language == "en"

    def encode(self, sounds: Sequence[Floats], context_s: float = LONGEST_S) -> Encoded:
        """Each sound is padded to the context. Whisper was trained on 30 s, and time goes by the context."""
        frames = 2 * math.ceil(context_s * _POSITIONS_PER_S)
        padded = (np.pad(sound, (0, frames * _FRAME - len(sound))) for sound in sounds)
        features = np.ascontiguousarray([self._features(sound, padding=0) for sound in padded], np.float32)
        states = self._model.encode(ctranslate2.StorageView.from_array(features))
        return Encoded(states, [len(sound) / RATE for sound in sounds])

    def languages(self, encoded: Encoded) -> list[dict[str, float]]:
        """For each sound, the probability of each language."""
        if not self._model.is_multilingual:
            return [{"en": 1.0}] * len(encoded.durations_s)
        return [{token[2:-2]: p for token, p in found} for found in self._model.detect_language(encoded.states)]

    def read(self, encoded: Encoded, language: str, prompt: str = "") -> list[Reading]:
        """Timestamps are decoded and then dropped: without them, a prompt makes whole sentences vanish."""
        task = [self._id(language), self._id("transcribe")] if self._model.is_multilingual else []
        start = [self._id("startoftranscript"), *task]
        said = self._tokenizer.encode(f" {prompt}", add_special_tokens=False).ids
        before = [self._id("startofprev"), *said, *start] if prompt else start
        most = min(_MOST_TOKENS - len(before) - 1, 12 + round(_TOKENS_PER_S * max(encoded.durations_s)))
        # CTranslate2 writes at most half of max_length, and counts the prompt within the whole.
        length = max(2 * most, most + len(before))
        results = self._model.generate(
            encoded.states,
            [before] * len(encoded.durations_s),
            beam_size=_BEAMS,
            max_length=length,
            suppress_tokens=[-1, *self._digits * (language in _SPELT_OUT)],  # -1 stands for the model's own list
        )
        written = [result.sequences_ids[0] for result in results]
        texts = [[token for token in tokens if token < self._end] for tokens in written]
        frames = [max(16, round(2 * _POSITIONS_PER_S * duration)) for duration in encoded.durations_s]
        aligned = self._model.align(encoded.states, start, [text or said for text in texts], frames)
        return [
            Reading(self._words(text, alignment, language) if text else [], len(tokens) < most)
            for tokens, text, alignment in zip(written, texts, aligned, strict=True)
        ]

    def _words(self, tokens: list[int], alignment: Any, language: str) -> list[Word]:
        """A token lasts until attention moves on to the next. Punctuation takes no part in times or confidences."""
        rows, positions = np.transpose(alignment.alignments)
        entered = np.minimum(np.searchsorted(rows, np.arange(len(tokens) + 1)), len(rows) - 1)
        times = (positions[entered] / _POSITIONS_PER_S).tolist()
        pieces = [self._tokenizer.decode([token]) for token in tokens]
        starts = [0]
        for index in range(1, len(tokens)):
            if pieces[index].startswith(" ") or (
                language in _UNSPACED and "\ufffd" not in self._tokenizer.decode(tokens[starts[-1] : index])
            ):
                starts.append(index)
        words = []
        for start, stop in zip(starts, [*starts[1:], len(tokens)], strict=True):
            spoken = [i for i in range(start, stop) if any(c.isalnum() or c == "\ufffd" for c in pieces[i])] or [start]
            confidence = min(alignment.text_token_probs[index] for index in spoken)
            if text := self._tokenizer.decode(tokens[start:stop]).replace("\ufffd", "").strip():
                words.append(Word(text, times[spoken[0]], times[spoken[-1] + 1], confidence))
        return words


@lru_cache(maxsize=1)
def load_recogniser(folder: Path, at_once: int, threads: int) -> Recogniser:
    """On a CUDA device if there is one and its libraries load, which only running the model shows."""
    if ctranslate2.get_cuda_device_count():
        try:
            recogniser = Recogniser(folder, 1, threads, "cuda")
            recogniser.encode([np.zeros(RATE, np.float32)], 1)
        except (RuntimeError, ValueError):
            pass
        else:
            return recogniser
    return Recogniser(folder, at_once, threads, "cpu")
