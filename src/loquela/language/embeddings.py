"""Sentences as unit vectors whose cosine says how alike their meanings are, in any of some fifty languages."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loquela.memory import FORGETFUL, Memory, Recent
from loquela.pretrained.sentence_encoder import PIECES, SENTENCE_ENCODER

Vectors = NDArray[np.float32]

DIMENSIONS = 384
_LONGEST = 128
"""Word pieces, as in the model's training."""
_PIECES_IN_A_BATCH = 512


@cache
def _load() -> tuple[Any, Any]:
    folder = SENTENCE_ENCODER.get()
    import ctranslate2
    from sentencepiece import SentencePieceProcessor

    cutter = SentencePieceProcessor(model_proto=(folder / PIECES).read_bytes())
    return cutter, ctranslate2.Encoder(str(folder), intra_threads=1)


def _numbered(pieces: list[int]) -> list[int]:
    """XLM-R's vocabulary begins with start, padding, end and unknown, so it is one ahead of SentencePiece's."""
    return [0, *(piece + 1 if piece else 3 for piece in pieces[: _LONGEST - 2]), 2]


def embed(texts: Sequence[str], memory: Memory = FORGETFUL) -> Vectors:
    """One row for each text. Raises `ModelUnavailable` where the model cannot be had."""
    if not texts:
        return np.zeros((0, DIMENSIONS), np.float32)
    key = SENTENCE_ENCODER.key, list(texts)
    vectors = memory.recall("embeddings", key, Vectors, lambda: np.stack(_recent.each(texts)))
    _recent.keep(texts, vectors.copy())
    return vectors


def _embed(texts: Sequence[str]) -> list[Vectors]:
    """Texts of one length go together, so that there is no padding and no vector depends on its batch."""
    cutter, encoder = _load()
    pieces, found = {text: _numbered(cutter.encode(text)) for text in texts}, dict[str, Vectors]()
    for length, same in groupby(sorted(texts, key=lambda text: len(pieces[text])), lambda text: len(pieces[text])):
        waiting, size = list(same), _PIECES_IN_A_BATCH // length
        for batch in (waiting[start : start + size] for start in range(0, len(waiting), size)):
            means = np.array(encoder.forward_batch([pieces[text] for text in batch]).last_hidden_state).mean(axis=1)
            found |= zip(batch, means / np.linalg.norm(means, axis=1, keepdims=True), strict=True)
    return [found[text] for text in texts]


_recent = Recent(_embed)
