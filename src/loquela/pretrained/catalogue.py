"""Every model that Loquela can use: the `MODELS` of each module in this package."""

from importlib import import_module
from pkgutil import iter_modules

from loquela import pretrained
from loquela.pretrained.store import Model


def catalogue() -> dict[str, Model]:
    modules = (import_module(f"{pretrained.__name__}.{found.name}") for found in iter_modules(pretrained.__path__))
    return {model.name: model for module in modules for model in getattr(module, "MODELS", ())}
