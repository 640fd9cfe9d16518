"""A transcript from one format to another."""

from collections import Counter
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from loquela.files import replace_file
from loquela.formats.registry import WRITABLE, format_name, read_file
from loquela.problems import Problem, UsageError, choose, counted
from loquela.study.transcripts import interpret, language_of, write_as
from loquela.transcript import Transcript


@dataclass(repr=False)
class Conversion:
    """What `convert` or `export` did."""

    target: Path
    """The file or folder that was named."""
    files: list[Path] = field(default_factory=list)
    losses: Counter[str] = field(default_factory=Counter)
    """What the format cannot hold, with the number of files that had it."""
    problems: list[Problem] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)
    """Copies of the files that were in the way."""

    @property
    def summary(self) -> str:
        """What was written, and what was lost."""
        several = self.files != [self.target]
        what = f"{counted(len(self.files), 'transcript')} to " * several
        lines = [f"Wrote {what}{self.target}"]
        for loss, count in self.losses.items():
            lines.append(f"The format cannot hold {loss}" + (f" ({counted(count, 'file')})." if several else "."))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary + f"\nSee .problems for {counted(len(self.problems), 'problem')}." * bool(self.problems)


def _existing(source: str | PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not path.is_file():
        raise UsageError("There is no such file.", "Name a transcript.", file=path)
    return path


def read_transcript(source: str | PathLike[str], *, language: str = "") -> Transcript:
    """Read a transcript in any format, with its fillers typed. Lines that were read past are in its `problems`."""
    transcript = read_file(_existing(source))
    return interpret(transcript, language_of(transcript, language))


def convert(source: str | PathLike[str], target: str | PathLike[str], *, language: str = "") -> Conversion:
    """Write one transcript in the format that the target's extension names. A file in the way is kept as `.bak`."""
    source, target = _existing(source), Path(target).expanduser()
    format = choose(format_name(target), WRITABLE, what="extension to write", file=target)
    if target.is_dir() or (target.exists() and target.samefile(source)):
        raise UsageError("This is a folder, or the transcript itself.", "Name a new file.", file=target)
    transcript = read_file(source)
    if format == "rttm":
        transcript = replace(transcript, media=transcript.media or source.stem)
    data, losses = write_as(transcript, format, language)
    return Conversion(target, [target], Counter(losses), list(transcript.problems), replace_file(target, data))
