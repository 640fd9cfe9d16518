"""The language and interaction families against spaCy's parse alone, and their time at ten times the length."""

import gc
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import spacy
from harness import data_folder, print_table

import loquela
from loquela.formats.registry import read_file
from loquela.language import parser, parsing
from loquela.language.english import ENGLISH

FAMILIES = "language,interaction"
OWN_MORPHOLOGY = re.compile(r"^%(?:mor|gra|wor):.*\n(?:\t.*\n)*", re.MULTILINE)


def seconds(job: Callable[[], object]) -> float:
    """Processor time, with the models loaded."""
    gc.collect()
    start = time.process_time()
    job()
    return time.process_time() - start


def ours(texts: list[str]) -> tuple[float, float]:
    """A first run and a repeated one, each reading the files and writing the tables and pages."""
    parsing._recent.cache_clear()
    parser._describe.cache_clear()
    with tempfile.TemporaryDirectory() as study:
        for number, text in enumerate(texts):
            Path(study, f"{number}.cha").write_text(text, "utf-8")
        first = seconds(lambda: loquela.analyze(study, measures=FAMILIES, jobs=1))
        shutil.rmtree(Path(study, "results"))
        return first, seconds(lambda: loquela.analyze(study, measures=FAMILIES, jobs=1))


def joined(texts: list[str]) -> str:
    bodies = [text[text.index("\n*") :].replace("@End", "") for text in texts]
    return texts[0][: texts[0].index("\n*")] + re.sub(r"\x15.*?\x15", "", "".join(bodies)) + "@End\n"


def main() -> None:
    folder = data_folder(__doc__) / "transcripts"
    pipeline = spacy.load(ENGLISH.grammar.pipeline.get(), exclude=["ner", "senter"])
    chosen = {name: sorted((folder / name).rglob("*.cha"))[::step] for name, step in (("enni", 6), ("eigsti", 3))}
    ours([path.read_text("utf-8") for path in sorted((folder / "gillam").rglob("*.cha"))[:2]])
    rows = []
    for name, paths in chosen.items():
        said = [u for path in paths for u in read_file(path).utterances if u.words]
        texts = [(u.speaker, " ".join(parsing.intended(u)[1])) for u in said]
        everyone = seconds(lambda texts=texts: list(pipeline.pipe(text for _, text in texts)))
        child = seconds(lambda texts=texts: list(pipeline.pipe(text for who, text in texts if who == "CHI")))
        files = [path.read_text("utf-8") for path in paths]
        for form, study in (("as published", files), ("plain", [OWN_MORPHOLOGY.sub("", text) for text in files])):
            first, again = ours(study)
            times = [f"{value:.2f} s" for value in (everyone, first)]
            rows.append(
                [
                    f"{name}, {len(paths)} files, {form}",
                    *times,
                    f"{first / everyone:.2f}",
                    f"{first / child:.2f}",
                    f"{again:.2f} s",
                ]
            )
    print_table(["Study", "spaCy", "Loquela", "Ratio", "Ratio to the child's speech alone", "Again"], rows)
    files = [path.read_text("utf-8") for path in chosen["enni"][10:]]
    apart, together = ours(files)[0], ours([joined(files[:10]), joined(files[10:])])[0]
    print_table(["20 transcripts", "The same as 2, ten times as long"], [[f"{apart:.2f} s", f"{together:.2f} s"]])


if __name__ == "__main__":
    main()
