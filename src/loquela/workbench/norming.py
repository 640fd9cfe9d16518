"""The norms that a study is compared with in the workbench: `norms.json`, unless its settings name others."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from loquela.files import replace_file
from loquela.problems import LoquelaError
from loquela.study.settings import NORMS_NAME, load_settings
from loquela.workbench.background import report


def options(root: Path) -> dict[str, Any]:
    """For `analyze`: percentiles mean something only if the sample is counted as the norms were."""
    settings = load_settings(root)
    if not (path := root / (settings.norms or NORMS_NAME)).is_file():
        return {}
    from loquela.prediction.norms import read_norms

    with suppress(LoquelaError):  # the analysis says what is wrong with the file
        return {"norms": str(path), "convention": settings.convention or read_norms(path).convention}
    return {"norms": str(path)}


def describe(path: Path) -> str:
    from loquela.prediction.norms import read_norms

    try:
        norms = read_norms(path)
    except LoquelaError as error:
        return error.problem.cause
    people = max((stratum.people for stratum in norms.strata), default=0)
    tasks = ", ".join(dict.fromkeys(f"“{stratum.task}”" for stratum in norms.strata if stratum.task))
    task = f" at the task {tasks}" * bool(tasks)
    return f"{norms.title}, {people} people{task}, counted as in {norms.convention.upper()}."


def check_free(root: Path) -> None:
    if load_settings(root).norms:
        raise LoquelaError("The study's loquela.toml names its norms.", "Change them there.")


def adopt(root: Path, file: Path) -> None:
    """Norms that were there before are kept beside the new ones, as `.bak`."""
    from loquela.prediction.norms import read_norms

    check_free(root)
    read_norms(file)
    replace_file(root / NORMS_NAME, file.read_bytes())


def make(root: Path, reference: str) -> None:
    """In the background."""
    from loquela.workflows.norms import norms

    norms(root, out=root / NORMS_NAME, reference=reference or None, progress=report)
