"""What a scene shows and renders. Blender's `visible_get` cannot tell: it obeys local view, and knows no instances."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bpy.types import Collection, Object, Scene

from .evaluation import is_keyed, view_layer_of


def with_backgrounds(scene: Scene | None) -> Iterator[Scene]:
    while scene:
        yield scene
        scene = scene.background_set


def objects_in(scene: Scene) -> list[Object]:
    """With those of its Background Scenes."""
    return list(dict.fromkeys(obj for own in with_backgrounds(scene) for obj in own.objects))


class Visibility:
    """A snapshot. An object whose visibility is keyed counts as shown."""

    def __init__(self, scene: Scene) -> None:
        self.shown: set[Object] = set()
        self.rendered: set[Object] = set()
        self.in_shown_collection: set[Object] = set()
        for own in with_backgrounds(scene):
            view_layer = view_layer_of(own)
            self._visit(view_layer.layer_collection, view_layer, True, True)

    def _visit(self, layer: Any, view_layer: Any, is_shown: bool, is_rendered: bool) -> None:
        is_shown &= not (layer.hide_viewport or layer.collection.hide_viewport)
        is_rendered &= not layer.collection.hide_render
        objects = [] if layer.exclude else layer.collection.objects[:]
        if is_shown:
            self.in_shown_collection.update(objects)
            self.shown.update(obj for obj in objects if not (is_disabled(obj) or obj.hide_get(view_layer=view_layer)))
        if is_rendered:
            self.rendered.update(obj for obj in objects if not obj.hide_render or is_keyed(obj, "hide_render"))
        for child in layer.children:
            self._visit(child, view_layer, is_shown, is_rendered)


class InstancedVisibility:
    """The same for the members of instanced collections, which view layers do not affect."""

    def __init__(self, instancers: Iterable[Object]) -> None:
        self.shown: set[Object] = set()
        self.rendered: set[Object] = set()
        self.members: dict[Object, tuple[Collection, ...]] = {}  # each with the disabled collections above it
        self._visited: set[tuple[Collection, tuple[Collection, ...], bool]] = set()
        for obj in instancers:
            self._visit_instance(obj, (), True)

    def _visit_instance(self, obj: Object, disabled: tuple[Collection, ...], is_rendered: bool) -> None:
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            self._visit(obj.instance_collection, disabled, is_rendered)

    def _visit(self, collection: Collection, disabled: tuple[Collection, ...], is_rendered: bool) -> None:
        if (collection, disabled, is_rendered) in self._visited:
            return
        self._visited.add((collection, disabled, is_rendered))
        disabled += (collection,) if collection.hide_viewport else ()
        is_rendered &= not collection.hide_render
        for obj in collection.objects:
            self.members[obj] = (*self.members.get(obj, ()), *disabled)
            if not (disabled or is_disabled(obj)):
                self.shown.add(obj)
            if is_rendered and not obj.hide_render:
                self.rendered.add(obj)
            self._visit_instance(obj, disabled, is_rendered and not obj.hide_render)
        for child in collection.children:
            self._visit(child, disabled, is_rendered)


def is_disabled(obj: Object) -> bool:
    return obj.hide_viewport and not is_keyed(obj, "hide_viewport")


@contextmanager
def enabled(hidden: Iterable[Object | Collection]) -> Iterator[None]:
    """Temporarily clear Disable in Viewports."""
    with ExitStack() as stack:
        for owner in hidden:
            if is_disabled(owner) if isinstance(owner, Object) else owner.hide_viewport:
                owner.hide_viewport = False
                stack.callback(setattr, owner, "hide_viewport", True)
        yield


@contextmanager
def revealed(scene: Scene, hidden: list[Object]) -> Iterator[None]:
    """Temporarily make Blender evaluate hidden objects, which it otherwise skips."""
    with enabled(hidden), ExitStack() as stack:
        linked = set(scene.collection.objects) if hidden else set()
        for obj in set(hidden) - linked:
            scene.collection.objects.link(obj)
            stack.callback(scene.collection.objects.unlink, obj)
        for obj in [obj for obj in hidden if obj.hide_get()]:
            obj.hide_set(False)
            stack.callback(obj.hide_set, True)
        yield
