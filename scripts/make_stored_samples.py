"""Write a sample of each current stored format into tests/stored, from synthetic transcripts and tones.

A sample that is there already is left as it is: it stands for what users have stored.
"""

import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

import loquela
from loquela.formats.registry import read_file
from loquela.panels import key
from loquela.prediction import norms, stored
from loquela.study.database import Choices, Database, Details, Document, PitchEdit, store
from loquela.study.database.entries import DETAILS
from loquela.transcript import Span

TESTS = Path(__file__).parents[1] / "tests"


def study(folder: Path, files: dict[str, str | bytes]) -> Path:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def make_model(sample: Path, scratch: Path) -> None:
    files = runpy.run_path(str(TESTS / "prediction/test_train.py"))["stories"]()
    loquela.train(study(scratch / "study", files), target="group", measures="language,semantics", out=scratch / "out")
    study(sample, {name: (scratch / "out" / name).read_bytes() for name in (stored.DESCRIPTION, stored.WEIGHTS)})


def make_norms(sample: Path, scratch: Path) -> None:
    files = runpy.run_path(str(TESTS / "prediction/test_norms.py"))["reference_files"]()
    loquela.norms(study(scratch / "synthetic", files), measures="language", out=sample)


def make_study(sample: Path, scratch: Path) -> None:
    from samples import chat

    files = {"first.cha": chat("CHI: dog . 0-1"), "second.cha": chat("CHI: &-um the dog runs . 0-1", "EXA: yes . 1-2")}
    study(scratch / "study", files)
    sample.mkdir()
    choices, revision = Choices(target="CHI", pitch_edits=(PitchEdit(10, (300.0, 0.0)),), masks=(Span(1, 2),)), None
    with Database(sample) as database:
        for name in files:
            document = Document.of(read_file(scratch / "study" / name), choices)
            revision = database.commit("a", document, after=revision, author="R1", summary=name)
        database.enter(DETAILS, ["a"], Details(participant="P1", age="5;0"), author="R1")


def make_listening(sample: Path, scratch: Path) -> None:
    import listeners

    root = study(scratch / "study", listeners.tone_study(2, listeners.SENTENCES[:2]))
    question = 'question = [{ id = "q", prompt = "?", type = "likert", options = ["a", "b", "c"] }]'
    made = listeners.create(root, f"{listeners.QUICK}ratings = 3\n{question}")
    whose = listeners.key_of(made)
    with pytest.MonkeyPatch.context() as patch, listeners.visiting(made.folder, patch) as visits:
        for _ in range(3):
            listeners.Listener(visits).work(lambda clip, _: 2 * (whose[clip]["participant"] == "P02"))
    shutil.copytree(made.folder, sample / "listening")
    shutil.copyfile(key.key_path(made.folder), key.key_path(sample / "listening"))


if __name__ == "__main__":
    sys.path.insert(0, str(TESTS))
    (TESTS / "stored").mkdir(exist_ok=True)
    makers = {
        f"model-{stored.FORMAT}": make_model,
        f"norms-{norms.FORMAT}.json": make_norms,
        f"study-{store.FORMAT_VERSION}": make_study,
        f"listening-{key.FORMAT}": make_listening,
    }
    for name, make in makers.items():
        if not (TESTS / "stored" / name).exists():
            with tempfile.TemporaryDirectory() as scratch:
                make(TESTS / "stored" / name, Path(scratch))
