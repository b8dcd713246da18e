"""What stands in the way of an actor that has got stuck, by name."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..collision.forecast import Headway
from ..collision.sweeps import nearest_on
from ..maths.series import at
from ..maths.vectors import dot, lengths, normalize
from .agents.joined_scenery import Joined, bodies_among
from .agents.obstacles import Obstacles
from .directing.whereabouts import Bodies
from .shot import ActorSpec
from .simulation import Simulation
from .vehicles.car_following import holders
from .vehicles.traffic import Traffic

REACH = 1.5  # half widths past an actor's side, within which something ahead of it is in its way


def agent_blocker(simulation: Simulation, index: int) -> str | None:
    """The nearest actor or mover that is ahead on its route, or else the first scenery on the line to its goal."""
    crowd, state, frame = simulation.crowd, simulation.state.agents, simulation.frame
    assert crowd
    assert state
    joined = Joined(*({index: keys[index]} if index in keys else {} for keys in state.joined))
    body = bodies_among(crowd, joined, Obstacles(crowd, [], {}, frame), frame)[index]
    feet, routing = state.kinematics.position[index], state.steering.routing
    reach, along = (1 + REACH) * body.radius, state.steering.guidance.along[index, None]
    ahead = routing.routes.table.points_of(index, along + 2 * body.radius)[0]
    way = normalize((ahead if routing.routes.is_complete[index] else routing.target[index]) - feet)
    offsets = state.kinematics.position - feet
    gaps = np.where(
        state.steering.neighbours.is_present & (dot(offsets, way) > 0), lengths(offsets) - crowd.radius, np.inf
    )
    found = [(gaps.min(), crowd.specs[gaps.argmin()].name)]
    cars = (own for own, *_ in simulation.actors.cars_for_agents(crowd, state) if not isinstance(own, Headway))
    for obstacle in (*crowd.movers, *cars):
        nearest = nearest_on(obstacle, frame, body, feet, reach)
        if nearest.away and np.dot(nearest.away[:], way) < 0:
            found.append((nearest.distance, nearest.name))
    if min(found)[0] < reach:
        return min(found)[1]
    here = body.measure_at(feet.tolist())
    end, _, normal = body.cast(here, *body.toward(here, routing.target[index].tolist(), body.flies))
    return body.nearest_name(end.foot) if normal and end.clearance < body.radius else None


def is_queuing_at_signal(simulation: Simulation, index: int) -> bool:
    """Whether a car waits at a signal, or in line behind one that does."""
    for _ in simulation.vehicles:
        state = simulation.state.vehicles[index]
        if state.driver.waits_at_signal:
            return True
        ahead = (
            leader.key
            for leader in holders(simulation.vehicles[index], state.drive, state.driver.leaders)
            if leader.is_ahead
        )
        if (name := next(ahead, "")) not in simulation.vehicle_index:
            break
        index = simulation.vehicle_index[name]
    return False


def vehicle_blocker(simulation: Simulation, index: int) -> str | None:
    """What it waits for, or else what it would touch if it drove on."""
    vehicle, state, frame = simulation.vehicles[index], simulation.state.vehicles[index], simulation.frame
    for key, *_ in holders(vehicle, state.drive, state.driver.leaders):
        return vehicle.movers.by_key[key].name if key in vehicle.movers.by_key else key
    traffic = Traffic(vehicle, frame - 1, simulation.actors.far_ahead(index, 0.0, 3 * vehicle.reach), [])
    pose, size = state.drive.pose, vehicle.footprint
    distances = np.arange(0, 2 * size.length, size.half_width) * state.route.leg.gear
    poses = [
        pose._replace(x=x, y=y, z=pose.z + pose.climb * distance)
        for distance in distances.tolist()
        for x, y in [pose.ahead(distance)]
    ]
    # A car that cannot get past another ends up against the scenery beside it.
    names = (touched(own, vehicle.margin) for touched in (traffic.touching, vehicle.chassis.touched) for own in poses)
    return next(filter(None, names), None)


def lasting_occupant(simulation: Simulation, actor: ActorSpec) -> str | None:
    """One that has ended its way on the entrance or the stop that an actor waits for. Every place must have one."""
    state, frame, director = simulation.state, simulation.frame, simulation.director
    watch, call = partial(simulation.whereabouts, state.agents, state.vehicles), state.directing.calls.get(actor.name)
    if actor.name in state.directing.due:
        places = [watch(actor).position] if (actor.cues.entrance or 0) <= frame else []
    elif call and call.place is None:
        places = [at(place.places, frame) for place in director.tours[actor.name].stop(call.number).places]
    else:
        return None

    def has_ended(other: ActorSpec) -> bool:
        theirs = state.directing.calls.get(other.name)
        if other.cues.exits or not simulation.orders.of(other).is_present:
            return False
        if theirs:
            return director.tours[other.name].is_last(theirs.number) and theirs.arrival is not None
        return watch(other).has_arrived

    ended = [(own, watch(own)) for own in director.actors if has_ended(own)]
    reach = actor.half_width * (1 + simulation.shot.params.directing.entrance_gap)
    gaps = [Bodies(ended).gaps_to(place) for place in places]
    return ended[gaps[0].argmin()][0].name if ended and gaps and all(gap.min() < reach for gap in gaps) else None
