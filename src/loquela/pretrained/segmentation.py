"""The model that tells how many people speak at each moment."""

from pathlib import Path

from loquela.pretrained.hub import download
from loquela.pretrained.store import Model

_SOURCE = "onnx-community/pyannote-segmentation-3.0"


def _make(folder: Path, downloads: Path) -> None:
    (download(_SOURCE, ["onnx/model.onnx"], downloads) / "onnx/model.onnx").rename(folder / "model.onnx")


SEGMENTATION = Model("segmentation", "finding speech and overlap", _SOURCE, "MIT", 6, _make)
MODELS = (SEGMENTATION,)
