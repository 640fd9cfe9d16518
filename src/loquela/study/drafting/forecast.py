"""How much there is to draft, how to share it out, and how long it will take."""

import time
from contextlib import suppress
from pathlib import Path

from loquela.audio.recorded import Recorded
from loquela.pretrained.store import Model
from loquela.problems import LoquelaError
from loquela.study.workers import cores_for
from loquela.threads import on_cores

_MEMORY_BYTES = 5e9
"""What all workers together may take."""
_WORKER_BYTES, _BYTES_PER_WEIGHT = 5e8, 4
_TRIAL = Path(__file__).parents[2] / "example" / "S01.opus"
_TRIAL_S = 20


def duration_of(path: Path) -> float:
    """As the file's header has it, or else a guess from its size."""
    from loquela.audio.media import Media

    next((media := Media(path)).blocks())
    return media.expected_s or path.stat().st_size / 16_000


def _weights(model: Model) -> int:
    return (model.get() / "model.bin").stat().st_size


def share_out(model: Model, jobs: int | None, recordings: int) -> tuple[int, int, int]:
    """How many processes, and how many cores and batches at once in each. Each batch takes about a process's memory."""
    import ctranslate2

    cores = cores_for(jobs)
    fitting = int(_MEMORY_BYTES / (_WORKER_BYTES + _BYTES_PER_WEIGHT * _weights(model)))
    fitting = 1 if ctranslate2.get_cuda_device_count() else max(1, fitting)
    processes = min(cores, recordings, fitting)
    return processes, cores // processes, fitting // processes


def guessed_pace(model: Model) -> float:
    """Seconds of work on one core for each second of sound."""
    return 0.02 + _weights(model) / 1.5e9


def timed_pace(model: Model, threads: int) -> float:
    """Seconds for each second of speech on this computer, from drafting a little of the example study."""
    from loquela.recognition.draft import draft
    from loquela.recognition.words.recogniser import load_recogniser

    load_recogniser(model.get(), 1, threads)
    sound = Recorded.of(Recorded.open(_TRIAL).read(0, _TRIAL_S))
    started = time.perf_counter()
    with suppress(LoquelaError), on_cores(threads):  # a model that knows no English
        draft(sound, model, language="en")
    return (time.perf_counter() - started) / _TRIAL_S


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
