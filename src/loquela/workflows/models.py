"""Listing and fetching pretrained models, for work with no network."""

from contextlib import suppress
from typing import TYPE_CHECKING

from loquela.language import LANGUAGES
from loquela.pretrained.catalogue import catalogue
from loquela.pretrained.store import Model, ModelUnavailable
from loquela.pretrained.whisper import whisper_named
from loquela.problems import UsageError, choose

if TYPE_CHECKING:
    import pandas as pd


def list_models() -> "pd.DataFrame":
    """A row for each model that Loquela knows by name. `folder` is empty where it is not on this computer."""
    return _table(list(_known().values()))


def get_models(*names: str) -> "pd.DataFrame":
    """Download and convert models, by default all that a run with no options can need, and list them.

    A name is one from `list_models`, or a Whisper checkpoint as `transcribe` takes it.

    Raises:
        UsageError: A name is not known.
        LoquelaError: A model cannot be fetched. The others have been.
    """
    known, failures = _known(), []
    models = [_named(name, known) for name in names] or [model for model in known.values() if model.default]
    for model in models:
        try:
            model.get()
        except ModelUnavailable as error:
            failures.append(error)
    if failures:
        raise ModelUnavailable("\n".join(map(str, failures)))
    return _table(models)


def _known() -> dict[str, Model]:
    parsers = (language.grammar.pipeline for language in LANGUAGES if language.grammar)
    return catalogue() | {model.name: model for model in parsers}


def _named(name: str, known: dict[str, Model]) -> Model:
    if name not in known:
        with suppress(UsageError):
            return whisper_named(name)
    return known[choose(name, known, what="model")]


def _table(models: list[Model]) -> "pd.DataFrame":
    import pandas as pd

    columns = ["name", "purpose", "source", "licence", "download_mb", "default"]
    rows = [{name: getattr(model, name) for name in columns} | {"folder": str(model.find() or "")} for model in models]
    return pd.DataFrame(rows).astype({"download_mb": "Int64"})
