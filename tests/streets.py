"""The straight road that the scenarios of streets and signals start from."""

from scenario import Scenario

LANE = 1.75


def street_of(seconds, **settings):
    scenario = Scenario(seconds, 12)
    scenario.floor(400)
    scenario.road((-100, 0), (100, 0), **settings)
    return scenario


def all_arrive(scenario):
    assert {(own["status"], own["contact_frame"]) for own in scenario.run().values()} == {("arrived", None)}
