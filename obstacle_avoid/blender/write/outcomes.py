"""How an actor fared, as it is saved with its bake."""

from __future__ import annotations

import json

from bpy.types import Object

from ...sim.report import Outcome
from ..properties import settings_of
from .records import is_readable


def packed_outcome(outcome: Outcome) -> str:
    return json.dumps(vars(outcome))


def outcome_of(obj: Object) -> Outcome | None:
    text = is_readable(obj) and settings_of(obj).bake.outcome
    return Outcome(**json.loads(text)) if text else None
