"""Whisper checkpoints by name: OpenAI's, anyone's on the hub, or a folder."""

import hashlib
import re
from functools import partial
from pathlib import Path

from loquela.pretrained.hub import download
from loquela.pretrained.store import Model
from loquela.problems import UsageError, choose

DEFAULT = "whisper-small"

_PURPOSE = "drafting transcripts"
_VERSION = 1
_OPENAI = {
    "tiny": (155, "Apache-2.0"),
    "base": (294, "Apache-2.0"),
    "small": (971, "Apache-2.0"),
    "medium": (3_058, "Apache-2.0"),
    "large-v3-turbo": (1_621, "MIT"),
    "large-v3": (3_090, "Apache-2.0"),
}
_TEXTS = ["config.json", "generation_config.json", "tokenizer.json", "vocab.json", "merges.txt", "added_tokens.json"]
_WEIGHTS = (
    ["model.safetensors", "model-?????-of-?????.safetensors"],
    ["pytorch_model.bin", "pytorch_model-?????-of-?????.bin"],
    ["model.bin", "vocabulary.*"],
)


def _from_hub(repository: str, folder: Path, downloads: Path) -> None:
    _convert(download(repository, _TEXTS, downloads, first_of=_WEIGHTS), repository, folder)


def _convert(source: Path, name: str, folder: Path, _downloads: Path | None = None) -> None:
    from loquela.pretrained.whisper_conversion import convert

    convert(source, folder, name=name)


def _openai(size: str) -> Model:
    name, (megabytes, licence) = f"whisper-{size}", _OPENAI[size]
    make = partial(_from_hub, f"openai/{name}")
    return Model(name, _PURPOSE, f"openai/{name}", licence, megabytes, make, _VERSION, default=name == DEFAULT)


MODELS = tuple(map(_openai, _OPENAI))


def whisper_named(name: str = "") -> Model:
    """The model for `small`, `whisper-small`, `owner/repository` or the path of a folder."""
    name = name.strip() or DEFAULT
    size = name.casefold().removeprefix("openai/").removeprefix("whisper-")
    size = {"turbo": "large-v3-turbo", "large": "large-v3"}.get(size, size)
    if size in _OPENAI:
        return _openai(size)
    if (folder := Path(name).expanduser()).is_dir():
        return _in_folder(folder.resolve())
    if re.fullmatch(r"(?:tiny|base|small|medium)\.en|large-v2", size):
        name = f"openai/whisper-{size}"
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return Model(name, _PURPOSE, name, "see its model card", None, partial(_from_hub, name), _VERSION, False)
    if re.search(r"[/\\]", name):
        raise UsageError("There is no such folder.", "Name the folder that holds the model's config.json.", file=name)
    return _openai(choose(size, _OPENAI, what="size of Whisper, repository (owner/name) or folder"))


def _in_folder(source: Path) -> Model:
    """A checkpoint that is trained further in the same folder is another model."""
    patterns = [*_TEXTS, *(pattern for group in _WEIGHTS for pattern in group)]
    files = sorted(path for pattern in patterns for path in source.glob(pattern))
    if source / "config.json" not in files:
        raise UsageError("The folder holds no config.json.", "Name the folder of a Whisper checkpoint.", file=source)
    state = repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    version = f"{_VERSION}-{hashlib.sha256(state.encode()).hexdigest()[:12]}"
    make = partial(_convert, source, str(source))
    return Model(source.name, _PURPOSE, str(source), "your own", None, make, version, False)
