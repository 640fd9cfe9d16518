"""Loquela: measures and reports from recordings and transcripts of clinical speech samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from loquela.version import __version__

if TYPE_CHECKING:
    from loquela.problems import LoquelaError, UsageError
    from loquela.workflows.analysis import Analysis
    from loquela.workflows.analyze import analyze
    from loquela.workflows.convert import Conversion, convert, export, read_transcript
    from loquela.workflows.demo import demo

__all__ = [
    "Analysis",
    "Conversion",
    "LoquelaError",
    "UsageError",
    "__version__",
    "analyze",
    "convert",
    "demo",
    "export",
    "read_transcript",
]

# Imported on first use, so that `loquela --help` loads no numerical library.
_HOMES = {
    "Analysis": "workflows.analysis",
    "Conversion": "workflows.convert",
    "LoquelaError": "problems",
    "UsageError": "problems",
    "analyze": "workflows.analyze",
    "convert": "workflows.convert",
    "demo": "workflows.demo",
    "pitch": "workflows.pitch",
    "transcribe": "workflows.transcribe",
    "prompts": "workflows.prompts",
    "list_models": "workflows.models",
    "get_models": "workflows.models",
    "match": "workflows.match",
    "compare": "workflows.compare",
    "mixed": "workflows.mixed",
    "ratings": "workflows.ratings",
    "create_listening": "workflows.listen",
    "export_listening": "workflows.listen",
    "serve_listening": "listening.server",
    "review": "workbench.server",
    "audit": "workflows.audit",
    "train": "workflows.train",
    "predict": "workflows.predict",
    "norms": "workflows.norms",
    "export": "workflows.convert",
    "read_transcript": "workflows.convert",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'loquela' has no attribute {name!r}")
    return getattr(import_module(f"loquela.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
