"""The multilingual model that turns sentences into vectors."""

import json
import shutil
from pathlib import Path
from typing import Any

from loquela.pretrained.hub import download
from loquela.pretrained.store import Model

_SOURCE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES = "sentencepiece.bpe.model"


def _make(folder: Path, downloads: Path) -> None:
    """BERT's weights in CTranslate2's format, with 8 bits each."""
    import numpy as np
    from ctranslate2 import specs

    from loquela.pretrained.checkpoint import read_weights

    source = download(_SOURCE, ["model.safetensors", "config.json", PIECES], downloads)
    config, weights = json.loads((source / "config.json").read_bytes()), read_weights(source)

    def fill(layer: Any, *names: str) -> None:
        pair = [np.concatenate([weights[f"{name}.{kind}"] for name in names]) for kind in ("weight", "bias")]
        if hasattr(layer, "gamma"):
            layer.gamma, layer.beta = pair
        else:
            layer.weight, layer.bias = pair

    sizes = config["num_hidden_layers"], config["num_attention_heads"]
    encoder = specs.TransformerEncoderSpec(*sizes, False, activation=specs.Activation.GELU, layernorm_embedding=True)
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    first_segment = weights["embeddings.token_type_embeddings.weight"][0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + first_segment
    fill(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        fill(layer.self_attention.linear[0], *(f"{at}.attention.self.{name}" for name in ("query", "key", "value")))
        fill(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        fill(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{at}.output.dense")
        fill(layer.ffn.layer_norm, f"{at}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary([str(number) for number in range(config["vocab_size"])])  # we pass ids, never tokens
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copyfile(source / PIECES, folder / PIECES)


SENTENCE_ENCODER = Model("sentence-encoder", "coherence and relevance", _SOURCE, "Apache-2.0", 480, _make, 2)
MODELS = (SENTENCE_ENCODER,)
