"""Loquela: measures and reports from recordings and transcripts of clinical speech samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from loquela.version import __version__

if TYPE_CHECKING:
    from loquela.listening.server import ListeningServer, serve_listening
    from loquela.problems import LoquelaError, UsageError
    from loquela.workbench.server import Workbench, review
    from loquela.workflows.analysis import Analysis
    from loquela.workflows.analyze import analyze
    from loquela.workflows.audit import Audit, audit
    from loquela.workflows.compare import compare
    from loquela.workflows.compared import Comparison
    from loquela.workflows.convert import Conversion, convert, read_transcript
    from loquela.workflows.criteria import Criterion
    from loquela.workflows.demo import demo
    from loquela.workflows.export import export
    from loquela.workflows.functional import FunctionalComponents, functional_pca
    from loquela.workflows.listen import Listening, create_listening, export_listening
    from loquela.workflows.match import match
    from loquela.workflows.matched import Match
    from loquela.workflows.mixed import mixed
    from loquela.workflows.modelled import MixedModel
    from loquela.workflows.models import get_models, list_models
    from loquela.workflows.norms import Normed, norms
    from loquela.workflows.pitch import PitchTracks, pitch
    from loquela.workflows.predict import predict
    from loquela.workflows.prompts import prompts
    from loquela.workflows.ratings import Ratings, ratings
    from loquela.workflows.train import Trained, train
    from loquela.workflows.transcribe import Transcription, transcribe

__all__ = [
    "Analysis",
    "Audit",
    "Comparison",
    "Conversion",
    "Criterion",
    "FunctionalComponents",
    "Listening",
    "ListeningServer",
    "LoquelaError",
    "Match",
    "MixedModel",
    "Normed",
    "PitchTracks",
    "Ratings",
    "Trained",
    "Transcription",
    "UsageError",
    "Workbench",
    "__version__",
    "analyze",
    "audit",
    "compare",
    "convert",
    "create_listening",
    "demo",
    "export",
    "export_listening",
    "functional_pca",
    "get_models",
    "list_models",
    "match",
    "mixed",
    "norms",
    "pitch",
    "predict",
    "prompts",
    "ratings",
    "read_transcript",
    "review",
    "serve_listening",
    "train",
    "transcribe",
]

# Imported on first use, so that `loquela --help` loads no numerical library.
_HOMES = {
    "listening.server": "ListeningServer serve_listening",
    "problems": "LoquelaError UsageError",
    "workbench.server": "Workbench review",
    "workflows.analysis": "Analysis",
    "workflows.analyze": "analyze",
    "workflows.audit": "Audit audit",
    "workflows.compare": "compare",
    "workflows.compared": "Comparison",
    "workflows.convert": "Conversion convert read_transcript",
    "workflows.criteria": "Criterion",
    "workflows.demo": "demo",
    "workflows.export": "export",
    "workflows.functional": "FunctionalComponents functional_pca",
    "workflows.listen": "Listening create_listening export_listening",
    "workflows.match": "match",
    "workflows.matched": "Match",
    "workflows.mixed": "mixed",
    "workflows.modelled": "MixedModel",
    "workflows.models": "get_models list_models",
    "workflows.norms": "Normed norms",
    "workflows.pitch": "PitchTracks pitch",
    "workflows.predict": "predict",
    "workflows.prompts": "prompts",
    "workflows.ratings": "Ratings ratings",
    "workflows.train": "Trained train",
    "workflows.transcribe": "Transcription transcribe",
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"loquela.{home}"), name)
    raise AttributeError(f"module 'loquela' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
