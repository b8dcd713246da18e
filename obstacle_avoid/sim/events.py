"""What happens to an actor on one frame, and is reported."""

from __future__ import annotations

from typing import NamedTuple


class Contact(NamedTuple):
    frame: int
    actor: str
    obstacle: str
