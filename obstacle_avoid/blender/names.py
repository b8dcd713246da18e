"""What can be told from the names that users give to things."""

from __future__ import annotations

import re


def words_in(name: str) -> list[str]:
    """Whole words only, or FR would be found in "front" and RR in "mirror"."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def natural_key(name: str) -> list[int | str]:
    """Sorts "Node 9" before "Node 10"."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"(\d+)", name))]
