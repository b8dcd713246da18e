"""Finding a character's idle, walk and faster gaits among the file's actions, by their names and by measuring them."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object

from ...animation.characters.clips import closed, is_cycle
from ...animation.characters.gaits import is_standing
from ...garbage import cached_method
from ...maths.arrays import Array
from ...maths.transforms import transformed
from ...maths.vectors import direction, normalize
from ..enums import AXES
from ..meshes import array_of
from ..names import words_in
from ..properties import settings_of
from ..read.bones import Poser
from ..read.clips import CLIP_FPS, keyed_by, sample_clips
from ..read.fitting import yaw_of
from ..read.preparing import LEAST_FORWARD, Gauge
from ..write.records import BAKE_MARK, user_animation
from .gaits import set_gaits

MAX_CYCLE_FRAMES = 240  # a longer action is a one-off animation, and no gait
LEAST_FIT = 0.7  # of an action's bone curves, that must be this armature's
SPEED_STEP = 1.2  # by which a gait must be faster than the last, to be worth having
# Whole words of an action's name.
IDLE, WALK = "idle.*|idling|stand|standing|survey.*|breath.*|wait|waiting", "walk.*"
FAST, FLY = "(run|jog|trot|sprint|canter|gallop|dash).{0,5}", "(fly|flap|swim).{0,5}"
OTHER = re.compile(
    "(back|bwd|reverse|left|right|strafe?|side|turn|start|stop|end|enter|exit|to|up|down|death|die|dying|dead|fall|"
    "jump|land|roll|sit|lay|lie|lying|sleep|crouch|crawl|climb|sneak|push|pull|hit|attack|punch|kick|shoot|dance?|"
    "eat|pose)(s|ed|t?ing|wards?|ways)?"
)


class Candidate(NamedTuple):
    action: Action
    words: list[str]
    speed: float  # in the armature's space, per frame. 0 if it is no gait
    way: Array  # likewise
    has_flight: bool
    stands: bool
    motion: float  # of its liveliest point, in heights

    def is_named(self, kind: str) -> bool:
        return any(re.fullmatch(kind, word) for word in self.words)


def words_of(action: Action, armature: Object) -> list[str]:
    return list(dict.fromkeys(words_in(action.name.replace(armature.name + "|", ""))))


def clip_speed(actor: Object, action: Action | None) -> float:
    """As it was last measured, or 0."""
    speeds = json.loads(settings_of(actor).clip_speeds or "{}")
    return float(speeds.get(action and action.name, 0) * actor.matrix_world.median_scale)


def attached_to(armature: Object) -> list[Action]:
    """The actions that came with it: the playing one, those of its strips, and takes that are named after it."""
    animation = armature.animation_data
    strips = (strip.action for track in animation.nla_tracks for strip in track.strips) if animation else ()
    takes = (action for action in bpy.data.actions if action.name.startswith(f"{armature.name}|"))
    return list(filter(None, [user_animation(armature)[0], *strips, *takes]))


class ClipFinder:
    """For one model, and its copies."""

    def __init__(self, poser: Poser) -> None:
        self._poser, armature = poser, poser.armature
        self._gauge = Gauge(poser, array_of(armature.matrix_world))
        self._attached = attached_to(armature)
        others = {rig for obj in bpy.data.objects if (rig := obj.find_armature()) and rig.data != armature.data}
        self._foreign = {action for other in others for action in attached_to(other)} - set(self._attached)
        self._candidate = cached_method(self._measure)

    def assign(self, actor: Object, armature: Object) -> None:
        """Fill in Walk, the gaits, Forward Axis and an empty Idle. With no cycle to be found, nothing is changed."""
        settings, found = settings_of(actor), self._candidates()
        if settings.movement == "FLY":
            flights = (own for own in found if own.is_named(FLY) or own.action in self._attached)
            if flight := min(flights, key=lambda own: not own.is_named(FLY), default=None):
                settings.walk_action = flight.action
            return
        turn, forward = array_of(armature.matrix_world)[:3, :3], direction(yaw_of(actor, array_of(actor.matrix_world)))

        def cosine(own: Candidate, way: Array) -> float:
            return float(normalize(turn @ own.way) @ way)

        gaits = [own for own in found if own.speed and (own.is_named(WALK) or not own.is_named(IDLE))]
        gaits = gaits or [own for own in map(self._candidate, self._attached) if own and own.speed]
        named = [gait for gait in gaits if gait.is_named(WALK)]
        slowest = sorted(gaits, key=lambda own: (cosine(own, forward) < LEAST_FORWARD, own.has_flight, own.speed))
        if not (walk := next(iter(named or slowest), None)):
            return
        way, chosen = normalize(turn @ walk.way), [walk]
        faster = [gait for gait in gaits if gait.speed > SPEED_STEP * walk.speed and cosine(gait, way) > LEAST_FORWARD]
        for own in sorted([own for own in faster if own.is_named(FAST)] or faster, key=lambda own: own.speed):
            if own.speed > SPEED_STEP * chosen[-1].speed:
                chosen.append(own)
        idles = [
            own
            for own in found
            if own.is_named(IDLE) and not own.speed and (own.stands or own.action in self._attached)
        ]
        idles = idles or sorted((own for own in found if own.stands and own.motion), key=lambda own: own.motion)
        settings.walk_action = walk.action
        settings.idle_action = settings.idle_action or (idles[0].action if idles else None)
        set_gaits(actor, [(own.action, 0.0) for own in chosen[1:]])
        if settings.forward_axis == "AUTO" and way @ forward < LEAST_FORWARD:
            along = way @ array_of(actor.matrix_world)[:3, :3]
            settings.forward_axis = max(AXES, key=lambda name: along[AXES[name][0]] * AXES[name][1])

    def note_speeds(self, actor: Object, armature: Object, fps: float) -> None:
        """For the panel to show. They are saved for a scale of 1, so that they hold for a resized copy."""
        settings, scale = settings_of(actor), armature.matrix_world.median_scale / actor.matrix_world.median_scale
        actions = filter(None, [settings.walk_action, *(gait.action for gait in settings.gaits)])
        speeds = ((action, found.speed if (found := self._candidate(action)) else 0) for action in actions)
        settings.clip_speeds = json.dumps(
            {action.name: own * action.get(CLIP_FPS, fps) * scale for action, own in speeds}
        )

    def _candidates(self) -> list[Candidate]:
        """Those that came with the armature first, and then those with the plainest names.

        Another character's count only if there is no gait without them.
        """
        words = {
            action: words_of(action, self._poser.armature) for action in bpy.data.actions if not action.get(BAKE_MARK)
        }
        plain = (own for own in words if not any(map(OTHER.fullmatch, words[own])))
        ranked = sorted(plain, key=lambda own: (own not in self._attached, len(words[own]), own.name))
        own = list(filter(None, (self._candidate(action) for action in ranked if action not in self._foreign)))
        return own if any(each.speed for each in own) else list(filter(None, map(self._candidate, ranked)))

    def _measure(self, action: Action) -> Candidate | None:
        poser, gauge, words = self._poser, self._gauge, words_of(action, self._poser.armature)
        if (keyed := keyed_by(action, poser)).fit < LEAST_FIT:
            return None
        (clip,) = sample_clips(poser, [keyed])
        if not is_cycle(clip):
            return None
        _, posed, travel, _ = gauge.measured(closed(clip))
        assert posed
        points = transformed(gauge.upright, posed.points)
        stands, motion = is_standing(points), float(np.ptp(points, axis=0).max())
        if travel is None or clip.frames > MAX_CYCLE_FRAMES or stands:
            return Candidate(action, words, 0.0, np.zeros(3), False, stands, motion)
        speed = travel.steps.sum() * gauge.height / clip.frames
        return Candidate(
            action,
            words,
            speed,
            np.linalg.solve(gauge.upright[:3, :3], travel.direction),
            travel.has_flight,
            False,
            motion,
        )
