"""Synthetic speech in any language from eSpeak NG, which also says when each word begins."""

import ctypes
from functools import cache

import espeakng_loader
import numpy as np

from loquela.audio.sound import RATE, Sound

_WORD, _SYNCHRONOUS, _UTF8, _SPEED = 1, 2, 1, 1


class _Event(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int) for name in ("type", "identifier", "text_position", "length", "milliseconds", "sample")),
        ("user_data", ctypes.c_void_p),
        ("id", ctypes.c_void_p),
    ]


_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event))


@cache
def _library():
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    return library, library.espeak_Initialize(_SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), 0)


def speak(text, voice="en-us", *, words_per_minute=150, lead_s=0.4):
    """The sound, with faint noise before and after it, and the time at which each word begins."""
    (library, rate), blocks, starts = _library(), [], []

    @_Callback
    def hear(samples, count, events):
        blocks.append(np.array(samples[:count] if count else [], np.float32) / 32768)
        for event in events:
            if not event.type:
                return 0
            starts.extend([lead_s + event.milliseconds / 1000] * (event.type == _WORD))
        return 0

    library.espeak_SetSynthCallback(hear)
    library.espeak_SetVoiceByName(voice.encode())
    library.espeak_SetParameter(_SPEED, words_per_minute, 0)
    data = text.encode() + b"\0"
    library.espeak_Synth(data, ctypes.c_size_t(len(data)), 0, 0, 0, _UTF8, None, None)
    samples = np.pad(Sound(np.concatenate(blocks), rate).resampled(RATE).samples, round(lead_s * RATE))
    return Sound(samples + np.random.default_rng(0).normal(0, 3e-4, len(samples)).astype(np.float32), RATE), starts
