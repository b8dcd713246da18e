"""Every difference between Blender versions. Actions have had slots since 4.4, and nothing else since 5.0."""

from __future__ import annotations

from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4)
ONLY_SLOT = -1  # saved by a Blender without slots, and read as the one slot that a newer Blender makes of the action


def slot_handle(user: Any) -> int:
    """The slot that animation data or an NLA strip plays."""
    return user.action_slot_handle if HAS_SLOTS else ONLY_SLOT


def assign(user: Any, action: Any, handle: int) -> None:
    """Play an action on animation data or an NLA strip. A handle that the action lacks leaves the choice to Blender."""
    user.action = action
    if HAS_SLOTS and action and (slot := find_slot(action, handle)):
        user.action_slot = slot


def find_slot(action: Any, handle: int) -> Any:
    for slot in action.slots[:]:
        if handle in {slot.handle, ONLY_SLOT}:
            return slot
    return None


def curves_of(action: Any, handle: int) -> Any:
    """The F-curves that a slot plays. They may be only read."""
    if action and not HAS_SLOTS:
        return action.fcurves
    slot = action and find_slot(action, handle)
    strips = action.layers[0].strips if slot and action.layers else ()  # an action has one layer and strip at most
    bag = strips[0].channelbag(slot) if strips else None
    return bag.fcurves if bag else ()


def groups_of(action: Any, handle: int) -> Any:
    return action.layers[0].strips[0].channelbag(find_slot(action, handle)).groups if HAS_SLOTS else action.groups


def curves_by_slot(action: Any) -> dict[int, Any]:
    handles = [slot.handle for slot in action.slots] if HAS_SLOTS else [ONLY_SLOT]
    return {handle: curves_of(action, handle) for handle in handles}


def editable_curves(action: Any, handle: int, name: str) -> tuple[Any, int]:
    """A slot's F-curves and its handle. The slot is made if the action lacks it."""
    if not HAS_SLOTS:
        return action.fcurves, ONLY_SLOT
    slot = find_slot(action, handle) or action.slots.new("OBJECT", name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True).fcurves, slot.handle


def keep_only_slot(action: Any, handle: int) -> None:
    if HAS_SLOTS:
        kept = find_slot(action, handle)
        for slot in [slot for slot in action.slots if slot != kept]:
            action.slots.remove(slot)


def use_nodes(owner: Any) -> Any:
    """The node tree of a material or world, which older versions make only on request."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree
