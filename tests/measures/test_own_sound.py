import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import chat
from signals import noise, silence
from voices import sound, syllables, voice

from loquela.audio.recorded import Recorded
from loquela.audio.tracks import Tracks
from loquela.formats.chat.reader import read_chat
from loquela.language import language_named
from loquela.measures.declaration import Missing, Sample
from loquela.measures.families import PARTS
from loquela.measures.own_sound import OwnSound, own_sound
from loquela.study.tracking import track_piece

TURNS = st.lists(
    st.tuples(st.sampled_from(["CHI", "CHI", "EXA"]), st.integers(0, 3600), st.integers(1, 200)), min_size=1, max_size=8
)


@pytest.fixture(scope="module")
def sample_with():
    parts = (voice(200, 0.9), silence(0.4), syllables(5), noise(0.5, 0.02), voice(500, 0.12), silence(0.3))
    recorded = Recorded.of(sound(*parts * 10, voice(90, 1.234)))
    tracks = track_piece(recorded, 0)

    def make(turns):
        lines = [f"{who}: xxx . {start / 100}-{(start + length) / 100}" for who, start, length in turns]
        return Sample(read_chat(chat(*lines)), "CHI", language_named("en"), "clan", tracks, sound=recorded)

    return make


@settings(max_examples=60)
@given(turns=TURNS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_turns_give_finite_values_or_reasons(sample_with, turns):
    sample = sample_with(turns)
    for part in (PARTS[name] for name in ("voice", "formants", "spectrum", "nuclei", "prosody")):
        evidence, columns = part.observe(sample)
        values = {} if isinstance(evidence, Missing) else part.pool([evidence])
        cells = [*values.values(), *(cell for column in columns.values() for cell in column)]
        assert all(math.isfinite(cell) for cell in cells if isinstance(cell, float))
        declared = {m.name for m in part.measures if m.per_sample}
        assert not values or {name for name in declared if not name.endswith("caution")} <= values.keys() <= declared


def test_a_whispers_stray_pitch_is_no_voice_but_a_voice_beside_loud_noise_is():
    def prosody(*runs):
        pitch = np.full(300, np.nan, np.float32)
        pitch[np.r_[runs]] = 80
        tracks = Tracks(pitch, np.full(300, -30, np.float32), np.zeros((0, 300), np.float32))
        sample = Sample(read_chat(chat("CHI: hi . 0-3")), "CHI", language_named("en"), "clan", tracks)
        return PARTS["prosody"].observe(sample)[0]

    assert "whispered" in prosody(slice(20, 28), slice(100, 110), slice(200, 206)).cause
    assert len(prosody(slice(20, 44)).pitch) == 24


@settings(max_examples=40)
@given(turns=TURNS)
def test_pieces_hold_each_wanted_frame_once(sample_with, turns):
    own = own_sound(sample_with([("CHI", 0, 3440), *turns]))
    assert isinstance(own, OwnSound)
    pieces = list(own.pieces(own.own))
    assert np.array_equal(
        np.concatenate([piece.span.start + piece.frames for piece in pieces]), np.flatnonzero(own.own)
    )
    assert all(piece.sound.frame_count == piece.span.stop - piece.span.start for piece in pieces)
