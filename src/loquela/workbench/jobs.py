"""Long work, one job after another, with progress that pages can ask for."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from msgspec import Struct

from loquela.workbench.background import Background, explained

_KEPT_WARM_S = 600
"""Loaded models make the next analysis quick, but hold much memory. Whisper holds most, and is seldom needed twice."""


class Job(Struct):
    id: int
    kind: str
    recording: str
    """Its code; empty for the whole study."""
    state: str = "waiting"
    """Then `running`, and at last `done`, `failed` or `stopped`."""
    stage: str = ""
    share: float = 0.0
    message: str = ""
    revision: int | None = None
    """The one that it made, for the page to undo."""

    @property
    def under_way(self) -> bool:
        return self.state in ("waiting", "running")


Work = Callable[[Background], tuple[str, int | None]]
"""It returns the job's message and revision."""


class Jobs:
    def __init__(self) -> None:
        self.latest: dict[tuple[str, str], Job] = {}
        self._background = Background(nice=19)
        self._queue = ThreadPoolExecutor(1)
        self._ids = count(1)
        self._last: Job | None = None
        self._lock = threading.Lock()

    def add(self, kind: str, recording: str, work: Work) -> Job:
        """Queue work, unless the same is already under way."""
        with self._lock:
            job = self.latest.get((kind, recording))
            if job is None or not job.under_way:
                job = self.latest[kind, recording] = Job(next(self._ids), kind, recording)
                self._queue.submit(self._run, job, work)
            return job

    def _run(self, job: Job, work: Work) -> None:
        def note(stage: str, share: float) -> None:
            job.stage, job.share = stage, share

        with self._lock:
            if job.state != "waiting":
                return
            job.state, self._background.on_progress = "running", note
        try:
            (message, job.revision), state = work(self._background), "done"
        except Exception as error:
            message, state = str(explained(error)), "failed"
        with self._lock:
            if job.state == "running":
                job.message, job.state = message, state
            self._last = job
        rest = threading.Timer(_KEPT_WARM_S * (job.kind != "transcribe"), self._rest, [job])
        rest.daemon = True
        rest.start()

    def _rest(self, job: Job) -> None:
        with self._lock:
            if job is self._last and not any(other.under_way for other in self.latest.values()):
                self._background.stop()

    def stop(self, id: int | None = None) -> None:
        """One job, or all."""
        with self._lock:
            for job in self.latest.values():
                if id in (None, job.id) and job.under_way:
                    running, job.state = job.state == "running", "stopped"
                    if running:
                        self._background.stop()
            if id is None:
                self._background.stop()
