"""The version of a stored model or file of norms, which is read before anything else in it."""

from pathlib import Path

import msgspec

from loquela.problems import LoquelaError


class _Versioned(msgspec.Struct):
    format: int


def refuse_newer(data: bytes, known: int, subject: str, file: Path) -> None:
    """`subject` begins the message, as in "The model has"."""
    if (format := msgspec.json.decode(data, type=_Versioned).format) > known:
        raise LoquelaError(
            f"{subject} format {format}, and this Loquela reads up to {known}.", "Upgrade Loquela.", file=file
        )
