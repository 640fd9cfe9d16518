"""A model as a folder: a description in JSON, and arrays in MessagePack. Loading it runs no code from it."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from loquela.files import unreadable
from loquela.measures.families import PARTS
from loquela.prediction.learning import Learned
from loquela.prediction.versions import refuse_newer
from loquela.problems import LoquelaError, UsageError
from loquela.study.cache import pack, unpack

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "model.weights"


class Seen(Struct, frozen=True):
    """What the model was made from, by which `predict` tells when a recording is unlike it."""

    languages: list[str]
    ages_months: tuple[float, float] | None
    formats: list[str]
    """Codecs and rates; empty for a model that does not use the sound."""
    tasks: list[str]
    farthest: float
    """How far from typical a row's features may lie: see `strangeness`."""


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
    settings: dict[str, Any]
    """Those of `analyze` that the features were measured with."""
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


def load_model(folder: Path) -> Model:
    if not (folder / DESCRIPTION).is_file():
        raise UsageError("This is not a model's folder.", "Name the folder that `loquela train` wrote.", file=folder)
    try:
        text, weights = (folder / DESCRIPTION).read_bytes(), (folder / WEIGHTS).read_bytes()
        refuse_newer(text, FORMAT, "The model has", folder)
        description = msgspec.json.decode(text, type=Description)
        if description.weights_sha256 != hashlib.sha256(weights).hexdigest():
            raise ValueError(WEIGHTS)
        stored = unpack(weights, _Weights)
        fitters = {name: PARTS[name].fitter for name in stored.fitted}
        fitted = {name: unpack(stored.fitted[name], fitter.model) for name, fitter in fitters.items() if fitter}
    except OSError as error:
        raise unreadable(folder / WEIGHTS, error) from error
    except (msgspec.DecodeError, ValueError, KeyError, RecursionError) as error:
        remedy = "Copy model.json and model.weights again, or train the model again."
        raise LoquelaError("The model is damaged, or its files do not belong together.", remedy, file=folder) from error
    return Model(description, stored.learned, fitted)
