import io
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from scipy.signal import resample
from signals import encoded, noise, silence, vowel, wav

from loquela import LoquelaError
from loquela.audio.media import Media
from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE


def decode(study, name, data):
    media = Media(study({name: data}) / name)
    return media, np.concatenate(list(media.blocks()))


def onset(samples):
    return np.flatnonzero(np.abs(samples[:, 0]) > 0.1)[0] / RATE


LATE_TONE = np.concatenate([silence(1, 48_000), vowel(300, rate=48_000)])


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("a.mp3", "mp3", "libmp3lame"),
        ("a.m4a", "ipod", "aac"),
        ("a.opus", "opus", "libopus"),
        ("a.flac", "flac", "flac"),
    ],
)
def test_every_codec_keeps_the_clock(study, name, container, codec):
    media, samples = decode(study, name, encoded(LATE_TONE, container, codec))
    assert onset(samples) == pytest.approx(1, abs=0.003)
    assert (media.duration_s, media.problems) == (pytest.approx(2, abs=0.03), [])


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [("a.mov", "mov", "pcm_s16le"), ("a.mkv", "matroska", "flac"), ("a.mp4", "mp4", "aac")],
)
def test_sound_that_starts_after_the_picture(study, name, container, codec):
    _, samples = decode(study, name, encoded(LATE_TONE, container, codec, video_lead_s=0.5))
    assert onset(samples) == pytest.approx(1.5, abs=0.003)


@pytest.mark.parametrize("channels", [1, 2, 6, 10])
def test_channels_stay_apart(study, channels):
    levels = np.linspace(0.1, 0.5, channels)
    _, samples = decode(study, "a.wav", wav(vowel(200, level=1)[:, None] * levels))
    assert np.abs(samples).max(axis=0) == pytest.approx(levels, abs=0.001)


def test_any_stretch_of_any_channel_can_be_read(study):
    both = np.random.default_rng(0).uniform(-0.5, 0.5, (3 * RATE, 2)).astype(np.float32)
    recorded = Recorded.open(study({"a.wav": wav(both, subtype="FLOAT")}) / "a.wav")
    np.testing.assert_array_equal(recorded.through(1).read(2, 9).samples, both[2 * RATE :, 1])
    np.testing.assert_allclose(recorded.read(-1, 1).samples, both[:RATE].mean(axis=1), atol=1e-7)
    assert len(recorded.read(5, 6).samples) == 0


def test_bandwidth_shows_sound_that_was_resampled_upwards(study):
    media, _ = decode(study, "a.wav", wav(resample(noise(2, 0.1), 6 * RATE), rate=3 * RATE))
    assert (media.rate, media.bandwidth_hz) == (48_000, pytest.approx(8000, abs=300))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"participant,age\n" * 50, "not audio or video"),
        (wav(vowel(200))[:44], "no sound"),
        (b"ffconcat version 1.0\nfile other.wav\n", "not audio or video"),
    ],
    ids=range(4),
)
def test_what_is_not_sound_is_refused(study, data, cause):
    study({"other.wav": wav(vowel(200))})
    with pytest.raises(LoquelaError, match=cause):
        decode(study, "a.wav", data)


@pytest.mark.parametrize("format", ["WAV", "FLAC", "MP3"])
def test_a_cut_off_file_is_named_and_what_is_left_is_read(study, format):
    data = wav(noise(6, 0.1), format=format, subtype=None)
    media, samples = decode(study, f"a.{format.lower()}", data[: len(data) // 2])
    assert "cut off" in media.problems[0].cause
    assert len(samples) / RATE == pytest.approx(3, abs=0.4)


def test_damage_in_the_middle_is_named_and_the_clock_runs_on(study):
    data = bytearray(
        encoded(np.concatenate([silence(3, 48_000), vowel(300, rate=48_000)]) + 1e-3 * noise(12, 1), "ipod", "aac")
    )
    data[4000:6000] = b"\xff" * 2000
    media, samples = decode(study, "a.m4a", bytes(data))
    assert "damaged" in media.problems[0].cause
    assert onset(samples) == pytest.approx(3, abs=0.03)


def test_a_file_with_another_formats_extension_is_read_by_its_content(study):
    assert decode(study, "a.wav", encoded(LATE_TONE, "mp3", "libmp3lame"))[0].codec == "mp3"


def test_tags_that_are_not_utf8_do_not_matter(study):
    plain = wav(vowel(200))
    tag = b"LIST\x12\0\0\0INFOINAM\x06\0\0\0K\xf6ln\0\0"
    data = b"RIFF" + (len(plain) + len(tag) - 8).to_bytes(4, "little") + plain[8:36] + tag + plain[36:]
    assert decode(study, "a.wav", data)[0].duration_s == 1


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "FLOAT", "ULAW", "IMA_ADPCM"])
def test_every_kind_of_wav_holds_the_same_sound(study, subtype):
    _, samples = decode(study, "a.WAV", wav(sound := vowel(200), subtype=subtype))
    assert np.abs(samples[200:RATE, 0] - sound[200:]).mean() < 0.01


@pytest.mark.parametrize("stated", [0, 8000, 2**32 - 37])
def test_a_wav_whose_recorder_never_wrote_its_length_is_read_to_the_end(study, stated):
    data = bytearray(wav(noise(3, 0.1)))
    data[4:8], data[40:44] = struct.pack("<I", stated + 36), struct.pack("<I", stated)
    assert decode(study, "a.wav", bytes(data))[0].duration_s == 3


def test_a_large_tag_after_a_wav_is_not_sound(study):
    media, _ = decode(study, "a.wav", wav(noise(3, 0.1)) + b"ID3\3" + b"picture" * 9000)
    assert (media.duration_s, media.problems) == (3, [])


def tracks(container, *sounds, default=0, starts_s=(0,)):
    """A file with a track for each sound, which is repeated at each start."""
    out = io.BytesIO()
    with av.open(out, "w", format=container) as file:
        streams = [file.add_stream("pcm_s16le", rate=RATE, layout="mono") for _ in sounds]
        streams[default].disposition = av.stream.Disposition.default
        for start in starts_s:
            for stream, sound in zip(streams, sounds, strict=True):
                frame = av.AudioFrame.from_ndarray(sound.astype(np.float32)[None], format="flt", layout="mono")
                frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), start * RATE
                file.mux(stream.encode(frame))
    return out.getvalue()


def test_of_several_tracks_the_one_that_a_player_plays(study):
    media, samples = decode(study, "a.mkv", tracks("matroska", silence(1), vowel(200), default=1))
    assert (samples.any(), "only track 2" in media.problems[0].cause) == (True, True)


def test_a_track_that_cannot_be_decoded_is_passed_over(study):
    media, samples = decode(study, "a.mov", tracks("mov", silence(1), vowel(200)).replace(b"sowt", b"apac", 1))
    assert (samples.any(), media.problems) == (True, [])


def test_a_cut_off_webm_is_named(study):
    data = encoded(noise(12, 0.1), "webm", "libopus")
    assert "cut off" in decode(study, "a.webm", data[: len(data) // 2])[0].problems[0].cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tracks("matroska", vowel(200), starts_s=(0, 40 * 3600)), "without sound"),
        (tracks("matroska", vowel(200), starts_s=range(0, 50 * 3600, 1800)), "longer than 48 hours"),
        (wav(np.zeros((100, 33))), "33 channels"),
        (wav(vowel(200), rate=1000), "at 1000 Hz"),
        (wav(vowel(200) * 32767, subtype="FLOAT"), "beyond full scale"),
    ],
    ids=range(5),
)
def test_sound_past_a_limit_is_refused(study, data, cause):
    with pytest.raises(LoquelaError, match=cause):
        decode(study, "a.mkv", data)
