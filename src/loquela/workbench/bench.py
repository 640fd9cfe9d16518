"""The open study: its recordings, its database, and the processes that work on it."""

import hashlib
import threading
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from loquela.problems import LoquelaError
from loquela.study.cache import Cache
from loquela.study.current import recipe_of
from loquela.study.database import Database, Scheme
from loquela.study.database.entries import SCHEME
from loquela.study.recipe import Recipe
from loquela.study.settings import load_settings
from loquela.study.study import Recording, Study
from loquela.workbench import norming
from loquela.workbench.background import Background
from loquela.workbench.desk import Desk
from loquela.workbench.jobs import Jobs
from loquela.workbench.playable import Playable

_OPEN_DESKS = 8


class Unknown(LoquelaError):
    """The study has no such thing."""


def code_of(recording: str) -> str:
    """What stands for a recording in addresses. A path would tell a blind annotator the group."""
    return hashlib.sha256(recording.encode()).hexdigest()[:10]


class Bench:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = Database(root)
        self.jobs = Jobs()
        self.words, self.aligner, self.pitch = Background(), Background(), Background()
        self.later = ThreadPoolExecutor(1)
        """For what follows an edit, and need not hold up its answer."""
        self.lock = threading.RLock()
        self._desks: OrderedDict[str, Desk] = OrderedDict()
        self._playables: dict[Path, Playable] = {}
        self.analysed = 0.0, 0.0
        """When the last analysis that was run from here began and ended."""
        self.rescan()

    def rescan(self) -> Study:
        with self.lock:
            self.settings = load_settings(self.root, **norming.options(self.root))
            self.study = Study.open(self.root, allow_empty=True)
            self._recipe: Recipe | None = None
            self.recordings = {code_of(recording.id): recording for recording in self.study.recordings}
            return self.study

    @property
    def title(self) -> str:
        return self.settings.title or self.root.name

    @property
    def scheme(self) -> Scheme:
        return self.database.entries(SCHEME, Scheme).get((), Scheme())

    @property
    def recipe(self) -> Recipe:
        """How `analyze` would count, as of the last look at the folder."""
        self._recipe = self._recipe or recipe_of(self.study, self.settings)
        return self._recipe

    def recording(self, code: str) -> Recording:
        known = self.recordings.get(code)
        if not known or any(file and not file.path.exists() for file in (known.media, known.transcript)):
            self.rescan()
        if code not in self.recordings:
            raise Unknown("The recording is no longer in the study.")
        return self.recordings[code]

    def language(self, recording: Recording) -> str:
        return self.study.language_of(recording) or self.settings.language

    def desk(self, code: str) -> Desk:
        """Up to date."""
        recording = self.recording(code)
        with self.lock:
            desk = self._desks.setdefault(code, Desk(self.database, recording, ""))
            self._desks.move_to_end(code)
            desk.recording, desk.stated_language = recording, self.language(recording)
            if len(self._desks) > _OPEN_DESKS:
                self._desks.popitem(last=False)
        desk.refresh()
        return desk

    def playable(self, recording: Recording) -> Playable:
        if not recording.media:
            raise Unknown("The transcript has no recording.")
        path = recording.media.path
        with self.lock:
            known = self._playables.get(path)
            if not known or not known.usable:
                self._playables[path] = Playable(path, Cache.of(self.root).folder / "sound")
            return self._playables[path]

    def stop_work(self) -> None:
        self.later.shutdown(wait=False, cancel_futures=True)
        self.jobs.stop()
        for background in (self.words, self.aligner, self.pitch):
            background.stop()
