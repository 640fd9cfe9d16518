"""One speech sound of a word, as the aligner placed it."""

from msgspec import Struct

from loquela.transcript.span import Span


class Phone(Struct, frozen=True, gc=False):
    symbol: str
    span: Span
    gop: float | None = None
    """Goodness of pronunciation: higher is better."""
