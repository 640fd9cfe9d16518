"""Small pieces of the paragraphs that state a method."""

from collections.abc import Iterable


def joined(items: Iterable[object]) -> str:
    """`a, b and c`."""
    *most, last = [str(item) for item in items] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def paragraph(*sentences: object) -> str:
    """Those of the sentences that apply, which is to say that are text."""
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str) and sentence)
