"""The weights of a Transformers checkpoint as NumPy arrays, read without PyTorch."""

import collections
import pickle
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

_STORAGES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "BFloat16Storage": "bfloat16", "LongStorage": "<i8"}


def read_weights(folder: Path) -> Weights:
    """From `model.safetensors`, else from `pytorch_model.bin`; either may be in shards."""
    from safetensors.numpy import load_file

    import_module("ml_dtypes")  # teaches NumPy bfloat16
    if shards := sorted(folder.glob("model*.safetensors")):
        return {name: array for shard in shards for name, array in load_file(shard).items()}
    shards = sorted(folder.glob("pytorch_model*.bin"))
    return {name: array for shard in shards for name, array in _read_pickled(shard).items()}


def _read_pickled(path: Path) -> Weights:
    with zipfile.ZipFile(path) as archive:
        return dict(_TensorsOnly(archive).load())


class _TensorsOnly(pickle.Unpickler):
    """A pickle can name any function to call. This reader knows three, none of which is imported from the file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._root = archive, archive.namelist()[0].split("/")[0]
        super().__init__(archive.open(f"{self._root}/data.pkl"))

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _tensor(*arguments[:4])
        if module == "torch" and name in _STORAGES:
            return _STORAGES[name]
        raise pickle.UnpicklingError(f"it holds {module}.{name}, which is no tensor")

    def persistent_load(self, id: Any) -> NDArray[Any]:
        return np.frombuffer(self._archive.read(f"{self._root}/data/{id[2]}"), id[1])


def _tensor(storage: NDArray[Any], offset: int, shape: tuple[int, ...], steps: tuple[int, ...]) -> NDArray[Any]:
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, tuple(step * size for step in steps))
