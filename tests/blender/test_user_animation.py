"""The user's own actions, keys and strips survive Bake and Clear."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, busy_shot, clear, floor, key, rigacar
from playback import census, curves_of, track


def test_keys_set_on_a_baked_actor_are_the_users(scene):
    floor()
    walker = agent()
    bake()
    key(walker.obstacle_avoid, "speed", (1, 1.0), (50, 0.0))
    assert bake()["Agent"]["distance"] < 2
    clear()
    assert [curve.data_path for curve in curves_of(walker)] == ["obstacle_avoid.speed"]


def test_an_action_assigned_over_a_bake_is_kept_and_so_is_the_one_before():
    walker, _ = busy_shot()
    old = walker.animation_data.action
    bake()
    walker.animation_data.action = new = bpy.data.actions.new("New")
    clear()
    assert walker.animation_data.action == new
    assert old.users > 0


def test_nla_strips_keep_playing(scene):
    walker = agent()
    key(walker, "scale", (1, (1, 1, 1)), (11, (1, 1, 0.5)))
    animation = walker.animation_data
    animation.nla_tracks.new().strips.new("Shrink", 1, animation.action)
    animation.action = None
    bake()
    scene.frame_set(100)
    assert walker.scale.z == 0.5
    assert walker.location.x > 3
    clear()
    assert (animation.action, len(animation.nla_tracks)) == (None, 1)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have no slots yet")
def test_a_shared_action_gets_its_slot_back(scene):
    other, walker = add("Other"), agent()
    key(other, "scale", (1, (1, 1, 1)), (11, (3, 3, 3)))
    walker.animation_data_create().action = shared = other.animation_data.action
    walker.animation_data.action_slot = slot = shared.slots.new("OBJECT", "Mine")
    key(walker, "scale", (1, (1, 1, 1)), (11, (1, 1, 0.5)))
    bake()
    scene.frame_set(100)
    assert walker.scale.z == 0.5
    clear()
    assert (walker.animation_data.action, walker.animation_data.action_slot) == (shared, slot)


@pytest.mark.parametrize("then", [bake, clear])
@pytest.mark.parametrize("how", ["copied", "copied and renamed", "renamed"])
def test_a_bake_that_the_user_has_made_their_own_is_kept(how, then):
    walker = agent()
    bake()
    if "copied" in how:
        walker.animation_data.action = walker.animation_data.action.copy()
    if "renamed" in how:
        walker.animation_data.action.name = "Polished"
    mine = walker.animation_data.action
    then()
    assert mine.users > 0


@pytest.mark.parametrize("rebakes", [0, 1])
@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_renamed_constraint_is_given_back_as_it_was(scene, rebakes, is_keyed):
    walker, lead = agent(goal="ANIMATION"), add("Lead")
    key(lead, "location", (1, (0, 0, 0)), (200, (8, 0, 0)))
    follow = walker.constraints.new("COPY_LOCATION")
    follow.target = lead
    if is_keyed:
        key(follow, "influence", (1, 0.0), (30, 1.0))
    before, names = track(walker), census()
    bake()
    follow.name = 'Route "].'
    for _ in range(rebakes):
        bake()
    assert np.abs(track(walker) - before).max() < 0.01
    clear()
    assert np.array_equal(track(walker), before)
    assert census() == names


def test_a_renamed_bone_gets_its_own_keys_back():
    rig = rigacar()
    key(rig.pose.bones["Suspension"], "location", (1, (0, 0, 0)), (30, (0, 0, 0.5)))
    bake()
    rig.data.bones["Suspension"].name = "Springs"
    clear()
    assert {curve.data_path for curve in curves_of(rig)} == {'pose.bones["Springs"].location'}
    assert curves_of(rig)[2].evaluate(30) == 0.5


def test_a_copy_of_a_bake_does_not_take_the_place_of_the_users_action():
    walker, _ = busy_shot()
    mine = walker.animation_data.action
    bake()
    walker.animation_data.action = copy = walker.animation_data.action.copy()
    bake()
    clear()
    assert (walker.animation_data.action, copy.use_fake_user) == (mine, True)
