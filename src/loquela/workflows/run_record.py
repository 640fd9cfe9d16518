"""`run.json`: what a run was made from, and what the command has to say about it."""

import platform
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec

from loquela.study.plan import Plan
from loquela.study.results import Results
from loquela.version import __version__

_LIBRARIES = ("av", "ctranslate2", "numba", "numpy", "onnxruntime", "scipy", "soxr", "spacy")
_PROBLEMS_SHOWN = 8
_NO_MODEL = "Some measures are missing for lack of a model. With a network, run `loquela models get`, then this again."


def run_record(plan: Plan, results: Results, cautions: Sequence[str], text_columns: list[str]) -> bytes:
    recordings, withheld = results.recordings, results.withheld
    unmeasured = {str(sample.recording.file.name) for sample in withheld}
    urgent = [*results.problems, *(problem for problem in results.missing if problem.file in unmeasured)]
    alike = Counter(problem.cause for problem in urgent)
    urgent.sort(key=lambda problem: (problem.line is not None, alike[problem.cause]))  # whole files, then rare causes
    chosen = ("convention", "morphology", "reference", "title")
    settings = msgspec.structs.asdict(results.settings) | {name: getattr(results, name) for name in chosen}
    settings["norms"] = Path(results.settings.norms).name
    about = {
        "format": 1,
        "versions": {"loquela": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        "settings": {name: value for name, value in settings.items() if name not in ("jobs", "out", "scheduler")},
        "counts": {
            "participants": len(results.participants),
            "recordings": len(recordings),
            "measured": len(results.samples) - len(withheld),
            "withheld": len(withheld),
            "unidentified": len(results.unidentified),
            "utterances": sum(len(sample.result.utterances.get("speaker", ())) for sample in recordings),
            "problems": len(results.problems),
            "passed_over": len(results.passed_over),
            "missing": len(results.missing),
        },
        "first_problems": [str(problem) for problem in urgent[:_PROBLEMS_SHOWN]],
        "cautions": [*cautions, *[_NO_MODEL] * any("loquela models get" in p.remedy for p in results.missing)],
        "text_columns": text_columns,
        "inputs": {source.name: f"sha256:{source.content}" for source in plan.sources.values()},
    }
    return msgspec.json.format(msgspec.json.encode(about), indent=2) + b"\n"
