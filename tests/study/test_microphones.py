import numpy as np
import pytest
from dialogues import dialogue, hiss, wav_of

from loquela.audio.sound import RATE
from loquela.study.cache import Cache
from loquela.study.microphones import best_microphone


@pytest.fixture
def choose(study):
    speech = dialogue()[0][: 12 * RATE] / np.abs(dialogue()[0]).max()
    root = study(
        {
            "clipped": wav_of(np.clip(6 * speech, -1, 1)),
            "clipped more": wav_of(np.clip(30 * speech, -1, 1)),
            "quiet": wav_of(0.1 * speech + hiss(12, 0.0002)),
            "turned up": wav_of(0.8 * speech + hiss(12, 0.0016)),
            "noisy": wav_of(0.8 * speech + hiss(12, 0.03)),
            "stopped early": wav_of(0.8 * speech[: 5 * RATE]),
            "dead": wav_of(0 * speech),
            "broken": b"no sound",
        }
    )
    return lambda *names: names[best_microphone([root / name for name in names], Cache.of(root))]


@pytest.mark.parametrize("worse", ["clipped", "noisy", "stopped early", "dead", "broken"])
def test_a_clear_quiet_microphone_beats(choose, worse):
    assert choose(worse, "quiet") == choose("quiet", worse) == "quiet"


def test_of_clipped_microphones_the_least_clipped_is_taken(choose):
    assert choose("clipped more", "clipped", "dead") == "clipped"


def test_gain_alone_does_not_change_the_choice(choose):
    assert (choose("quiet", "turned up"), choose("turned up", "quiet")) == ("quiet", "turned up")
