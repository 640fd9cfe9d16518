import io
import json
import pickle
import shutil
import sys
import types
import zipfile

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from loquela import LoquelaError, UsageError
from loquela.pretrained.whisper import whisper_named
from loquela.recognition.words.recogniser import Recogniser

WIDTH, VOCABULARY = 16, 51865


def random_weights():
    """A Whisper of one narrow layer, in numbers that bfloat16 holds exactly."""
    shapes = {
        "encoder.conv1": (WIDTH, 80, 3),
        "encoder.conv2": (WIDTH, WIDTH, 3),
        "encoder.embed_positions": (1500, WIDTH),
        "decoder.embed_positions": (448, WIDTH),
        "decoder.embed_tokens": (VOCABULARY, WIDTH),
    }
    for side, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        layer = f"{side}.layers.0"
        shapes |= {f"{layer}.{name}": (WIDTH, WIDTH) for name in ("fc1", "fc2")}
        shapes |= {f"{layer}.{a}.{part}_proj": (WIDTH, WIDTH) for a in attentions for part in ("q", "k", "v", "out")}
        shapes |= {f"{layer}.{name}_layer_norm": (WIDTH,) for name in (*attentions, "final")}
        shapes[f"{side}.layer_norm"] = (WIDTH,)
    rng = np.random.default_rng(0)
    parts = [
        (f"model.{name}.{kind}", size) for name, s in shapes.items() for kind, size in (("weight", s), ("bias", s[0]))
    ]
    return {name: (rng.integers(-64, 64, size) / 256).astype("f4") for name, size in parts}


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    """A folder that has all but the weights."""
    folder = tmp_path / "tuned"
    folder.mkdir()
    shutil.copy(whisper_named("tiny").get() / "tokenizer.json", folder)
    sizes = {f"{side}_{what}": 1 for side in ("encoder", "decoder") for what in ("layers", "attention_heads")}
    config = {"model_type": "whisper", "vocab_size": VOCABULARY, "alignment_heads": [[9, 9]], **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("LOQUELA_MODELS", str(tmp_path / "models"))
    return folder


def converted(folder):
    return (whisper_named(str(folder)).get() / "model.bin").read_bytes()


def save_as_pytorch_does(weights, path, monkeypatch):
    torch, utilities = types.ModuleType("torch"), types.ModuleType("torch._utils")
    torch.FloatStorage = type("FloatStorage", (), {"__module__": "torch"})
    utilities._rebuild_tensor_v2 = type("_rebuild_tensor_v2", (), {"__module__": "torch._utils"})
    arrays = list(weights.values())

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            return ("storage", torch.FloatStorage, str(value.start), "cpu", 0) if isinstance(value, range) else None

        def reducer_override(self, value):
            if not isinstance(value, np.ndarray):
                return NotImplemented
            place = next(place for place, array in enumerate(arrays) if array is value)
            steps = tuple(step // 4 for step in value.strides)
            return utilities._rebuild_tensor_v2, (range(place, 0), 1, value.shape, steps, False, {})

    with monkeypatch.context() as patch, zipfile.ZipFile(path, "w") as archive:
        patch.setitem(sys.modules, "torch", torch)
        patch.setitem(sys.modules, "torch._utils", utilities)
        Pickler(data := io.BytesIO(), 2).dump(weights)
        archive.writestr("archive/data.pkl", data.getvalue())
        for place, array in enumerate(arrays):
            archive.writestr(f"archive/data/{place}", bytes(4) + array.tobytes())


def test_each_way_of_saving_a_checkpoint_gives_the_same_model(checkpoint, monkeypatch):
    weights = random_weights()
    save_as_pytorch_does(weights, checkpoint / "pytorch_model.bin", monkeypatch)
    pickled = converted(checkpoint)
    for shard in (0, 1):
        half = {name: array.astype(ml_dtypes.bfloat16) for name, array in list(weights.items())[shard::2]}
        save_file(half, checkpoint / f"model-0000{shard + 1}-of-00002.safetensors")
    assert converted(checkpoint) == pickled
    assert converted(whisper_named(str(checkpoint)).get()) == pickled


def test_a_checkpoint_with_the_older_tokenizer_files_runs(checkpoint):
    save_file(random_weights(), checkpoint / "model.safetensors")
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    tokenizer.model.save(str(checkpoint))
    added = {token.content: id for id, token in tokenizer.get_added_tokens_decoder().items()}
    (checkpoint / "added_tokens.json").write_text(json.dumps(added))
    (checkpoint / "tokenizer.json").unlink()
    folder = whisper_named(str(checkpoint)).get()
    text = "<|ko|> Grüße, 안녕?"
    assert Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids == tokenizer.encode(text).ids[2:-1]
    recogniser = Recogniser(folder, 1, 1, "cpu")
    encoded = recogniser.encode([np.zeros(8000, "f4")], 2)
    assert len(recogniser.languages(encoded)[0]) == 99
    assert len(recogniser.read(encoded, "ko")) == 1


def test_a_folder_that_is_trained_further_is_converted_again(checkpoint):
    weights = random_weights()
    save_file(weights, checkpoint / "model.safetensors")
    before = converted(checkpoint)
    save_file({name: -array for name, array in weights.items()}, checkpoint / "model.safetensors")
    assert converted(checkpoint) != before


def test_a_pickle_that_names_code_is_refused(checkpoint):
    with zipfile.ZipFile(checkpoint / "pytorch_model.bin", "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({"weight": print}))
    with pytest.raises(LoquelaError, match=r"builtins\.print, which is no tensor"):
        converted(checkpoint)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.safetensors", "cut off", "cannot be read"),
        ("config.json", '{"model_type": "bert"}', "bert, not whisper"),
        ("notes.txt", "no weights", "lacks 'encoder"),
    ],
)
def test_a_bad_checkpoint_is_named_with_its_cause(checkpoint, name, content, cause):
    (checkpoint / name).write_text(content)
    with pytest.raises(LoquelaError, match=f"tuned.*{cause}"):
        converted(checkpoint)
    assert whisper_named(str(checkpoint)).find() is None


def test_names():
    assert {whisper_named(name).name for name in ("base", "Whisper-Base", "openai/whisper-base")} == {"whisper-base"}
    assert whisper_named("small.en").source == "openai/whisper-small.en"
    assert whisper_named("lab/whisper-kids").key.startswith("lab--whisper-kids")
    with pytest.raises(UsageError, match="Did you mean small"):
        whisper_named("smal")
    with pytest.raises(UsageError, match="no such folder"):
        whisper_named("../no/such/place")
