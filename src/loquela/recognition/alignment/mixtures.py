"""CMU Sphinx's English triphone model, read from the pocketsphinx package and scored with matrix products.

It is a tied mixture: each phone has 128 Gaussians for each of the cepstra, their slopes and their curvatures, and each
state of a triphone (a senone) weighs its phone's Gaussians in its own way.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from loquela.audio.sound import RATE, Floats, Sound
from loquela.audio.spectra import HERTZ, power_spectra
from loquela.recognition.alignment.lexicon import sphinx_folder
from loquela.recognition.alignment.phoneset import NAMES

INSIDE, FIRST, LAST, ALONE = range(4)
"""A phone's place in its word."""

_STREAMS, _GAUSSIANS, _CEPSTRA, _BANDS = 3, 128, 13, 25
_WINDOW = np.hamming(410).astype(np.float32)
_DYNAMIC_RANGE = 1e-5
_BATCH = 200


class Mixtures:
    def __init__(self) -> None:
        folder = sphinx_folder() / "en-us"
        names, phones, sequences = _definition((folder / "mdef").read_bytes())
        theirs = np.array([names.index(name) for name in NAMES])
        self.plain: NDArray[np.int16] = sequences[phones["sequence"][theirs]]
        """The three senones of each phone out of context."""
        table = np.full((4, *[len(names)] * 3), -1)
        table[tuple(phones["context"][len(names) :].T)] = phones["sequence"][len(names) :]
        table = table[np.ix_(np.arange(4), theirs, theirs, theirs)]
        for other in (*table.copy(), phones["sequence"][theirs][:, None, None]):
            table = np.where(table < 0, other, table)
        self.triphones: NDArray[np.int16] = sequences[table]
        """The three senones by place in the word, phone, phone before and phone after."""
        self.phone_of = np.zeros(sequences.max() + 1, np.intp)
        self.phone_of[self.triphones] = np.arange(len(NAMES))[:, None, None, None]
        self.phone_of[self.plain] = np.arange(len(NAMES))[:, None]

        shape = (len(names), _STREAMS, _GAUSSIANS, _CEPSTRA)
        means, variances = (
            np.frombuffer((folder / name).read_bytes()[-4 * np.prod(shape) - 4 : -4], "<f4").reshape(shape)[theirs]
            for name in ("means", "variances")
        )
        precisions = 1 / np.maximum(variances, 1e-4)
        constant = 0.5 * (np.log(precisions) - means**2 * precisions).sum(-1, keepdims=True)
        self.gaussians = np.concatenate([-precisions / 2, means * precisions, constant], axis=-1)
        """By phone and stream: what gives log densities when it multiplies the squares, the features and 1."""
        coded = np.frombuffer((folder / "sendump").read_bytes()[-_STREAMS * _GAUSSIANS * len(self.phone_of) :], "u1")
        weights = (1.0001 ** (-1024.0 * np.arange(256))).astype(np.float32)[coded]
        self.weights = np.ascontiguousarray(weights.reshape(_STREAMS, _GAUSSIANS, -1).transpose(0, 2, 1))

    def score(self, features: Floats, senones: NDArray[np.intp]) -> Floats:
        """Log likelihoods: a row for each frame, a column for each senone."""
        powers = _powers(features.T.reshape(_STREAMS, _CEPSTRA, -1))
        scores = np.empty((len(senones), len(features)), np.float32)
        for phone in np.unique(self.phone_of[senones]):
            own = np.flatnonzero(self.phone_of[senones] == phone)
            weights = self.weights[:, senones[own]]
            for start in range(0, len(features), _BATCH):
                part = slice(start, start + _BATCH)
                scores[own, part] = _mixed(self.gaussians[phone] @ powers[..., part], weights)
        return scores.T

    def score_as(self, features: Floats, phones: NDArray[np.intp]) -> Floats:
        """Of features by frame, feature and version, each frame as its own phone's best state: by frame and version."""
        powers = _powers(features.reshape(len(features), _STREAMS, _CEPSTRA, -1))
        weights = self.weights[:, self.plain[phones]].swapaxes(0, 1)
        densities = powers.mT @ self.gaussians[phones].mT  # the long axis last, for speed
        return np.asarray(_mixed(densities.mT, weights).max(axis=1))


def _powers(streams: Floats) -> Floats:
    return np.concatenate([streams**2, streams, np.ones_like(streams[..., :1, :])], axis=-2)


def _mixed(densities: Floats, weights: Floats) -> Floats:
    """By senone and column, from log densities by stream, Gaussian and column, which are used up."""
    peak = densities.max(axis=-2, keepdims=True)
    densities -= peak
    np.exp(np.maximum(densities, -50, out=densities), out=densities)
    return np.asarray((np.log(weights @ densities) + peak).sum(axis=-3))


@cache
def mixtures() -> Mixtures:
    return Mixtures()


def _definition(data: bytes) -> tuple[list[str], NDArray[np.void], NDArray[np.int16]]:
    """The names of the phones, the triphones and their senones, as the head of the `mdef` file describes them."""
    at = 12 + int.from_bytes(data[8:12], "little")
    plain, count, states, *_, sequences, _, nodes, _ = np.frombuffer(data, "<i4", 10, at).tolist()
    names = data[at + 40 : at + 1000].decode("latin-1").split("\0")[:plain]
    at = -(-(at + 40 + sum(len(name) + 1 for name in names)) // 4) * 4 + 8 * nodes
    phones = np.frombuffer(data, [("sequence", "<i4"), ("transitions", "<i4"), ("context", "u1", 4)], count, at)
    return names, phones, np.frombuffer(data, "<i2", sequences * states, at + phones.nbytes + 4).reshape(-1, states)


def spectra_of(sound: Sound) -> Floats:
    emphasised = np.concatenate([sound.samples[:1] * 0, sound.samples[1:] - np.float32(0.97) * sound.samples[:-1]])
    return np.concatenate(list(power_spectra(Sound(emphasised, RATE), window=_WINDOW)))


def features_of(spectra: Floats, speech: Floats, warp: float) -> Floats:
    """The model's 39 features. Their mean is taken with the weights `speech`; `warp` is above 1 for a small head."""
    bands = spectra @ _filters(warp)
    cepstra = np.log(bands + _DYNAMIC_RANGE * bands.max() + np.float32(1e-20)) @ _cosines()
    cepstra -= speech @ cepstra / speech.sum()
    padded = cepstra[np.clip(np.arange(-3, len(cepstra) + 3), 0, len(cepstra) - 1)]
    slopes = padded[4:] - padded[:-4]
    return np.concatenate([cepstra, slopes[1:-1], slopes[2:] - slopes[:-2]], axis=1)


@cache
def _filters(warp: float) -> Floats:
    low, high = np.log1p(np.array([130, 6800]) / 700)
    edges = 700 * np.expm1(np.linspace(low, high, _BANDS + 2))
    edges = np.interp(edges, [0, 4800, 6800], [0, 4800 * warp, min(6800 * warp, 7800)])
    triangles = np.transpose([np.interp(HERTZ, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)])
    return np.asarray(triangles / triangles.sum(axis=0), np.float32)


@cache
def _cosines() -> Floats:
    lifter = 1 + 11 * np.sin(np.pi * np.arange(_CEPSTRA) / 22)
    return np.asarray(fft.dct(np.eye(_BANDS), norm="ortho")[:, :_CEPSTRA] * lifter, np.float32)
