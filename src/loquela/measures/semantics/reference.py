"""How a reference group is named in a model that will be stored."""

import hashlib
from functools import lru_cache

from loquela.measures.declaration import Missing

FEWEST_OTHERS = 5
MINIMUM = f"{FEWEST_OTHERS} other people in the reference group"
TOO_FEW_OTHERS = Missing(
    f"Fewer than {FEWEST_OTHERS} other people of the reference group have such a sample in this language.",
    "Add participants, or choose another group with --reference.",
)


@lru_cache(maxsize=1 << 16)
def code_of(text: str) -> str:
    """A model holds this in the place of a word, an id or an activity."""
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=5).hexdigest()
