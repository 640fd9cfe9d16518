"""The measures of the `prosody` family: each statistic of each contour, and statistics of those over utterances."""

from dataclasses import replace

import numpy as np

from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.measures.declaration import Measure
from loquela.measures.own_speech import NEEDS
from loquela.stats.describe import describe

_SEMITONE_REFERENCE_HZ = 100
_PEAK_WIDTH_HZ = 10

_KISS, _SHARDA = "Kiss 2017 §6.2.1", "Sharda et al. 2010"
_SPREADS = {
    "mean": "mean",
    "median": "median",
    "min": "minimum",
    "max": "maximum",
    "p10": "10th percentile",
    "p90": "90th percentile",
    "sd": "standard deviation",
    "iqr": "interquartile range",
    "mad": "median absolute deviation",
}
_QUARTILES = {"p25": "lower quartile", "p75": "upper quartile"}
_RELATIVE = {"cov": "SD over mean", "cov_iqr": "IQR over median", "cov_mad": "MAD over median"}
_SHAPES = {
    "skew": "skewness",
    "robust_skew": "quartile skewness",
    "log_kurtosis": "signed log of excess kurtosis",
    "log_robust_kurtosis": "signed log of octile excess kurtosis",
}
_CONTOURS = (
    ("f0", "hz", "Pitch", "Hz", "the fundamental frequency in Hz"),
    (
        "f0",
        "st",
        "Pitch in semitones",
        "semitones",
        f"the fundamental frequency in semitones re {_SEMITONE_REFERENCE_HZ} Hz",
    ),
    ("intensity", "db", "Intensity", "dB", "log RMS intensity in dB re full scale, which depends on the microphone"),
)
_HEADLINES = {
    "f0_median_hz": ("Typical pitch", "How high the voice is: half of the speech lies above this, half below."),
    "f0_iqr_st": ("Pitch variation", "The span of the middle half of the pitch values. Low sounds monotone."),
    "intensity_sd_db": ("Loudness variation", "How much the voice's level varies. Moving about the room adds to it."),
}

_STATISTICS: dict[str, tuple[int, str]] = {}
"""For each measure, the contour (Hz, semitones, dB) and its statistic."""
_OF_FRAMES = []
_SIGNED = set()
"""Those that can be negative, or have no true zero."""
for _row, (_quantity, _suffix, _label, _unit, _meaning) in enumerate(_CONTOURS):
    # Semitones and decibels have no true zero, so a ratio to their mean says nothing.
    for _key, _words in (_SPREADS | _QUARTILES | (_RELATIVE if _suffix == "hz" else {}) | _SHAPES).items():
        _name = f"{_quantity}_{_key}_{_suffix}"
        _STATISTICS[_name] = (_row, _key)
        if _key not in ("sd", "iqr", "mad") and (_suffix != "hz" or _key in _SHAPES):
            _SIGNED.add(_name)
        _title, _headline = _HEADLINES.get(_name, (f"{_label}, {_words}", ""))
        _OF_FRAMES.append(
            Measure(
                _name,
                _title,
                "ratio" if _key in _RELATIVE | _SHAPES else _unit,
                f"The {_words} of {_meaning}, over voiced frames.",
                "Lee et al. §3.2" if _key in _QUARTILES else _KISS,
                NEEDS,
                per_utterance=True,
                headline=_headline,
            )
        )

# fmt: off
PER_UTTERANCE = (
    *_OF_FRAMES,
    Measure("f0_range_hz", "Pitch range", "Hz", "The highest pitch less the lowest.", _SHARDA, NEEDS,
            per_utterance=True),
    Measure("f0_range_st", "Pitch range in semitones", "semitones", "The highest pitch over the lowest.", _SHARDA,
            NEEDS, per_utterance=True),
    Measure("f0_histogram_peak", "Peak of the pitch histogram", "ratio",
            f"The largest share of voiced frames that lie within {_PEAK_WIDTH_HZ} Hz of each other; high is monotone.",
            "Bonneh et al. 2011", NEEDS, per_utterance=True),
    Measure("f0_excursion_st_per_s", "Pitch excursion", "semitones/s",
            "The range in semitones over the time from the utterance's first voiced frame to its last.", _SHARDA,
            NEEDS, per_sample=False, per_utterance=True),
)
_AMOUNTS = (
    Measure("voiced_s", "Voiced speech measured", "s", "The duration of the voiced frames that were measured.",
            needs=NEEDS, per_utterance=True, grows=True, about_recording=True),
    Measure("prosody_utterances", "Utterances measured for pitch", "count",
            "Utterances with enough voiced speech of their own to be measured one by one.", needs=NEEDS, grows=True,
            about_recording=True),
)
# fmt: on

OVER_UTTERANCES = {
    f"{base.name}_utt_{key}": (row, key)
    for row, base in enumerate(PER_UTTERANCE)
    for key in _SPREADS | ({} if base.name in _SIGNED else _RELATIVE)
}
"""For each measure, the index of its per-utterance measure and the statistic taken of that."""


def _over_utterances(name: str, base: Measure, key: str) -> Measure:
    words = (_SPREADS | _RELATIVE)[key]
    return replace(
        base,
        name=name,
        label=f"{base.label}: {words} over utterances",
        unit="ratio" if key in _RELATIVE else base.unit,
        definition=f"The {words}, over utterances, of {base.name}.",
        needs="audio, and three timed utterances",
        per_sample=True,
        per_utterance=False,
        headline="",
        base=(base.name, words),
    )


MEASURES = (
    *_AMOUNTS,
    *PER_UTTERANCE,
    *(_over_utterances(name, PER_UTTERANCE[row], key) for name, (row, key) in OVER_UTTERANCES.items()),
)


def of_frames(pitch: Floats, intensity: Floats, *, span_s: float | None = None) -> dict[str, float]:
    """The measures of some voiced frames. `span_s` is from the first to the last, where they are one utterance's."""
    hertz = np.sort(pitch).astype(np.float64)
    described = describe([hertz, 12 * np.log2(hertz / _SEMITONE_REFERENCE_HZ), intensity])
    values = {name: float(described[key][row]) for name, (row, key) in _STATISTICS.items()}
    within_width = np.searchsorted(hertz, hertz + _PEAK_WIDTH_HZ) - np.arange(len(hertz))
    values |= {
        "f0_range_hz": values["f0_max_hz"] - values["f0_min_hz"],
        "f0_range_st": values["f0_max_st"] - values["f0_min_st"],
        "f0_histogram_peak": float(within_width.max() / len(hertz)),
        "voiced_s": len(hertz) / FRAMES_PER_SECOND,
    }
    return values if span_s is None else values | {"f0_excursion_st_per_s": values["f0_range_st"] / span_s}
