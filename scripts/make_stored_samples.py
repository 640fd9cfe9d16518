"""Write a sample of each current stored format into tests/stored, from synthetic transcripts and tones.

Run it once for each new format version. The samples of older versions stay, with their tests.
"""

import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import loquela
from loquela.prediction import norms, stored

TESTS = Path(__file__).parents[1] / "tests"


def study(folder: Path, files: dict[str, str]) -> Path:
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


if __name__ == "__main__":
    sys.path.insert(0, str(TESTS))
    with tempfile.TemporaryDirectory() as name:
        scratch, model = Path(name), TESTS / f"stored/model-{stored.FORMAT}"
        files = runpy.run_path(str(TESTS / "prediction/test_train.py"))["stories"]()
        loquela.train(
            study(scratch / "stories", files), target="group", measures="language,semantics", out=scratch / "out"
        )
        model.mkdir(parents=True, exist_ok=True)
        for file in (stored.DESCRIPTION, stored.WEIGHTS):
            shutil.copyfile(scratch / "out" / file, model / file)
        files = runpy.run_path(str(TESTS / "prediction/test_norms.py"))["reference_files"]()
        made = loquela.norms(study(scratch / "synthetic", files), measures="language")
        (TESTS / f"stored/norms-{norms.FORMAT}.json").write_bytes(made.norms.encode())
