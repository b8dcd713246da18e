"""Phase 2 for flyers with a Least Speed: they circle their goal, where others would hover."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import TINY, leftward, lengths, normalize
from .crowd import Crowd, Kinematics
from .route_following import Guidance
from .routing import Routing


def least_speeds(crowd: Crowd, guidance: Guidance, routing: Routing) -> Array:
    """A flyer perches until its Start Frame, and lands for a stop."""
    lands = routing.routes.is_waiting | (crowd.is_on_tour & routing.routes.has_end)
    return np.minimum(crowd.least_speed, guidance.speed_setting) * ~lands


def guided_round_goals(
    crowd: Crowd, guidance: Guidance, before: Guidance, routing: Routing, now: Kinematics
) -> Guidance:
    if not crowd.least_speed.any():
        return guidance
    params, least = crowd.params.circling, least_speeds(crowd, guidance, routing)
    radius = np.maximum(params.turn_time, params.turn_margin / crowd.turn_speed) * least + crowd.radius
    reach = np.where(before.is_at_end, params.leaving_radii, params.joining_radii) * radius
    table = routing.routes.table
    end = table.point_at(table.length)
    is_in_sight = table.length - guidance.along < params.straightness * lengths(end - table.point_at(guidance.along))
    circles = (least > 0) & routing.routes.has_end & (guidance.remaining < reach)
    circles &= is_in_sight | before.is_at_end | (table.length - guidance.along < crowd.radius)
    outward = now.position - end
    apart, along = lengths(outward[:, :2]) / radius, normalize(leftward(outward))
    along *= np.where(crowd.flocks, 1, -crowd.side)[:, None]  # a flock that went both ways round would meet itself
    # From outside, it heads for where its way touches the circle.
    inward = np.sign(apart - 1) * np.sqrt(1 - np.minimum(apart, 1 / np.maximum(apart, TINY)) ** 2)
    way = along * np.sqrt(1 - inward**2)[:, None] - normalize(outward * (1, 1, 0)) * inward[:, None]
    way[:, 2] = (-outward[:, 2] / (radius * np.maximum(apart, 1))).clip(-1, 1)
    slowest = np.minimum(params.speed_margin * least, guidance.speed_setting)
    speed = slowest + (guidance.speed_setting - slowest) * ((apart - 1) / (params.joining_radii - 1)).clip(0, 1)
    has_arrived = circles & (before.is_at_end | (guidance.remaining < params.arrival_radii * radius))
    return guidance._replace(
        velocity=np.where(circles[:, None], normalize(way) * speed[:, None], guidance.velocity),
        remaining=np.where(has_arrived, params.leaving_radii * radius, guidance.remaining),
        aim_distance=np.where(circles, radius, guidance.aim_distance),
        is_at_end=np.where(least > 0, has_arrived, guidance.is_at_end),
    )
