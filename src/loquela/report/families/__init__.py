"""What each family adds to the pages.

A module named after the family may have `study_section(results, groups)` and `participant_section(participant)`. Each
gives `Markup` that begins with an `<h2>`, or is empty where there is nothing to show.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec

from markupsafe import Markup


def sections(families: Iterable[str], kind: str) -> list[Callable[..., Markup]]:
    names = (f"{__name__}.{family}" for family in families)
    found = (getattr(import_module(name), f"{kind}_section", None) for name in names if find_spec(name))
    return [section for section in found if section]
