"""Ready-made tasks. Their shape is here, and their words are in `wording/`, one file for each language."""

import tomllib
from pathlib import Path
from typing import Any

from loquela.problems import UsageError, choose

_WORDING = Path(__file__).with_name("wording")
LANGUAGES = tuple(sorted(path.stem for path in _WORDING.glob("*.toml")))

ASPECTS = (
    "stress pauses pitch_low pitch_high pitch_flat pitch_varied pitch_other speed_slow speed_fast speed_uneven"
    " speed_other loud_soft loud_effortful loud_uneven loud_other voice_tense voice_hoarse voice_nasal voice_other"
).split()


def _asked(name: str, **changes: Any) -> dict[str, Any]:
    """A question, by the name of its wording."""
    return {"id": name, "wording": name, "first": 0} | changes


_FEELINGS = [_asked("valence", first=-2), _asked("arousal", first=-2)]
_PLANE = [_asked("emotion", type="plane"), _asked("confidence")]
_PROSODY = [_asked("atypical"), _asked("incongruous", needs_text=True)]
_TEXT = {"version": "text", "headphones": False, "quiz": ["text"], "fastest_ms": 700, "instructions": "text"}
_HEARD = {"quiz": ["manner", "unheard"], "instructions": "speech"}
_ASPECTS = _HEARD | {"instructions": "aspects", "select": "atypical", "clips_per_listener": 20, "practice": 1}

PRESETS: dict[str, dict[str, Any]] = {
    "speech": _HEARD | {"question": _FEELINGS + _PROSODY},
    "speech-detailed": _HEARD | {"question": _PLANE + _PROSODY, "show_speaker": "band"},
    "text": _TEXT
    | {"question": [*_FEELINGS, _asked("unusual_words", type="binary"), _asked("unusual_meaning", type="binary")]},
    "text-detailed": _TEXT
    | {
        "question": [
            *_PLANE,
            _asked("which_words", id="unusual_words", type="words"),
            _asked("how_unusual", id="unusual_meaning"),
        ],
        "show_speaker": "band",
    },
    "delex": _HEARD
    | {"question": [*_FEELINGS, _PROSODY[0]], "version": "delexicalised", "show_text": False, "instructions": "delex"},
    "aspects": _ASPECTS | {"question": [_asked(name, type="binary") for name in ("monotonous", "singsong", *ASPECTS)]},
    "aspects-detailed": _ASPECTS | {"question": [_asked(name) for name in ASPECTS], "show_speaker": "band"},
    "gradient": {
        "question": [_asked("goodness", type="vas", block="line"), _asked("correct", type="binary", block="choice")],
        "instructions": "gradient",
        "quiz": ["unheard"],
        "show_speaker": "no",
        "keep": ["errors", "echolalia"],
        "practice": 5,
        "ratings": 9,
        "minimum": 9,
    },
    "panel": {
        "question": [_asked("severity", first=1), _asked("pronunciation", first=1), _asked("comment", type="text")],
        "instructions": "panel",
        "unit": "recording",
        "max_seconds": 180,
        "headphones": False,
        "practice": 0,
        "ratings": 3,
        "minimum": 3,
        "clips_per_listener": 1000,
        "idle_minutes": 14 * 24 * 60,
        "fastest_ms": 0,
    },
    "pitch": {
        "question": [_asked("same_melody", type="same")],
        "instructions": "pitch",
        "version": "pitch",
        "quiz": ["unheard"],
        "show_text": False,
        "show_speaker": "no",
        "keep": ["errors", "echolalia", "unintelligible"],
        "ratings": 3,
    },
}


def wording(language: str, own: dict[str, Any], file: object = "") -> dict[str, Any]:
    """English, replaced by the language's wording where we have it, and that by the owner's."""
    found: dict[str, Any] = tomllib.loads((_WORDING / "en.toml").read_text("utf-8"))
    if language in LANGUAGES:
        found = _merged(found, tomllib.loads((_WORDING / f"{language}.toml").read_text("utf-8")), file)
    return _merged(found, own, file)


def _merged(base: dict[str, Any], changes: dict[str, Any], file: object) -> dict[str, Any]:
    merged = dict(base)
    for written, value in changes.items():
        name = choose(written, base, what="part of the wording", file=file)
        if type(value) is not type(base[name]):
            raise UsageError(f"The wording {name} is not of the kind in en.toml.", "Correct it.", file=file)
        merged[name] = _merged(base[name], value, file) if isinstance(value, dict) else value
    return merged
