"""A model as a folder: a description in JSON, and arrays in MessagePack. Loading it runs no code from it."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from loquela.files import unreadable
from loquela.measures.families import PARTS
from loquela.prediction.features import LEVELS
from loquela.prediction.learning import Learned
from loquela.problems import LoquelaError, UsageError
from loquela.stored import format_of, refuse_newer
from loquela.study.cache import pack, unpack

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "model.weights"
_MOST_BYTES = {DESCRIPTION: 2**24, WEIGHTS: 2**30}


class Seen(Struct, frozen=True):
    """What the model was made from, by which `predict` tells when a recording is unlike it."""

    languages: list[str]
    ages_months: tuple[float, float] | None
    formats: list[str]
    """Codecs and rates; empty for a model that does not use the sound."""
    tasks: list[str]
    farthest: float
    """How far from typical a row's features may lie: see `strangeness`."""


class Measuring(Struct, frozen=True):
    """The settings of `analyze` that the features were measured with."""

    measures: list[str]
    convention: str
    morphology: str
    exclude: list[str]
    first: Annotated[int, Meta(ge=1)] | None
    one_voice: bool


class Description(Struct, frozen=True):
    format: int
    loquela: str
    target: str
    kind: str
    classes: list[str]
    levels: dict[str, float]
    level: str
    features: list[str]
    covariates: list[str]
    extras: list[str]
    settings: Measuring
    seen: Seen
    weights_sha256: str = ""


class _Weights(Struct, frozen=True):
    learned: Learned
    fitted: dict[str, bytes]


class Model(Struct, frozen=True):
    description: Description
    learned: Learned
    fitted: dict[str, Any]
    """The models of the fitted measures, by part."""

    def files(self) -> dict[str, bytes]:
        weights = pack(_Weights(self.learned, {name: pack(model) for name, model in self.fitted.items()}))
        described = msgspec.structs.replace(self.description, weights_sha256=hashlib.sha256(weights).hexdigest())
        return {WEIGHTS: weights, DESCRIPTION: msgspec.json.format(msgspec.json.encode(described), indent=2) + b"\n"}


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > (most := _MOST_BYTES[path.name]):
            cause = f"The file is larger than {most >> 20:,} MB, which is the limit for a model."
            raise LoquelaError(cause, "Copy the model again, or train one on fewer features.", file=path)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def load_model(folder: Path) -> Model:
    if not (folder / DESCRIPTION).is_file():
        raise UsageError("This is not a model's folder.", "Name the folder that `loquela train` wrote.", file=folder)
    try:
        text = _read(folder / DESCRIPTION)
        refuse_newer(format_of(text), FORMAT, folder / DESCRIPTION)
        description, weights = msgspec.json.decode(text, type=Description), _read(folder / WEIGHTS)
        if description.weights_sha256 != hashlib.sha256(weights).hexdigest():
            raise ValueError(WEIGHTS)
        stored = unpack(weights, _Weights)
        sizes = len(stored.learned.columns), stored.learned.classes
        if sizes != (len(description.features), len(description.classes)) or description.level not in LEVELS:
            raise ValueError(DESCRIPTION)
        fitters = {name: PARTS[name].fitter for name in stored.fitted}
        fitted = {name: unpack(stored.fitted[name], fitter.model) for name, fitter in fitters.items() if fitter}
    except (msgspec.DecodeError, ValueError, KeyError, RecursionError) as error:
        remedy = "Copy model.json and model.weights again, or train the model again."
        raise LoquelaError("The model is damaged, or its files do not belong together.", remedy, file=folder) from error
    return Model(description, stored.learned, fitted)
