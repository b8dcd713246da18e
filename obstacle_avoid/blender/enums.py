"""The items of the enum properties. Old files must keep opening, so each keeps its number."""

from typing import Literal

Role = Literal["AUTO", "OBSTACLE", "GROUND", "IGNORE", "AGENT", "CAR", "ROAD", "SIGNAL"]
ROLES = [
    ("AUTO", "Automatic", "Carry on gentle faces and block with all others, or share the parent's role", 0),
    ("OBSTACLE", "Obstacle", "Block, and never be stood on, even while hidden", 1),
    ("GROUND", "Ground", "Carry without setting off a car's sensors, even while hidden", 2),
    ("IGNORE", "Ignore", "Let actors pass straight through", 3),
    ("AGENT", "Agent", "Walk or fly as a capsule", 4),
    ("CAR", "Car", "Drive with five sensors", 5),
    ("ROAD", "Road", "Lay lanes along each spline of this curve", 6),
    ("SIGNAL", "Signal", "Stop the cars and the people who come toward its face while it is red", 7),
]
GoalKind = Literal["FORWARD", "TARGET", "PATH", "ANIMATION", "COLLECTION", "WANDER", "STOPS", "BESIDE"]
GOALS = [
    ("FORWARD", "Forward", "Keep going, deflected by whatever is in the way", 0),
    ("TARGET", "Target", "Go to an object and stop", 1),
    ("PATH", "Path", "Follow a curve or waypoints", 2),
    ("ANIMATION", "Animation", "Keep to the object's own animation, and leave it only to avoid something", 3),
    ("COLLECTION", "Targets", "Go to one of the objects in a collection", 4),
    ("WANDER", "Wander", "Stroll from one random place to the next", 5),
    ("STOPS", "Stops", "Visit a list of places in order, and wait or queue at them", 6),
    ("BESIDE", "Beside", "Walk abreast of another agent, and behind it where there is no room", 7),
]
TargetChoice = Literal["NEAREST", "RANDOM", "FREE"]
TARGET_CHOICES = [
    ("NEAREST", "Nearest", "Take the target that is nearest at the start, along the route", 0),
    ("RANDOM", "Random", "Let the scene's seed choose", 1),
    ("FREE", "Free", "Take the nearest target that nobody else takes", 2),
]
Movement = Literal["WALK", "FLY"]
MOVEMENTS = [
    ("WALK", "Walk", "Keep to the ground", 0),
    ("FLY", "Fly", "Move freely in three dimensions", 1),
]
KeepSide = Literal["RIGHT", "LEFT", "EITHER"]
KEEP_SIDES = [
    ("RIGHT", "Right", "Step to the right for those who come the other way", 0),
    ("LEFT", "Left", "Step to the left for those who come the other way", 1),
    ("EITHER", "Either", "Let the scene's seed choose for each agent", 2),
]
Steering = Literal["FRONT", "REAR", "ALL"]
STEERINGS = [
    ("FRONT", "Front", "Steer as a car does", 0),
    ("REAR", "Rear", "Steer as a forklift does, swinging the tail out", 1),
    ("ALL", "All", "Steer both ends, as a rover does, for the tightest turns", 2),
]
DriveSide = Literal["RIGHT", "LEFT"]
DRIVE_SIDES = [
    ("RIGHT", "Right", "Keep to the right of the road", 0),
    ("LEFT", "Left", "Keep to the left of the road", 1),
]
CycleOutput = Literal["KEYS", "STRIPS"]
CYCLE_OUTPUTS = [
    ("KEYS", "Keys", "Key the bones, with planted feet", 0),
    ("STRIPS", "Strips", "Share the clips as NLA strips, which keeps a crowd's file small. Feet are not planted", 1),
]
ForwardAxis = Literal["AUTO", "POS_X", "NEG_X", "POS_Y", "NEG_Y", "POS_Z", "NEG_Z"]
FORWARD_AXES = [
    ("AUTO", "Automatic", "Use -Y, or the view direction of a camera", 0),
    ("POS_X", "+X", "Face along the object's X axis", 1),
    ("NEG_X", "-X", "Face against the object's X axis", 2),
    ("POS_Y", "+Y", "Face along the object's Y axis", 3),
    ("NEG_Y", "-Y", "Face against the object's Y axis", 4),
    ("POS_Z", "+Z", "Face along the object's Z axis", 5),
    ("NEG_Z", "-Z", "Face against the object's Z axis", 6),
]
# For each forward axis: its index, and its sign.
AXES: dict[ForwardAxis, tuple[int, int]] = {
    "POS_X": (0, 1),
    "NEG_X": (0, -1),
    "POS_Y": (1, 1),
    "NEG_Y": (1, -1),
    "POS_Z": (2, 1),
    "NEG_Z": (2, -1),
}
