"""Whisper's encoder (Radford et al. 2022), run on as little sound as there is."""

import numpy as np

from loquela.audio.mel import log_mel
from loquela.audio.sound import Floats, Sound
from loquela.pretrained.phone_encoder import PHONE_ENCODER
from loquela.recognition.runtime import session_of
from loquela.threads import MOST, cores

HOP_S = 0.02
"""Row `i` of a layer is centred on `i * HOP_S` seconds."""

_FAINTEST_PEAK = 1e-3
_LOUDEST = 1.3
"""What the loudest band is brought to on Whisper's scale, so that a recording's gain changes nothing."""


def encode(sound: Sound) -> Floats:
    """The last three layers side by side, each standardised, for up to 30 s of sound."""
    (rows,) = session_of(PHONE_ENCODER.get() / "model.onnx", min(cores(), MOST)).run(
        None, {"bands": _bands(sound)[None]}
    )
    return np.asarray(rows[0])


def _bands(sound: Sound) -> Floats:
    """Whisper's input: 80 mel bands every 10 ms, over 80 dB."""
    peak = max(np.abs(sound.samples).max(), np.float32(_FAINTEST_PEAK))
    levels = log_mel(Sound(sound.samples / peak, sound.rate), bands=80)
    return np.asarray(np.maximum(levels - max(levels.max(), -60), -80) / 40 + np.float32(_LOUDEST))
