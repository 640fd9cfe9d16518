"""Whose morphology a study uses: the transcripts' own or the parser's, but the same for everyone."""

import re
from collections.abc import Sequence
from pathlib import Path

from loquela.files import read_text
from loquela.formats.registry import format_name, format_of
from loquela.problems import LoquelaError

SETTINGS = ("auto", "transcript", "parser")
SOURCES = {
    "mor": "the transcripts' %mor lines",
    "slashes": "the transcripts' own slashed morphemes",
    "parser": "Loquela's parser",
}
"""Each source, in words for the report."""

_NEARLY_ALL = 0.9
_WORDED_LINE = re.compile(r"\n\*[^:\n]+:\s+(?!(?:0|xxx|yyy|www)\s*[.?!\[])")
_MOR_LINE = re.compile(r"\n%(?i:mor):")
_SLASH = re.compile(r"^[^\W\d_][^\n/]*[^\W\d_]/\*?[\w']", re.MULTILINE)


def own_morphology(path: Path | None) -> str:
    """`mor`, `slashes`, or empty where a file has neither. It is a glance at the text, far quicker than reading it."""
    if path is None or format_name(path) not in ("cha", "slt", "txt"):
        return ""
    try:
        format = format_of(path, text := read_text(path))
    except LoquelaError:
        return ""
    if format == "cha":
        return "mor" * (len(_MOR_LINE.findall(text)) >= len(_WORDED_LINE.findall("\n" + text)) / 5)
    return "slashes" * (format == "slt" and bool(_SLASH.search(text)))


def choose_source(found: Sequence[str], setting: str = "auto") -> str:
    """A key of `SOURCES`, from what `own_morphology` found in each transcript of a study.

    A few untagged files do not overrule a tagged corpus: they get no values, and the reason.
    """
    own = [kind for kind in found if kind]
    if setting == "parser" or (setting == "auto" and len(own) < max(_NEARLY_ALL * len(found), 1)):
        return "parser"
    return "slashes" if "slashes" in own else "mor"
