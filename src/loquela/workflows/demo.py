"""The main job on the example study."""

from os import PathLike
from pathlib import Path

from loquela.files import write_atomically
from loquela.problems import UsageError
from loquela.study.workers import Progress
from loquela.workflows.analysis import Analysis
from loquela.workflows.analyze import analyze

_EXAMPLE = Path(__file__).parents[1] / "example"


def demo(folder: str | PathLike[str] = "loquela-demo", *, progress: Progress | None = None) -> Analysis:
    """Copy the synthetic example study into a folder and analyze it. Files of an earlier demo there are kept."""
    copy_example(root := Path(folder).expanduser())
    return analyze(root, progress=progress)


def copy_example(root: Path) -> None:
    examples = {path.relative_to(_EXAMPLE): path for path in sorted(_EXAMPLE.rglob("*")) if path.is_file()}
    recordings = [name for name in examples if name.suffix == ".opus"]
    in_use = root.is_file() or (root.is_dir() and any(not path.name.startswith(".") for path in root.iterdir()))
    if in_use and not any((root / name).is_file() for name in recordings):
        raise UsageError("This already holds other files.", "Name a new or empty folder for the demo.", file=root)
    for name in sorted(examples, key=lambda name: name not in recordings):
        if not (root / name).exists():
            write_atomically(root / name, examples[name].read_bytes())
