"""What counts as scenery. `SceneryRoles.role_of` decides it for the bake, the preview, Scatter and `World` alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from bpy.types import Object, Scene

from .properties import ACTOR_ROLES, STREET_ROLES, settings_of
from .roles import Hierarchy, actor_of, role_holder
from .visibility import InstancedVisibility, Visibility, enabled, objects_in, revealed

PROXY_ROLES = ("OBSTACLE", "GROUND")  # these count even while hidden


class SceneryRoles:
    def __init__(self, scene: Scene, actors: Iterable[Object] = ()) -> None:
        """The models of `actors` count even while the actor is hidden."""
        self.scene, self.objects = scene, objects_in(scene)
        self.visibility, self._instanced = Visibility(scene), InstancedVisibility(self.objects)
        collection, hierarchy = settings_of(scene).collection, Hierarchy(scene)
        self._chosen = set(collection.all_objects) if collection else None
        hidden_actors = (actor for actor in actors if actor not in self.visibility.shown)
        self._hidden_models = {member for actor in hidden_actors for member in hierarchy.with_descendants(actor)}
        self._known: dict[tuple[Object, Object | None], str] = {}

    def role_of(self, obj: Object, instancer: Object | None = None) -> str:
        """The role that an object's geometry has in the shot, at its own place or where `instancer` puts it."""
        if (obj, instancer) not in self._known:
            is_instance = instancer is not None and instancer != obj
            role = self._instance_role(obj, instancer) if instancer and is_instance else self._own_role(obj)
            self._known[obj, instancer] = role
        return self._known[obj, instancer]

    def is_put_away(self, obj: Object) -> bool:
        """An asset in a hidden collection stands only where it is instanced."""
        return obj in self._instanced.members and obj not in self.visibility.in_shown_collection

    @contextmanager
    def revealed(self, also: Iterable[Object] = ()) -> Iterator[None]:
        """Have Blender evaluate whatever counts though hidden, and `also`, without that changing any role."""
        shown, instanced = self.visibility.shown, self._instanced
        hidden = [obj for obj in self.objects if obj not in shown and self.role_of(obj) != "IGNORE"]
        proxies = [obj for obj in instanced.members if obj not in instanced.shown and counts_hidden(obj)]
        collections = {collection for obj in proxies for collection in instanced.members[obj]}
        with revealed(self.scene, [*hidden, *(obj for obj in also if obj not in shown)]):  # noqa: SIM117
            with enabled([*proxies, *collections]):
                yield

    def _own_role(self, obj: Object) -> str:
        visibility, role = self.visibility, scenery_role(obj)
        is_there = (
            obj in visibility.shown or obj in self._hidden_models or (is_proxy(obj) and not self.is_put_away(obj))
        )
        if role == "IGNORE" or not is_there or (obj not in visibility.rendered and self._is_cutter(obj)):
            return "IGNORE"
        if actor := actor_of(obj):
            return settings_of(actor).role
        return role if self._chosen is None or obj in self._chosen else "IGNORE"

    def _instance_role(self, obj: Object, instancer: Object) -> str:
        outer, role, instanced = self.role_of(instancer), scenery_role(obj), self._instanced
        if instancer.instance_type == "COLLECTION" and obj in instanced.members:
            is_there = is_proxy(obj) or (
                obj in instanced.shown and (obj in instanced.rendered or not self._is_cutter(obj))
            )
        else:  # the source of scattered copies is often hidden and shown as a box, yet its copies render
            is_there = not (obj.hide_render and obj in self._boolean_operands)
        if "IGNORE" in (outer, role) or not is_there:
            return "IGNORE"
        return role if role in PROXY_ROLES and outer not in ACTOR_ROLES else outer

    def _is_cutter(self, unrendered: Object) -> bool:
        is_outline = unrendered.display_type in {"WIRE", "BOUNDS"}
        return settings_of(unrendered).role == "AUTO" and (is_outline or unrendered in self._boolean_operands)

    @cached_property
    def _boolean_operands(self) -> set[Object]:
        owners = [*self.objects, *self._instanced.members]
        booleans: list[Any] = [modifier for obj in owners for modifier in obj.modifiers if modifier.type == "BOOLEAN"]
        collections = {modifier.collection for modifier in booleans if modifier.operand_type == "COLLECTION"} - {None}
        return {modifier.object for modifier in booleans}.union(*(collection.all_objects for collection in collections))


def scenery_role(obj: Object) -> str:
    """A road's surface and a signal's pole are scenery like any other."""
    role = settings_of(role_holder(obj)).role
    return "AUTO" if role in STREET_ROLES else role


def counts_hidden(obj: Object) -> bool:
    return settings_of(obj).role in (*PROXY_ROLES, *STREET_ROLES)


def is_proxy(obj: Object) -> bool:
    return settings_of(obj).role in PROXY_ROLES
