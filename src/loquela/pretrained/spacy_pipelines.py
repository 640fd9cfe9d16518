"""spaCy's pipelines: an installed package, else the models folder, filled from the hub or by a conda client."""

import shutil
import subprocess
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from loquela.pretrained.hub import download
from loquela.pretrained.store import Model, Unreachable, announce

_SERIES = "3.8"
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_CONDA_WITHIN_S = 900
_FILES = [
    "config.cfg",
    "meta.json",
    "LICENSE*",
    *(f"{part}/*" for part in "vocab tok2vec tagger morphologizer parser attribute_ruler lemmatizer".split()),
]


def _installed(name: str) -> Path | None:
    spec = find_spec(name)
    return _inside(Path(spec.origin).parent, name) if spec and spec.origin else None


def _inside(folder: Path, name: str) -> Path | None:
    return next((path.parent for path in sorted(folder.glob(f"**/{name}-{_SERIES}.*/config.cfg"))), None)


def _make(name: str, megabytes: int, folder: Path, downloads: Path) -> None:
    try:
        found = download(f"spacy/{name}", _FILES, downloads / "hub")
    except Unreachable as error:
        client = next(filter(None, map(shutil.which, _CONDA_CLIENTS)), None)
        if client is None:
            raise Unreachable(f"{error}; `python -m spacy download {name}` installs it as a package") from error
        found = _from_conda(client, name, megabytes, downloads / "conda")
    shutil.copytree(found, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("ner", "senter", ".cache"))


def _from_conda(client: str, name: str, megabytes: int, prefix: Path) -> Path:
    from huggingface_hub.constants import HF_HUB_OFFLINE

    if HF_HUB_OFFLINE:
        raise Unreachable("downloads are switched off by HF_HUB_OFFLINE")
    announce(f"spacy-model-{name} from conda-forge", megabytes * 10**6)
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    try:
        command = [client, "create", "--prefix", str(prefix), *options, f"spacy-model-{name}={_SERIES}"]
        subprocess.run(command, check=True, capture_output=True, timeout=_CONDA_WITHIN_S)
        if found := _inside(prefix, name):
            return found
    except subprocess.SubprocessError:
        pass
    shutil.rmtree(prefix, ignore_errors=True)
    raise Unreachable("neither the model hub nor conda-forge hands it over")


def pipeline(name: str, language: str, licence: str, megabytes: int) -> Model:
    make, installed = partial(_make, name, megabytes), partial(_installed, name)
    return Model(name, f"parsing {language}", f"spacy/{name}", licence, megabytes, make, _SERIES, installed=installed)
