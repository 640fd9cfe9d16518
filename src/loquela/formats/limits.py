"""How much of a transcript or table is read. `docs/study-folder.md` lists these, with those of files and media."""

from loquela.problems import LoquelaError
from loquela.transcript import Transcript

MAX_LINES = 5_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_UTTERANCE_TOKENS = 3_000
MAX_BRACKET_DEPTH = 50
MAX_TIERS = 1_000
MAX_SPEAKERS = 1_000
MAX_PROBLEMS = 1_000
"""Of one transcript, that are listed."""
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 10_000_000
"""Of a workbook, or one of a study's tables, whose cells take more memory each."""
MAX_UNPACKED_BYTES = 500 * 2**20


def check_count(count: int, most: int, things: str, remedy: str, *, file: object = "", line: int | None = None) -> None:
    if count > most:
        raise LoquelaError(f"There are over {most:,} {things}.", remedy, file=file, line=line)


def check_lines(text: str, *, file: object = "") -> None:
    if len(text) > MAX_LINE_CHARACTERS:
        check_count(text.count("\n"), MAX_LINES, "lines", "Split the file.", file=file)
    start = 0
    while len(text) - start > MAX_LINE_CHARACTERS:
        if (end := text.rfind("\n", start, start + MAX_LINE_CHARACTERS + 1)) < 0:
            cause, line = f"The line has over {MAX_LINE_CHARACTERS:,} characters.", text.count("\n", 0, start) + 1
            raise LoquelaError(cause, "Break it up.", file=file, line=line)
        start = end + 1


def check_passage(text: str, line: int | None = None) -> None:
    """A line with those that it wraps onto, or the text of an interval."""
    if len(text) > MAX_LINE_CHARACTERS:
        raise LoquelaError(f"A passage has over {MAX_LINE_CHARACTERS:,} characters.", "Break it up.", line=line)


def check_speakers(count: int, line: int | None = None) -> None:
    check_count(count, MAX_SPEAKERS, "speakers", "Check that it is the right file.", line=line)


def check_transcript(transcript: Transcript) -> None:
    check_speakers(len(transcript.speakers))
    for utterance in transcript.utterances:
        if len(utterance.tokens) + len(utterance.marks) > MAX_UTTERANCE_TOKENS:
            cause = f"An utterance has over {MAX_UTTERANCE_TOKENS:,} words and codes."
            raise LoquelaError(cause, "Break it into sentences.", line=utterance.line)
