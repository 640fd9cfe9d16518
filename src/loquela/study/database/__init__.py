"""`loquela.db`: what people did in a study. Revisions and entries are only ever added."""

from loquela.study.database.document import (
    Choices,
    Document,
    Line,
    PitchEdit,
    Reading,
    Tag,
    edited_pitch,
    status_of,
)
from loquela.study.database.entries import Details, LabelType, Scale, Scheme
from loquela.study.database.revisions import Loaded, Revision, Work
from loquela.study.database.saved import Saved, add_draft, read_saved
from loquela.study.database.store import AS_FOUND, FILE_NAME, Database, Stale

__all__ = [
    "AS_FOUND",
    "FILE_NAME",
    "Choices",
    "Database",
    "Details",
    "Document",
    "LabelType",
    "Line",
    "Loaded",
    "PitchEdit",
    "Reading",
    "Revision",
    "Saved",
    "Scale",
    "Scheme",
    "Stale",
    "Tag",
    "Work",
    "add_draft",
    "edited_pitch",
    "read_saved",
    "status_of",
]
