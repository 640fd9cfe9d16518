import numpy as np
from signals import vowel, wav

from loquela.audio.recorded import Recorded
from loquela.study.cache import Cache
from loquela.study.tracking import track


def test_tracks_without_pitch_never_stand_in_for_those_with_it(study, tmp_path):
    sound, store = Recorded.open(study({"a.wav": wav(vowel(200))}) / "a.wav"), Cache(tmp_path / "cache")
    plain, full, again = (track(sound, "a", store, print, pitch=pitch) for pitch in (False, True, False))
    assert np.isnan(plain.tracks.pitch).all() and abs(np.nanmedian(full.tracks.pitch) - 200) < 1
    assert plain.channel == full.channel and np.array_equal(plain.tracks.intensity, full.tracks.intensity)
    assert np.array_equal(again.tracks.pitch, full.tracks.pitch, equal_nan=True)
