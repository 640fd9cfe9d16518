"""Python's collector of cycles, held back while we make many objects that have none."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS = 200_000


@contextmanager
def few_collections() -> Iterator[None]:
    """Looking for cycles every 700 objects, among those of the libraries and models, takes a tenth of a run."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
