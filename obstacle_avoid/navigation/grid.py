"""The places that a route may pass through: a grid that is built only where a search goes.

Each node's neighbours lie about as far away as the nearest wall, step or ledge does, so open ground takes a few nodes
however large it is. A cell holds one node for each floor.
"""

from __future__ import annotations

import math
from itertools import product

from ..collision.capsule import Capsule
from ..collision.clearance import Clearance
from ..collision.terrain import NO_FACE, GroundHit
from ..maths.easing import clamp
from .wall_distance import WallDistanceCost

ANY_HEIGHT = (-math.inf, math.inf)
LEVEL_STEPS = [(i, j, 0) for i, j in product((-1, 0, 1), repeat=2)]
FLYING_STEPS = [step for step in product((-1, 0, 1), repeat=3) if 0 in step]
MAX_STRIDE = 4096  # cells

Cell = tuple[int, int, int]


class Node:
    __slots__ = ("cell", "clearance", "links", "point", "span", "spot", "steps", "stride", "weight")

    def __init__(self, spot: Clearance, cell: Cell, stride: int, clearance: float, weight: float, span: float) -> None:
        self.spot, self.point, self.cell, self.stride = spot, spot.foot[:3], cell, stride
        self.clearance = clearance  # the gap to walls and ledges, up to the wanted distance
        self.weight = weight  # half the cost per length of an edge that ends here
        self.span = span  # a straight move of this length is known to be free
        self.steps: list[tuple[Node, float, bool]] | None = None
        self.links: dict[Node, bool] = {}  # the edges that needed a cast


class Nodes(dict[tuple[Cell, float], Node | None]):
    """By cell and height. Neighbours refer to each other, so they are unlinked to be freed with their grid."""

    def __del__(self) -> None:
        for node in filter(None, self.values()):
            node.steps, node.links = None, {}


def step_cost(a: Node, b: Node) -> float:
    return math.dist(a.point, b.point) * (a.weight + b.weight)


class NavGrid:
    def __init__(self, wall_cost: WallDistanceCost, size: float, altitudes: tuple[float, float]) -> None:
        """`size` is the side of the finest cell."""
        self.wall_cost, self.body, self.size, self.altitudes = wall_cost, wall_cost.body, size, altitudes
        self._steps = FLYING_STEPS if self.body.flies else LEVEL_STEPS
        low, high = (clamp(altitude / size, -1e9, 1e9) for altitude in altitudes)
        self._layers = math.floor(low), math.ceil(high)
        self.params, self.max_push = wall_cost.params, max(size / 2, 0.6 * wall_cost.distance)
        self._heights: dict[tuple[Cell, int], float | None] = {}  # on each triangle
        self._nodes = Nodes()

    def node(self, spot: Clearance, cell: Cell | None = None) -> Node:
        """With no cell, a node that stands apart from the grid: a start or a goal."""
        body, size = self.body, self.size
        if cell is None:
            cell = round(spot.foot.x / size), round(spot.foot.y / size), round(spot.foot.z / size) if body.flies else 0
        stride = 1 << (int(min(max((spot.free_ground_radius - body.radius) / size, 1), MAX_STRIDE)).bit_length() - 1)
        clearance, free = self.wall_cost.capped_clearance(spot), max(spot.clearance, 0.0)
        squeeze = max(1 - clearance / min(self.params.squeeze_clearance * body.radius, self.wall_cost.distance), 0)
        weight = (
            1
            + self.params.wall_cost * (1 - clearance / self.wall_cost.distance) ** 2
            + self.params.squeeze_cost * squeeze
        ) / 2
        if self.wall_cost.ground:
            weight *= self.wall_cost.ground.per_length(spot.foot[:3])
        return Node(
            spot,
            cell,
            stride,
            clearance,
            weight,
            min(math.sqrt(free * (free + 2 * body.skin_radius)), spot.free_ground_radius),
        )

    def node_near(self, foot: GroundHit, max_push: float, cell: Cell | None = None) -> Node | None:
        """Pushed off the walls. None if the body does not fit there."""
        spot = self.wall_cost.push_off_walls(self.body.measure(foot), max_push)
        return self.node(spot, cell) if spot and self._is_allowed(spot) else None

    def steps_from(self, node: Node) -> list[tuple[Node, float, bool]]:
        """The nodes that might be joined to it, each with the cost of getting there, and whether that needs no cast."""
        if node.steps is None:
            node.steps = [
                (other, step_cost(node, other), self._spans_meet(node, other))
                for other in self.adjacent(node, node.stride)
            ]
        return node.steps

    def adjacent(self, node: Node, stride: int = 1) -> list[Node]:
        i, j, k = [(index + stride // 2) // stride * stride for index in node.cell]
        return [
            other
            for di, dj, dk in self._steps
            if (other := self._node_in((i + di * stride, j + dj * stride, k + dk * stride), node)) and other is not node
        ]

    def around(self, start: Node) -> list[Node]:
        """The node in the same cell, and its neighbours. Unlike the start's own, those are usually known."""
        home = self._node_in(start.cell, start)
        return ([home] if home else []) + [other for other, _, _ in self.steps_from(home or start)]

    def allows(self, a: Node, b: Node, is_reversed: bool) -> bool:
        """Whether walkways and any fence let it go from `a` to `b`, or the other way."""
        ground, fence = self.wall_cost.ground, self.wall_cost.fence
        if ground and not (ground.allows(b.point, a.point) if is_reversed else ground.allows(a.point, b.point)):
            return False
        return not (fence and fence.bars(a.point, b.point))

    def are_joined(self, a: Node, b: Node, is_reversed: bool = False) -> bool:
        """For going from `a` to `b`, or the other way."""
        if not self.allows(a, b, is_reversed):
            return False
        if self._spans_meet(a, b):
            return True
        if b not in a.links:
            body, end, least = self.body, b.spot.foot, self.params.ledge_share * min(a.clearance, b.clearance)

            def keeps_off_ledges(spot: Clearance) -> bool:
                """Only an edge's ends are priced, so it could cut the corner of a hole or of a flight for nothing."""
                return spot.lateral_clearance >= min(least, spot.wall_clearance)

            a.links[b] = body.is_open_on_tiles(a.spot, end, 0.0) or (
                body.rays_pass(a.point, b.point, 0.8 * body.radius)
                and bool(body.cast_to(a.spot, end, keeps_off_ledges))
            )
        return a.links[b]

    def _spans_meet(self, a: Node, b: Node) -> bool:
        is_on_one_floor = self.body.flies or abs(a.point[2] - b.point[2]) < self.body.height / 2
        return is_on_one_floor and a.span + b.span > math.dist(a.point, b.point)

    def _node_in(self, cell: Cell, origin: Node) -> Node | None:
        if not self._layers[0] <= cell[2] <= self._layers[1]:  # or the same node would be made again in every layer
            cell = cell[0], cell[1], min(max(cell[2], self._layers[0]), self._layers[1])
        height = self._height_in(cell, origin)
        if height is None:
            return None
        if (cell, height) not in self._nodes:
            self._nodes[cell, height] = self._make_node(cell, height)
        return self._nodes[cell, height]

    def _height_in(self, cell: Cell, origin: Node) -> float | None:
        """Which of a cell's nodes is meant. A floor's height is rounded, so that it is the same from every side."""
        body, foot, x, y = self.body, origin.spot.foot, cell[0] * self.size, cell[1] * self.size
        if not body.grounded:
            return clamp(cell[2] * self.size, *self.altitudes) if body.flies else foot.z
        if (key := (cell, foot.face)) not in self._heights:  # on the same triangle, it is the same from every side
            z, slack = foot.z + foot.slope_x * (x - foot.x) + foot.slope_y * (y - foot.y), body.step_height
            ground = body.terrain.ground(x, y, z + slack, z - slack) if foot.face > NO_FACE else None
            self._heights[key] = self._rounded(ground) if ground and ground.face == foot.face else None
        height = self._heights[key]
        return self._rounded(ground_toward(body, foot, x, y)) if height is None else height

    def _rounded(self, ground: GroundHit | None) -> float | None:
        return None if ground is None else round(2 * ground.z / self.body.step_height) * self.body.step_height / 2

    def _make_node(self, cell: Cell, height: float) -> Node | None:
        body, x, y, step = self.body, cell[0] * self.size, cell[1] * self.size, self.body.step_height
        foot: GroundHit | None = GroundHit(x, y, height)
        if body.grounded:  # over the slit between two treads, it is carried by both
            foot = body.terrain.ground(x, y, height + 0.26 * step, height - 0.26 * step)
            foot = foot or body.support.ground_from(GroundHit(x, y, height), x, y, height + step, height - step)
        return self.node_near(foot, self.max_push, cell) if foot else None

    def _is_allowed(self, spot: Clearance) -> bool:
        low, high = self.altitudes
        return low - self.body.radius / 10 <= spot.foot.z <= high + self.body.radius / 10


def ground_toward(body: Capsule, start: GroundHit, x: float, y: float) -> GroundHit | None:
    """The floor at (x, y) that `start` most likely leads to. Each ray begins under any ceiling that leaves headroom."""
    terrain, distance = body.terrain, math.hypot(x - start.x, y - start.y)
    count = math.ceil(distance * terrain.max_gradient / body.height) or 1
    reach = min(body.step_height + distance / count * terrain.max_gradient, body.height)
    foot: GroundHit | None = start
    for index in range(count - 1, -1, -1):
        place = x + (start.x - x) * index / count, y + (start.y - y) * index / count
        foot = foot and body.support.ground_from(foot, *place, foot.z + reach, foot.z - reach)
    return foot
