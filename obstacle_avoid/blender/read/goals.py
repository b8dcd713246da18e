"""The objects that an actor's goal is made of, and what can be wrong with them."""

from __future__ import annotations

from collections.abc import Iterator

from bpy.types import Collection, Object

from ..properties import ObjectSettings, StopSettings, settings_of
from ..roles import Hierarchy, actor_of

ENDLESS_GOALS = {"FORWARD", "WANDER"}
UNTIMED_GOALS = {"ANIMATION", "BESIDE"}  # keys or a leader say when these arrive


def members_of(collection: Collection) -> list[Object]:
    return sorted(collection.all_objects, key=lambda obj: obj.name_full)


def places_of(stop: StopSettings) -> list[Object]:
    return [stop.target] if stop.target else members_of(stop.targets) if stop.targets else []


def goal_objects(actor: Object, hierarchy: Hierarchy) -> list[Object]:
    settings = settings_of(actor)
    if settings.goal == "TARGET" and settings.target:
        return [settings.target]
    if settings.goal == "BESIDE" and settings.target:
        return leaders_of(actor)[-1:]
    if settings.goal == "COLLECTION" and settings.targets:
        return members_of(settings.targets)
    if settings.goal == "PATH" and settings.path:
        return [settings.path] + ([] if settings.path.type == "CURVE" else hierarchy.children[settings.path])
    return [place for stop in settings.stops for place in places_of(stop)] if settings.goal == "STOPS" else []


def leaders_of(companion: Object) -> list[Object]:
    """Its target, that one's if it is a companion too, and so on. In a ring, the list ends where it would repeat."""
    found = [companion]
    while is_companion(found[-1]) and (target := settings_of(found[-1]).target) and found[-1] not in found[:-1]:
        found.append(actor_of(target) or target)
    return found[1:]


def is_companion(obj: Object) -> bool:
    return settings_of(obj).role == "AGENT" and settings_of(obj).goal == "BESIDE"


def can_loop(settings: ObjectSettings) -> bool:
    """A curve has its own switch for that."""
    has_waypoints = settings.goal == "PATH" and settings.path is not None and settings.path.type != "CURVE"
    return has_waypoints or settings.goal == "STOPS"


def has_end(settings: ObjectSettings) -> bool:
    return settings.goal not in ENDLESS_GOALS and not (settings.use_loop and can_loop(settings))


def goal_problems(actor: Object, in_scene: set[Object]) -> Iterator[str | None]:
    settings = settings_of(actor)
    if settings.look_at:
        yield goal_object_problem(in_scene, actor, "Look At object", settings.look_at)
    if settings.goal == "STOPS":
        yield from stop_problems(actor, in_scene)
    elif settings.goal == "BESIDE":
        yield from companion_problems(actor, in_scene)
    elif settings.goal == "COLLECTION":
        if not (settings.targets and settings.targets.all_objects):
            yield "has no targets. Choose a collection with objects in it"
        else:
            yield from (goal_object_problem(in_scene, actor, "target", obj) for obj in settings.targets.all_objects)
    elif (noun := settings.goal.lower()) in {"target", "path"}:
        yield goal_object_problem(in_scene, actor, noun, getattr(settings, noun))


def companion_problems(actor: Object, in_scene: set[Object]) -> Iterator[str | None]:
    if not is_companion(actor):
        yield "is a car, and only agents can go Beside another. Choose the Target goal to follow it"
    elif not (leaders := leaders_of(actor)):
        yield "has nobody to walk beside. Choose another agent as its Target"
    else:
        yield from (goal_object_problem(in_scene, actor, "leader", leader) for leader in leaders[:1])
        if is_companion(leaders[-1]) and settings_of(leaders[-1]).target:
            yield f'walks beside "{leaders[0].name}", but nobody in that group leads. Give one of them another goal'
        yield goal_object_problem(in_scene, actor, "leader", leaders[-1])


def stop_problems(actor: Object, in_scene: set[Object]) -> Iterator[str | None]:
    settings = settings_of(actor)
    if not settings.stops:
        yield "has no stops. Press Add Stop, or choose another goal"
    if settings.use_loop and len(settings.stops) == 1:
        yield "loops through stop 1 alone. Add another, or untick Loop"
    free_from, cause = settings.start_frame, "its Start Frame"
    for number, (stop, mark) in enumerate(zip(settings.stops, marks_of(settings)), 1):
        if not (stop.target or stop.targets):
            yield f"has no target for stop {number}. Choose one, or remove the stop"
        elif not places_of(stop) and stop.targets:
            yield f'has an empty collection, "{stop.targets.name}", for stop {number}. Put the places in it'
        yield from (
            goal_object_problem(in_scene, actor, f"target for stop {number}", place) for place in places_of(stop)
        )
        if mark and free_from and mark <= free_from:
            yield (
                f"is to reach stop {number} on frame {mark}, but cannot set off before frame {free_from}, because of "
                f"{cause}. Set a later Arrive Frame"
            )
        if mark:
            free_from, cause = mark, f"stop {number}"
        free_from += stop.wait if free_from else 0


def marks_of(settings: ObjectSettings) -> list[int]:
    """Each stop's Arrive Frame. The actor's own is that of the last."""
    marks = [stop.arrive_frame for stop in settings.stops]
    return [*marks[:-1], marks[-1] or settings.arrive_frame * has_end(settings)] if marks else []


def goal_object_problem(in_scene: set[Object], actor: Object, noun: str, goal: Object | None) -> str | None:
    if goal is None:
        return f"has no {noun}. Choose one, or press Add {noun.title()}"
    if actor_of(goal) == actor:
        return f'carries its own {noun}, "{goal.name}". Clear that object\'s parent, or choose another'
    if goal not in in_scene:
        return f'has a {noun}, "{goal.name}", that is not in the scene. Choose another'
    return None
