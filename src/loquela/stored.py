"""The format version of what users keep: databases, keys, models and norms. It is read before anything else."""

from pathlib import Path

import msgspec

from loquela.problems import LoquelaError


class _Versioned(msgspec.Struct):
    format: int


def format_of(json: bytes) -> int:
    """Raises `msgspec.DecodeError` for a file that states none."""
    return msgspec.json.decode(json, type=_Versioned).format


def refuse_newer(found: int, known: int, file: Path) -> None:
    if found > known:
        cause = f"The file has format {found}, and this Loquela reads up to {known}."
        raise LoquelaError(cause, "Upgrade Loquela.", file=file)
