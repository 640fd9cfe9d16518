"""Of several microphones at one visit, the best that is not clipped (Kiss 2017, §7.2.7)."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from loquela.problems import LoquelaError
from loquela.study.cache import Cache, FileHashes, code_version, digest

_WHOLE = 0.9
"""A microphone that ran for less than this share of the longest missed part of the visit."""
_CLIPPED = 0.005
_ALIKE_DB = 1.0


class Quality(Struct, frozen=True):
    duration_s: float = 0.0
    clipped: float = 1.0
    """The share of the louder half of the frames."""
    clarity_db: float = 0.0
    """How far speech stands above the pauses. Kiss takes the loudest, but a level is only a setting of the recorder."""


def best_microphone(paths: Sequence[Path], store: Cache) -> int:
    """Which of the files to measure. Of those that are much alike it is the first, so that the choice is stable."""
    if len(paths) < 2:
        return 0
    hashes = FileHashes(store)
    found = dict(enumerate(_quality(path, hashes, store) for path in paths))
    hashes.save()
    longest = max(quality.duration_s for quality in found.values())
    found = {place: quality for place, quality in found.items() if quality.duration_s >= _WHOLE * longest}
    allowed = max(_CLIPPED, min(quality.clipped for quality in found.values()))
    found = {place: quality for place, quality in found.items() if quality.clipped <= allowed}
    best = max(quality.clarity_db for quality in found.values())
    return next(place for place, quality in found.items() if quality.clarity_db >= best - _ALIKE_DB)


def _quality(path: Path, hashes: FileHashes, store: Cache) -> Quality:
    try:
        name = f"microphone-{digest(hashes.of(path), code_version('audio'))}"
        if (quality := store.get(name, Quality)) is None:
            store.put(name, quality := _listen(path))
    except LoquelaError:
        return Quality()
    return quality


def _listen(path: Path) -> Quality:
    import numpy as np

    from loquela.audio.conditions import is_clipped
    from loquela.audio.intensity import SILENCE_DB, track_intensity
    from loquela.audio.recorded import Recorded

    sound = Recorded.open(path)
    minutes = range(0, max(1, int(np.ceil(sound.duration_s))), 60)
    levels = np.concatenate([track_intensity(sound.read(start, start + 60)) for start in minutes])
    if not len(sounding := levels[levels > SILENCE_DB]):
        return Quality()
    floor, speech = np.quantile(sounding, [0.05, 0.9]).tolist()
    return Quality(sound.duration_s, 2 * float(is_clipped(sound).mean()), speech - floor)
