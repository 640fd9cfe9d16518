"""The work that a study and its settings call for. Making a plan parses no transcript and decodes no sound."""

import re
from collections.abc import Mapping
from functools import cached_property

from msgspec.structs import replace

from loquela.files import read_text, spelt
from loquela.formats.tables import first_filled
from loquela.language import Language, guess_language
from loquela.measures.declaration import Missing
from loquela.problems import LoquelaError, Problem
from loquela.study.cache import Cache, FileHashes, code_version, digest, pack
from loquela.study.current import current_work, recipe_of
from loquela.study.database import Choices, Document, Work
from loquela.study.discovery import File
from loquela.study.inputs import Inputs, Source
from loquela.study.recipe import Recipe
from loquela.study.settings import Settings
from loquela.study.study import Recording, Study
from loquela.study.tasks import RecordingTask
from loquela.study.tracking import tracker_version
from loquela.study.workers import Progress
from loquela.transcript import Transcript

_WORD = re.compile(r"[^\W\d_]+(?:'\w+)?")
_WORDS_TO_TELL = 12


class Plan:
    """`drafts` has, by recording, each draft that could not be stored, or the reason why none could be made."""

    def __init__(
        self,
        study: Study,
        settings: Settings,
        progress: Progress,
        drafts: Mapping[str, Transcript | Problem] | None = None,
    ) -> None:
        self._drafts = drafts or {}
        self.study, self.settings, self.progress = study, settings, progress
        self.title = settings.title or spelt(study.root.resolve().name)
        self.store = Cache.of(study.root)
        self.problems = list(study.problems)
        self.sources = self._hash_inputs()
        hashes = {r.id: self._hash_of(r.transcript) for r in study.recordings}
        self.problems += study.saved.problems(hashes)
        self._works = {r.id: work for r in study.recordings if (work := self._work(r))}
        self._texts: dict[str, str] = {}
        self.recipe = self._recipe(hashes)
        parts = self.recipe.parts
        self._read = ["activity"] * settings.by_activity + [column for part in parts for column in part.reads]

    def _hash_inputs(self) -> dict[File, Source]:
        hashes, sources, files = FileHashes(self.store), {}, self.study.inputs
        try:
            for number, file in enumerate(files):
                self.progress("Checking files", number / len(files))
                try:
                    sources[file] = Source(str(file.name), file.path, hashes.of(file.path), file.path.stat().st_size)
                except LoquelaError as error:
                    self.problems.append(Problem(str(file.name), None, error.problem.cause, error.problem.remedy))
        finally:
            hashes.save()
        return sources

    def _hash_of(self, file: File | None) -> str:
        return self.sources[file].content if file in self.sources else ""

    def _work(self, recording: Recording) -> Work | None:
        """`--no-transcribe` sets aside a draft that nobody has touched."""
        work = current_work(self.study, recording)
        return work if work and (work.edited or work.format != "draft" or self.settings.transcribe) else None

    def _recipe(self, hashes: dict[str, str]) -> Recipe:
        """A file is searched for its own morphology only once."""
        before = self.store.get(name := f"morphology-{code_version('formats')}", dict[str, str]) or {}
        known = {id: before[hash] for id, hash in hashes.items() if hash in before}
        recipe = recipe_of(self.study, self.settings, known)
        if before != (now := {hashes[id]: found for id, found in known.items()}):
            self.store.put(name, now)
        return recipe

    def _inputs(self, recording: Recording, *, heard: bool) -> Inputs | None:
        media, transcript = (self.sources.get(f) if f else None for f in (recording.media, recording.transcript))
        if not transcript and (recording.transcript or not media):
            return None
        work, draft = self._works.get(recording.id), self._drafts.get(recording.id)
        speakers = tuple(dict.fromkeys(filter(None, (row.cells.get("speaker") for row in recording.rows))))
        if work and work.choices.target and len(speakers) < 2:
            speakers = (work.choices.target,)
        return Inputs(
            media if heard or not transcript else None,
            transcript,
            work.revision.hash if work else digest(draft) if isinstance(draft, Transcript) else "",
            recording.prompt,
            recording.offset_s,
            speakers or (self.settings.speaker,),
            self.study.language_of(recording) or self.settings.language or self._prompt_language(recording),
            {column: self._text(cell) for column in self._read if (cell := first_filled(recording.rows, column))},
            Missing(draft.cause, draft.remedy) if isinstance(draft, Problem) else None,
        )

    def _prompt_language(self, recording: Recording) -> str:
        """A prompt is often too short to show its language, which all the study's prompts together do."""
        if recording.transcript or not (words := _WORD.findall(recording.prompt)):
            return ""
        found = (guess_language(words) if len(words) >= _WORDS_TO_TELL else None) or self._language_of_prompts
        return found.code if found else ""

    @cached_property
    def _language_of_prompts(self) -> Language | None:
        return guess_language(word for recording in self.study.recordings for word in _WORD.findall(recording.prompt))

    def _text(self, cell: str) -> str:
        """A cell itself, or the content of the study's text file that it names."""
        if cell not in self._texts:
            path = self.study.root / cell.replace("\\", "/")
            named = cell.casefold().endswith(".txt") and "\n" not in cell
            if named and not (path.is_file() and path.resolve().is_relative_to(self.study.root.resolve())):
                cause = f"The table of recordings names the file {cell}, which is not in the study."
                raise LoquelaError(cause, "Correct the name, or add the file.", file=self.study.roster.recordings.name)
            self._texts[cell] = read_text(path) if named else cell
        return self._texts[cell]

    @property
    def key(self) -> str:
        """A hash of everything that the results depend on."""
        files = [(source.name, source.content) for source in self.sources.values()]
        inputs = [(r.id, r.rows, found.key) for r in self.study.recordings if (found := self._inputs(r, heard=True))]
        versions = code_version(""), tracker_version() if any(found.media for _, _, found in inputs) else None
        settings = replace(self.settings, jobs=None, scheduler="", out="")
        return digest(versions, self.title, settings, self.recipe, files, inputs, self.problems, self.study.passed_over)

    def inputs(self, *, heard: bool) -> list[tuple[Recording, Inputs]]:
        """With the revisions in them, since only this process opens the database."""
        found = ((recording, self._inputs(recording, heard=heard)) for recording in self.study.recordings)
        return [(recording, replace(own, document=self._document(recording))) for recording, own in found if own]

    def tasks(self) -> list[tuple[Recording, RecordingTask]]:
        heard = any(part.needs_audio or part.needs_alignment for part in self.recipe.parts)
        audited = "group" in (*self.study.roster.participants.columns, *self.study.roster.recordings.columns)
        return [
            (recording, RecordingTask.of(self.store, inputs, self.recipe, audited=audited))
            for recording, inputs in self.inputs(heard=heard)
        ]

    def _document(self, recording: Recording) -> bytes:
        if work := self._works.get(recording.id):
            return pack(self.study.saved.document(work))
        draft = self._drafts.get(recording.id)
        return pack(Document.of(draft, Choices())) if isinstance(draft, Transcript) else b""
