"""The properties saved in a .blend.

Old files must keep opening, so a property's name is never used for anything else.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

import bpy
from bpy.props import (
    BoolProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .callbacks import is_another_object
from .enums import (
    CYCLE_OUTPUTS,
    DRIVE_SIDES,
    FORWARD_AXES,
    GOALS,
    KEEP_SIDES,
    MOVEMENTS,
    ROLES,
    STEERINGS,
    TARGET_CHOICES,
    CycleOutput,
    DriveSide,
    ForwardAxis,
    GoalKind,
    KeepSide,
    Movement,
    Role,
    Steering,
    TargetChoice,
)
from .property_kinds import (
    acceleration,
    angle,
    choice,
    factor,
    integer,
    length,
    link,
    list_of,
    number,
    setting,
    stored,
    switch,
)

FORMAT_VERSION = 2
LEAST_LENGTH = 1e-5
STREET_ROLES = ("ROAD", "SIGNAL")
ACTOR_ROLES = ("AGENT", "CAR")


class BakeRecord(bpy.types.PropertyGroup):
    """What Clear needs to put an object back, and how its bake went."""

    if TYPE_CHECKING:
        format_version: int
        action: bpy.types.Action | None
        user_action: bpy.types.Action | None
        user_slot: int
        had_animation_data: bool
        rest: str
        parent: bpy.types.Object | None
        placement: str
        start: str
        carried: str
        outcome: str
        debug_view: str
        tracks: str
    else:
        format_version: stored(IntProperty)  # 0 while there is no bake
        action: stored(PointerProperty, type=bpy.types.Action)  # the bake itself
        user_action: stored(PointerProperty, type=bpy.types.Action)
        user_slot: stored(IntProperty)
        had_animation_data: stored(BoolProperty)
        rest: stored(StringProperty)  # JSON: each baked data path, and its value before the bake
        parent: stored(PointerProperty, type=bpy.types.Object)  # under which that transform holds
        placement: stored(StringProperty)  # JSON: what else it depends on, and the world matrix that it gives
        start: stored(StringProperty)  # JSON: the transform that was keyed on the first frame
        carried: stored(StringProperty)  # JSON: a digest of each of the user's curves in the bake's action
        outcome: stored(StringProperty)  # JSON: the actor's entry in the report
        debug_view: stored(StringProperty)  # the casts or rays of every frame, for the overlay
        tracks: stored(StringProperty)  # the names of the bake's NLA tracks, a line each


class WheelSlot(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        object: bpy.types.Object | None
    else:
        object: link("Wheel", "Pick a mesh that holds a road wheel, or a whole axle", bpy.types.Object)


class StopSettings(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        target: bpy.types.Object | None
        targets: bpy.types.Collection | None
        wait: int
        wait_variation: int
        arrive_frame: int
        use_target_facing: bool
        action: bpy.types.Action | None
    else:
        target: link("Target", "Pick the place to go to", bpy.types.Object, poll=is_another_object)
        targets: link("Places", "Pick a collection instead, of which a free member is taken", bpy.types.Collection)
        wait: integer("Wait", "Stay for this many frames, while the others queue. At 0 the stop is passed", min=0)
        wait_variation: integer("Wait Variation", "Stay up to this many frames longer, at random", min=0)
        arrive_frame: integer("Arrive Frame", "Get here on this frame, by going slower. 0 is off")
        use_target_facing: switch("Face as Target", "Wait facing along the target's -Y axis", False)
        action: link("Action", "Pick an action for the armature to play while waiting", bpy.types.Action)


class GaitSettings(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        action: bpy.types.Action | None
        stride: float
    else:
        action: link("Action", "Pick a cycle that takes over near its own speed, such as a run", bpy.types.Action)
        stride: length("Stride", "Set the distance that it covers. At zero it is measured from the feet", 0.0)


if TYPE_CHECKING:
    Item = TypeVar("Item", covariant=True)

    class Items(Protocol[Item]):
        """The part of a collection property that is used here. Blender has no Python type for one."""

        def __iter__(self) -> Iterator[Item]: ...
        def __len__(self) -> int: ...
        def __getitem__(self, index: int) -> Item: ...
        def add(self) -> Item: ...
        def remove(self, index: int) -> None: ...
        def move(self, index: int, to: int) -> None: ...
        def clear(self) -> None: ...


class ObjectSettings(bpy.types.PropertyGroup):
    """Sizes and speeds that were never set follow the model and the scene's units: see `fitting`."""

    if TYPE_CHECKING:
        role: Role
        goal: GoalKind
        target: bpy.types.Object | None
        path: bpy.types.Object | None
        targets: bpy.types.Collection | None
        target_choice: TargetChoice
        wander_radius: float
        stops: Items[StopSettings]
        active_stop: int
        use_loop: bool
        arrive_frame: int
        hide_before_start: bool
        hide_after_arrival: bool
        lock_bake: bool
        smoothing: float
        look_at: bpy.types.Object | None
        cost: float
        surface_speed: float
        lanes: int
        lanes_back: int
        lane_width: float
        speed_limit: float
        is_red: bool
        use_cars: bool
        use_people: bool
        use_planning: bool
        forward_axis: ForwardAxis
        priority: int
        speed: float
        start_speed: float
        start_frame: int
        start_variation: int
        speed_variation: float
        acceleration: float
        max_slope: float
        step_height: float
        wall_distance: float
        movement: Movement
        radius: float
        height: float
        turn_speed: float
        look_ahead: float
        stair_pace: float
        personal_space: float
        urgency: float
        keep_side: KeepSide
        flocking: float
        bank: float
        pitch: float
        least_speed: float
        use_altitude_range: bool
        min_altitude: float
        max_altitude: float
        walk_action: bpy.types.Action | None
        idle_action: bpy.types.Action | None
        gaits: Items[GaitSettings]
        active_gait: int
        clip_speeds: str
        cycle_output: CycleOutput
        use_planting: bool
        stride: float
        braking: float
        cornering: float
        steering: Steering
        max_steer: float
        steer_speed: float
        time_gap: float
        use_overtaking: bool
        use_target_facing: bool
        sensor_length: float
        sensor_angle: float
        sensor_ahead: float
        sensor_width: float
        sensor_height: float
        spring_frequency: float
        spring_damping: float
        body_lean: float
        wheels: Items[WheelSlot]
        steering_wheel: bpy.types.Object | None
        steering_ratio: float
        hitch: bpy.types.Object | None
        rig_notes: str
        set_values: str
        bake: BakeRecord
        preview_rest: str
    else:
        role: choice("Role", "Choose what the object is to the simulation", ROLES)
        goal: choice("Goal", "Choose where to go", GOALS)
        target: link(
            "Target",
            "Pick the object to go to. It may be animated, or another actor",
            bpy.types.Object,
            poll=is_another_object,
        )
        path: link(
            "Path", "Pick a curve, or the parent of waypoints in name order", bpy.types.Object, poll=is_another_object
        )
        targets: link("Targets", "Pick a collection of objects to choose from", bpy.types.Collection)
        target_choice: choice("Choose", "Set how one of the targets is chosen", TARGET_CHOICES)
        wander_radius: length("Wander Radius", "Stay within this distance of the start", 8.0, LEAST_LENGTH)
        stops: list_of(StopSettings)
        active_stop: stored(IntProperty, name="Stop", description="Choose the stop to edit", min=0)
        use_loop: switch("Loop", "Go on from the last stop or waypoint to the first", False)
        arrive_frame: integer("Arrive Frame", "Reach the goal on this frame, by going slower. 0 is off")
        hide_before_start: switch(
            "Hide Before Start", "Stay hidden and in nobody's way until Start Frame, and until there is room", False
        )
        hide_after_arrival: switch("Hide After Arrival", "Vanish at the goal, without slowing down for it", False)
        lock_bake: stored(BoolProperty, name="Lock Bake", description="Keep this actor's bake. The others avoid it")
        smoothing: number(
            "Smoothing",
            "Ease a camera's way and view over this many seconds. At 0 it moves as a walker does",
            0.0,
            max=5.0,
            soft_max=2.0,
        )
        look_at: link(
            "Look At", "Pick an object for the camera to keep in view", bpy.types.Object, poll=is_another_object
        )
        cost: number(
            "Cost", "Count a metre on this floor as this many in a walker's route", 1.0, 0.1, max=1000.0, soft_max=20.0
        )
        surface_speed: number(
            "Surface Speed", "Carry walkers along the Forward Axis, as an escalator does", 0.0, unit="VELOCITY"
        )
        lanes: integer("Lanes", "Set how many lanes run along the curve", default=1, min=0, max=16, soft_max=4)
        lanes_back: integer(
            "Lanes Back", "Set how many run against it. 0 is one-way", default=1, min=0, max=16, soft_max=4
        )
        lane_width: length("Lane Width", "Set the width of each lane", 3.5, LEAST_LENGTH)
        speed_limit: number(
            "Speed Limit", "Hold cars that keep to its lanes to this speed. 0 is no limit", 0.0, unit="VELOCITY"
        )
        is_red: setting(
            BoolProperty, "Red", "Stop those who come toward the signal. It can be keyed", options={"ANIMATABLE"}
        )
        use_cars: switch("Stops Cars", "Make those who drive toward the signal wait", True)
        use_people: switch("Stops People", "Make those who walk toward the signal wait", True)
        use_planning: switch(
            "Route Planning", "Search for a way round the scenery, instead of only reacting to it", True
        )
        forward_axis: choice("Forward Axis", "Choose the object's axis that points the way it goes", FORWARD_AXES)
        priority: integer("Priority", "Make actors with a lower number give way")

        speed: number(
            "Speed",
            "Set the top speed. Key it to slow down, stop and set off again",
            1.4,
            unit="VELOCITY",
            options={"ANIMATABLE"},
        )
        start_speed: number(
            "Start Speed", "Be under way from the first moment, instead of pulling away", 0.0, unit="VELOCITY"
        )
        start_frame: integer("Start Frame", "Stand still until this frame")
        start_variation: integer("Start Variation", "Wait up to this many frames longer, at random", min=0)
        speed_variation: number(
            "Speed Variation", "Go faster or slower by up to this share, at random", 0.0, max=0.9, subtype="FACTOR"
        )
        acceleration: acceleration("Acceleration", "Set how quickly speed is gained. Low values feel heavy", 2.0)
        max_slope: angle("Max Slope", "Treat steeper faces as walls", 50, 5, 70)
        step_height: length("Step Height", "Step onto and off anything up to this high, and go round the rest", 0.27)
        wall_distance: length("Wall Distance", "Keep this far from scenery where there is room", 0.3)

        movement: choice("Movement", "Choose how the agent gets about", MOVEMENTS)
        radius: length(
            "Radius",
            "Set the capsule's radius. Too wide blocks doors; too narrow lets the model touch",
            0.3,
            LEAST_LENGTH,
        )
        height: length(
            "Height", "Set the capsule's height from the model's lowest point, with both caps", 1.8, LEAST_LENGTH
        )
        turn_speed: angle(
            "Turn Rate", "Limit how far the agent turns in a second. Low values make it slow for corners", 270, 10, 3600
        )
        look_ahead: number(
            "Look Ahead",
            "Cast the capsule this many seconds of travel ahead. More turns earlier",
            1.0,
            0.1,
            max=30.0,
            soft_max=5.0,
        )
        stair_pace: number(
            "Stair Pace", "Take stairs at this share of the Speed, seen from above", 0.5, 0.1, max=1.0, subtype="FACTOR"
        )
        personal_space: length("Personal Space", "Keep this gap from other agents where there is room", 0.5)
        urgency: factor("Urgency", "Follow more closely, and overtake more readily", 0.5)
        keep_side: choice("Keep To", "Choose the side to step to for those who come the other way", KEEP_SIDES)
        flocking: factor(
            "Flocking", "Keep together with, and head the same way as, others that flock to this goal", 0.0
        )
        bank: number(
            "Bank", "Scale how far a flyer leans into turns. At 0 it stays level", 1.0, max=3.0, subtype="FACTOR"
        )
        pitch: factor("Pitch", "Point the nose up a climb and down a dive. At 0 it stays level", 1.0)
        least_speed: number("Least Speed", "Never fly slower, and circle instead of hovering", 0.0, unit="VELOCITY")
        use_altitude_range: switch("Altitude Range", "Plan flights between two heights only", False)
        min_altitude: length("Min Altitude", "Plan no lower than this world height", 0.0, -1e9)
        max_altitude: length("Max Altitude", "Plan no higher than this world height", 10.0, -1e9)

        walk_action: link(
            "Walk", "Pick a cycle to be retimed by the distance travelled. A flyer's plays by time", bpy.types.Action
        )
        idle_action: link("Idle", "Pick an action to play while standing", bpy.types.Action)
        stride: length("Stride", "Set the distance that one cycle covers. At zero it is measured from the feet", 0.0)
        gaits: list_of(GaitSettings)
        active_gait: integer("Gait", "Choose the gait to edit", min=0)
        clip_speeds: stored(StringProperty)  # JSON: by action name, as they were last measured
        cycle_output: choice("Output", "Choose how the clips are baked", CYCLE_OUTPUTS)
        use_planting: switch("Plant Feet", "Hold each foot on the ground while it carries weight", True)

        braking: acceleration("Braking", "Set how hard the car brakes in ordinary driving", 4.0)
        cornering: acceleration("Cornering", "Limit sideways acceleration. Low values slow the car more for bends", 4.5)
        steering: choice("Steering", "Choose the axles that steer", STEERINGS)
        max_steer: angle("Max Steering", "Set the steered wheels' full lock, and with it the turning circle", 35, 5, 70)
        steer_speed: angle("Steering Rate", "Limit how far the steered wheels turn in a second", 90, 5, 720)
        time_gap: number(
            "Time Gap", "Follow this many seconds behind. Less tailgates", 1.1, 0.1, max=10.0, soft_max=3.0
        )
        use_overtaking: switch("Overtaking", "Pass slower traffic where there is room and time", False)
        use_target_facing: switch(
            "Face as Target", "End up facing along the target's -Y axis. A car needs Route Planning for that", False
        )
        sensor_length: length(
            "Sensor Length", "Set how far the sensors see. Longer ones swerve earlier", 12.0, LEAST_LENGTH
        )
        sensor_angle: angle("Sensor Angle", "Turn the two outer sensors outward by this much", 30, 0, 90)
        sensor_ahead: length("Sensor Position", "Mount the sensors this far ahead of the rear axle", 3.5)
        sensor_width: length("Sensor Width", "Mount the corner sensors this far apart", 1.8)
        sensor_height: length(
            "Sensor Height", "Mount the sensors this far above the ground. They miss anything lower", 0.35
        )
        spring_frequency: number(
            "Spring Rate (Hz)", "Set how fast the body bounces. Low values wallow", 1.4, 0.2, max=6.0
        )
        spring_damping: number(
            "Damping", "Set how soon bouncing dies down. At 1 there is none", 0.45, 0.05, max=1.0, subtype="FACTOR"
        )
        body_lean: number(
            "Lean", "Scale how far the body rolls in bends and dips under braking", 1.0, soft_max=3.0, subtype="FACTOR"
        )
        wheels: list_of(WheelSlot)
        steering_wheel: link(
            "Steering Wheel", "Pick the object that the driver turns, then press Refit Wheels", bpy.types.Object
        )
        steering_ratio: number("Ratio", "Turn the steering wheel this many times as far as the road wheels", 15.0)
        hitch: link("Hitch", "Move this object to change where the trailer is coupled", bpy.types.Object)
        rig_notes: stored(StringProperty)
        set_values: stored(StringProperty)  # on a library override, the names of the numbers that were set

        bake: stored(PointerProperty, type=BakeRecord)
        preview_rest: stored(StringProperty)  # JSON: what a running preview has overwritten


class SceneSettings(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        collection: bpy.types.Collection | None
        seed: int
        drive_side: DriveSide
        use_all_frames: bool
        use_selection: bool
        show_overlay: bool
        preview_rest: str
        format_version: int
        baked_state: str
        warnings: str
    else:
        collection: link(
            "Scenery", "Count only this collection as scenery. Leave empty for the whole scene", bpy.types.Collection
        )
        seed: integer("Seed", "Change every random choice", min=0)
        drive_side: choice("Drive On", "Choose the side of the road that cars keep to", DRIVE_SIDES)
        use_all_frames: switch(
            "Key Every Frame", "Keep the keys that a straight line between their neighbours would replace", False
        )
        use_selection: switch(
            "Selected Only", "Bake and clear only the selected actors. The others become obstacles", False
        )

        show_overlay: switch("Overlay", "Draw the selected actors' shapes, sensors and trails in the viewport", True)

        preview_rest: stored(StringProperty)
        format_version: stored(IntProperty)  # of the last bake
        baked_state: stored(StringProperty)  # what the last bake was made for; empty once anything has changed
        warnings: stored(StringProperty)


# At run time `typing` would keep the overloads, and so `bpy`, alive. Blender as a module then hangs at exit.
if TYPE_CHECKING:

    @overload
    def settings_of(owner: bpy.types.Object) -> ObjectSettings: ...
    @overload
    def settings_of(owner: bpy.types.Scene) -> SceneSettings: ...


def settings_of(owner: bpy.types.ID) -> ObjectSettings | SceneSettings:
    return owner.obstacle_avoid  # type: ignore[attr-defined]


OWNERS: dict[Any, Any] = {bpy.types.Object: ObjectSettings, bpy.types.Scene: SceneSettings}
CLASSES = (BakeRecord, WheelSlot, StopSettings, GaitSettings, ObjectSettings, SceneSettings)
