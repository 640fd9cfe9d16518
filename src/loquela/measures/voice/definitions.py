"""The measures of the `voice` family, and their formulas."""

from dataclasses import replace

from loquela.measures.declaration import Measure
from loquela.measures.own_sound import MINIMUM
from loquela.measures.own_speech import NEEDS

_LEE, _PRAAT = "Lee et al. §3.2", "Praat's voice report"
_CPP = "Hillenbrand and Houde 1996; Lee et al. §3.2"

# fmt: off
_OF_VOICE = (
    Measure("jitter_local_pct", "Jitter", "%",
            "The mean difference between consecutive periods, over the mean period.", _LEE, per_utterance=True),
    Measure("jitter_rap_pct", "Jitter over three periods", "%",
            "The mean distance of a period from the mean of the three around it, over the mean period.", _PRAAT),
    Measure("jitter_ppq5_pct", "Jitter over five periods", "%",
            "The mean distance of a period from the mean of the five around it, over the mean period.", _PRAAT),
    Measure("shimmer_local_pct", "Shimmer", "%",
            "The mean difference between the amplitudes of consecutive periods, over the mean amplitude.", _LEE,
            per_utterance=True),
    Measure("shimmer_local_db", "Shimmer in decibels", "dB",
            "The mean difference between the levels of consecutive periods.", _PRAAT),
    *(Measure(f"shimmer_apq{points}_pct", f"Shimmer over {words} periods", "%",
              f"The mean distance of an amplitude from the mean of the {words} around it, over the mean amplitude.",
              _PRAAT) for points, words in ((3, "three"), (5, "five"), (11, "eleven"))),
    Measure("hnr_db", "Harmonics-to-noise ratio", "dB",
            "The periodic part of the sound over the rest, averaged over the frames that are not silent.",
            "Boersma 1993; Lee et al. §3.2", per_utterance=True),
    Measure("cpps_db", "Smoothed cepstral peak prominence", "dB",
            "The height of the smoothed cepstrum's peak over its trend, averaged over all frames, pauses included.",
            _CPP, per_utterance=True),
    Measure("cpps_voiced_db", "Clarity of the voice (CPPS)", "dB",
            "The same as cpps_db over voiced frames only, so that pauses do not lower it.", _CPP,
            headline="How clear the voice's tone is. Breathy or rough voices score lower, and so do noisy rooms."),
    Measure("cpp_db", "Cepstral peak prominence", "dB", "The same as cpps_db without smoothing.", _CPP),
    Measure("cpp_voiced_db", "Cepstral peak prominence of voiced speech", "dB",
            "The same as cpps_voiced_db without smoothing.", _CPP),
    Measure("voice_breaks", "Voice breaks", "count",
            "Gaps of more than 1.25 longest periods between pulses. In speech, consonants and pauses make them too.",
            _LEE, grows=True),
    Measure("voice_breaks_pct", "Time in voice breaks", "%",
            "The duration of the voice breaks over that of the speaker's utterances.", _LEE),
)
_OF_RECORDING = (
    Measure("snr_db", "Signal-to-noise ratio", "dB", "The level of voiced speech over the steady noise in pauses."),
    Measure("clipped_pct", "Clipping", "%", "The share of voiced frames in which a peak is cut flat."),
    Measure("reverberation_s", "Reverberation time", "s",
            "An estimate of the time that sound takes to fall by 60 dB; at least 0.1."),
    Measure("clarity_db", "Clarity of the room (C50)", "dB",
            "An estimate of the sound that arrives within 50 ms over that which comes later; at most 30."),
    Measure("hum_db", "Mains hum", "dB",
            "How far the strongest harmonic of 50 or 60 Hz stands out from the noise beside it, in pauses."),
)
_CAUTION = Measure(
    "voice_caution", "Caution on the voice measures", "text",
    "What in the recording distorts the voice measures: noise, reverberation, clipping, narrow band or compression.",
    needs=NEEDS, about_recording=True,
)
# fmt: on

FORMULAS: dict[str, tuple[str, str | None]] = {
    "jitter_local_pct": ("period_step", "period"),
    "jitter_rap_pct": ("period_of_3", "period"),
    "jitter_ppq5_pct": ("period_of_5", "period"),
    "shimmer_local_pct": ("amplitude_step", "amplitude"),
    "shimmer_local_db": ("amplitude_step_db", None),
    **{f"shimmer_apq{points}_pct": (f"amplitude_of_{points}", "amplitude") for points in (3, 5, 11)},
    **{f"{term}_db": (term, None) for term in ("hnr", "cpps", "cpps_voiced", "cpp", "cpp_voiced")},
}
"""Each is the mean of one term, or that as a percentage of another's."""

OF_VOICE = tuple(replace(measure, needs=NEEDS, minimum=MINIMUM) for measure in _OF_VOICE)
OF_RECORDING = tuple(replace(measure, needs=NEEDS, about_recording=True) for measure in _OF_RECORDING)
MEASURES = (_CAUTION, *OF_VOICE, *OF_RECORDING)
