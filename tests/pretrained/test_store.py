import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import loquela
from loquela.pretrained.catalogue import catalogue
from loquela.pretrained.store import Model, ModelUnavailable, Unreachable


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LOQUELA_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def model(make, **fields):
    return Model("owner/toy", "testing", "nowhere", "CC0", 1200, make, **fields)


def run(*arguments, **environment):
    command = [sys.executable, "-m", "loquela", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_many_who_ask_at_once_get_one_whole_model(folder):
    made = []

    def make(target, _downloads):
        made.append(target)
        for number in range(200):
            (target / str(number)).write_text("x")

    with ThreadPoolExecutor(6) as pool:
        sizes = list(pool.map(lambda _: len(list(model(make).get().iterdir())), range(6)))
    assert (len(made), sizes) == (1, [200] * 6)


def test_an_interruption_leaves_no_model_but_keeps_what_was_downloaded(folder):
    def interrupted(target, downloads):
        (downloads / "weights").write_text("large")
        (target / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model(interrupted).get()
    assert model(interrupted).find() is None
    ready = model(lambda target, downloads: (downloads / "weights").rename(target / "whole")).get()
    assert [path.name for path in ready.iterdir()] == ["whole"]
    assert [path for path in folder.iterdir() if path.is_dir()] == [ready]


def test_a_new_version_is_made_again(folder):
    first, second = (model(lambda target, _: None, version=version).get() for version in (1, 2))
    assert first != second


def test_an_unreachable_source_is_tried_once_and_the_error_says_what_to_get(folder):
    tries = []

    def make(*_):
        tries.append(1)
        raise Unreachable("the hub cannot be reached")

    for _ in range(3):
        with pytest.raises(ModelUnavailable, match=r"1,200 MB.*cannot be reached.*loquela models get owner/toy"):
            model(make).get()
    assert len(tries) == 1


def test_a_models_folder_that_cannot_be_made_is_named(folder):
    folder.write_text("a file in the way")
    with pytest.raises(ModelUnavailable, match="LOQUELA_MODELS"):
        model(lambda *_: None).get()


def test_offline_the_command_fails_for_a_missing_model_and_not_for_one_that_is_there(tmp_path):
    missing = run("models", "get", "whisper-tiny", HF_HUB_OFFLINE="1", LOQUELA_MODELS=str(tmp_path))
    assert missing.returncode == 1 and "whisper-tiny (155 MB) is not on this computer" in missing.stderr
    loquela.get_models("segmentation")
    there = run("models", "get", "segmentation", HF_HUB_OFFLINE="1")
    assert (there.returncode, there.stderr) == (0, "") and "MIT" in there.stdout


def test_a_download_announces_its_size(folder, capsys):
    table = loquela.get_models("Segmentation")
    assert "(6 MB)" in capsys.readouterr().err
    assert table.folder[0] == str(folder / "segmentation.1")
    assert loquela.list_models().set_index("name").folder[["segmentation", "whisper-small"]].tolist() == [
        table.folder[0],
        "",
    ]


def test_every_model_has_a_licence_and_an_unknown_name_is_a_wrong_call():
    assert all(model.licence and model.purpose for model in catalogue().values())
    with pytest.raises(loquela.UsageError, match="Did you mean segmentation"):
        loquela.get_models("segmentaton")
