"""The encoder under the aligner's phone model: that of the smallest Whisper, at full precision."""

from pathlib import Path

from loquela.pretrained.hub import download
from loquela.pretrained.store import Model

_SOURCE = "openai/whisper-tiny"
_PREFIX = "model.encoder."


def _make(folder: Path, downloads: Path) -> None:
    from safetensors.numpy import load_file

    from loquela.pretrained.phone_graph import encoder_graph

    weights = load_file(download(_SOURCE, ["model.safetensors"], downloads) / "model.safetensors")
    kept = {name.removeprefix(_PREFIX): array for name, array in weights.items() if name.startswith(_PREFIX)}
    (folder / "model.onnx").write_bytes(encoder_graph(kept))


_PURPOSE = "aligning words and phones, scoring pronunciation"
PHONE_ENCODER = Model("aligner", _PURPOSE, _SOURCE, "Apache-2.0", 151, _make, version=2)
MODELS = (PHONE_ENCODER,)
