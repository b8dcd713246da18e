"""Python's cycle collector runs rarely here. It also cannot see how large a BVHTree is, so no cycle may hold one."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar, cast
from weakref import WeakMethod

Method = TypeVar("Method", bound=Callable[..., Any])

ALLOCATIONS_PER_COLLECTION = 500_000  # the default, some hundreds, doubles the time that a large tree takes to build


@contextmanager
def rarely_collected() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def cached_method(method: Method, size: int | None = None) -> Method:
    """As `lru_cache`, for the method's own object to keep. It holds that object weakly, and so makes no cycle."""
    weak: Any = WeakMethod(method)
    return cast(Method, lru_cache(size)(lambda *arguments: weak()(*arguments)))
