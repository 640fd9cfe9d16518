"""From a Transformers checkpoint of Whisper to CTranslate2's format."""

import json
import pickle
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import SafetensorError
from tokenizers import ByteLevelBPETokenizer, Tokenizer

from loquela.pretrained.checkpoint import Weights, read_weights
from loquela.problems import LoquelaError

_REMEDY = "Give a Whisper checkpoint as Transformers saves it, with its weights, config.json and tokenizer."


def convert(source: Path, folder: Path, *, name: str, quantization: str = "int8") -> None:
    """Fill a folder that CTranslate2 and faster-whisper can load. One that is already in their format is copied."""
    try:
        tokenizer = _tokenizer(source)
        if (source / "model.bin").is_file():
            for path in (source / "model.bin", source / "config.json", *source.glob("vocabulary.*")):
                shutil.copyfile(path, folder / path.name)
        else:
            spec = _spec(source, tokenizer)
            spec.validate()
            spec.optimize(quantization=quantization)
            spec.save(str(folder))
        tokenizer.save(str(folder / "tokenizer.json"))
    except KeyError as error:
        raise LoquelaError(f"This is no whole Whisper model: it lacks {error}.", _REMEDY, file=name) from error
    except (ValueError, SafetensorError, pickle.UnpicklingError, zipfile.BadZipFile, FileNotFoundError) as error:
        raise LoquelaError(f"The model cannot be read: {error}.", _REMEDY, file=name) from error


def _tokenizer(source: Path) -> Any:
    if (source / "tokenizer.json").is_file():
        return Tokenizer.from_buffer((source / "tokenizer.json").read_bytes())
    if not all((source / name).is_file() for name in ("vocab.json", "merges.txt", "added_tokens.json")):
        raise KeyError("tokenizer.json")
    tokenizer = ByteLevelBPETokenizer(str(source / "vocab.json"), str(source / "merges.txt"))
    added = _json(source / "added_tokens.json")
    tokenizer.add_special_tokens(sorted(added, key=added.__getitem__))
    return tokenizer


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def _spec(source: Path, tokenizer: Any) -> Any:
    config = _json(source / "config.json")
    if config.get("model_type") != "whisper":
        raise ValueError(f"its type is {config.get('model_type')}, not whisper")
    if (source / "generation_config.json").is_file():
        config |= _json(source / "generation_config.json")
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layers, heads)
    _fill(spec, {name.removeprefix("model."): array for name, array in read_weights(source).items()})

    ids = tokenizer.get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: ids["<|notimestamps|>"] + 1]
    spec.config.lang_ids = [ids[token] for token in tokens if re.fullmatch(r"<\|[a-z]{2,3}\|>", token)]
    spec.register_vocabulary([*tokens, *(f"<|{i / 50:.2f}|>" for i in range(config["vocab_size"] - len(tokens)))])
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    # A distilled model may list its teacher's heads. Without a list, Whisper's authors take the upper layers.
    listed = config.get("alignment_heads")
    upper = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = listed if listed and all(layer < layers for layer, _ in listed) else upper
    return spec


def _fill(spec: Any, weights: Weights) -> None:
    def take(name: str) -> Any:
        return weights.pop(name).astype(np.float32)

    def linear(part: Any, *names: str) -> None:
        matrices = [take(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(matrix), np.float32) if name.endswith("k_proj") else take(f"{name}.bias")
            for name, matrix in zip(names, matrices, strict=True)
        ]
        part.weight, part.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = take(f"{name}.weight"), take(f"{name}.bias")

    def attention(part: Any, name: str, *groups: str) -> None:
        for target, group in zip(part.linear, groups, strict=False):
            linear(target, *(f"{name}.{letter}_proj" for letter in group))
        linear(part.linear[-1], f"{name}.out_proj")
        norm(part.layer_norm, f"{name}_layer_norm")

    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = take(f"{side}.embed_positions.weight")
        norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    # The two are tied, and a checkpoint may keep either.
    tied = take("decoder.embed_tokens.weight" if "decoder.embed_tokens.weight" in weights else "proj_out.weight")
    spec.decoder.embeddings.weight = tied
    spec.decoder.projection.weight = take("proj_out.weight") if "proj_out.weight" in weights else tied
