"""Keeping Python's cycle collector out of the way of work that makes millions of small lists."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

ALLOCATIONS_PER_COLLECTION = 500_000  # the default, some hundreds, doubles the time that a large tree takes to build


@contextmanager
def rarely_collected() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
