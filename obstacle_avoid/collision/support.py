"""What carries a foot or a tyre. Either is a disc and not a point, so a slit or a pinhole is no cliff."""

from __future__ import annotations

import math

from .terrain import NO_FACE, GroundHit, Terrain

COMPASS = [(math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in range(8)]
SPOKE = (1.0, 0.62, 0.3)  # radii. They are uneven, so that no spacing of planks puts a slit under all of them
DIP = 0.05  # radii. The floor of a shallower groove is simply stood on
PROBE_STEPS = 1.25  # step heights above a foot from which a nosing is looked for. It makes a ramp about a tread long


class Support:
    def __init__(self, terrain: Terrain, radius: float, step: float) -> None:
        """It bridges gaps up to 0.7 of `radius` wide, and takes risers up to `step` high."""
        self.terrain, self.radius, self.step = terrain, radius, step
        self.ramp_length = PROBE_STEPS * step  # at most

    def ground(self, x: float, y: float, top: float, bottom: float) -> GroundHit | None:
        """The highest floor between two heights."""
        return self.terrain.ground(x, y, top, bottom) or self._bridged(x, y, top, bottom)

    def step_to(self, start: GroundHit, x: float, y: float, knee: float = 0.0) -> GroundHit | None:
        """The ground at (x, y), if the way there from `start` has no ledge or riser higher than a step.

        Tops as high as `knee` are noticed. Under any higher one, the floor seems to go on.
        """
        reach = self.step + math.hypot(x - start.x, y - start.y) * self.terrain.max_gradient
        end = self.ground_from(start, x, y, start.z + max(reach, knee), start.z - reach)
        return end if end and (end.face == start.face != NO_FACE or abs(riser(start, end)) <= self.step) else None

    def ground_from(self, start: GroundHit, x: float, y: float, top: float, bottom: float) -> GroundHit | None:
        """As `ground`, but not a lower floor than that of `start` which is only seen through a slit."""
        end = self.terrain.ground(x, y, top, bottom)
        if end is None:
            return self._bridged(x, y, top, bottom)
        if end.face == start.face != NO_FACE or riser(start, end) >= -DIP * self.radius:
            return end
        return self._bridged(x, y, top, end.z + DIP * self.radius) or end

    def lift(self, foot: GroundHit) -> float:
        """How far above a tread its body is carried, so that stairs are taken as a ramp through their nosings.

        It is the whole riser at a nosing, and nothing from where the tread itself is as near to the probe.
        """
        probe = self.ramp_length
        to_tread = probe / math.hypot(1.0, foot.slope_x, foot.slope_y)
        nosing = self.terrain.ground_near((foot.x, foot.y, foot.z + probe), (1 - DIP / 2) * to_tread)
        if nosing is None or not 0 < (rise := riser(foot, nosing)) <= self.step:
            return 0.0
        return rise * max(1 - math.dist(foot[:2], nosing[:2]) / math.sqrt(rise * (2 * probe - rise)), 0.0)

    def count_risers(self, start: GroundHit, dx: float, dy: float, strides: int) -> int:
        """Those that are climbed less those that are descended, in some strides of (dx, dy). Sills do not count."""
        count = 0
        for _ in range(strides):
            if (end := self.step_to(start, start.x + dx, start.y + dy)) is None:
                break
            rise, start = riser(start, end), end
            count += (rise > self.step / 4) - (rise < -self.step / 4)
        return count

    def _bridged(self, x: float, y: float, top: float, bottom: float) -> GroundHit | None:
        """Over a gap, no two neighbouring spokes miss the floor. Past a ledge or in the corner of a hole, two do."""
        hits: list[GroundHit] = []
        has_missed = False
        for dx, dy in (*COMPASS, COMPASS[0]):
            ends = ((x + dx * share * self.radius, y + dy * share * self.radius) for share in SPOKE)
            hit = next(filter(None, (self.terrain.ground(*end, top, bottom) for end in ends)), None)
            if hit is None and has_missed:
                return None
            has_missed = hit is None
            hits += [hit] if hit else []
        return sorted(hits, key=lambda own: own.z)[len(hits) // 2]._replace(x=x, y=y, face=NO_FACE)


def riser(start: GroundHit, end: GroundHit) -> float:
    """The part of a change in height that no slope explains. Across a crease, it lies between the two faces'."""
    dx, dy, rise = end.x - start.x, end.y - start.y, end.z - start.z
    before, after = start.slope_x * dx + start.slope_y * dy, end.slope_x * dx + end.slope_y * dy
    low, high = (before, after) if before < after else (after, before)
    return rise - low if rise < low else rise - high if rise > high else 0.0
