"""Clips that play on the spot, as joint angles over one cycle."""
import math
from typing import NamedTuple

from figure import SIDES

Quaternion = tuple[float, float, float, float]


class Gait(NamedTuple):
    seconds: float
    stride: float  # degrees that a thigh swings each way
    knee: float  # degrees that a knee bends as its leg swings through
    swing: float  # degrees that an arm swings each way
    elbow: float
    lean: float
    bounce: float  # metres that the pelvis dips as a foot lands; negative where it rises between steps instead


GAITS = {"walk": Gait(1.1, 20, 55, 18, 15, 2, 0.014), "jog": Gait(0.72, 30, 85, 32, 75, 8, -0.04),
         "idle": Gait(3, 0, 0, 1.5, 10, 0, 0)}


def _turn(x: float = 0, y: float = 0, z: float = 0) -> Quaternion:
    """By degrees about z, then x, then y."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(math.radians(a) / 2), math.cos(math.radians(a) / 2)) for a in (x, y, z))
    return (cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz, cy * cx * sz - sy * sx * cz,
            cy * cx * cz + sy * sx * sz)


def _wave(cycle: float) -> float:
    return math.cos(2 * math.pi * cycle)


def _bump(cycle: float, at: float, sharpness: float) -> float:
    return math.exp(sharpness * (_wave(cycle - at) - 1))


def rotations(gait: Gait, cycle: float) -> dict[str, Quaternion]:
    """The left heel lands at the start of the cycle."""
    twist = 0.2 * gait.stride * _wave(cycle)
    turns = {"pelvis": _turn(y=-twist), "spine": _turn(gait.lean, twist), "chest": _turn(y=twist),
             "head": _turn(-gait.lean, -twist)}
    for word, side in SIDES:
        own = cycle + (side < 0) / 2
        knee = gait.knee * (0.25 * _bump(own, 0.15, 5) + _bump(own, 0.72, 2.5))
        elbow = math.radians(gait.elbow + 0.4 * gait.swing * (1 - _wave(own))) / 2
        hinge = -math.sin(elbow) / math.sqrt(2)  # across the arm, which is bound at 45 degrees
        turns |= {f"thigh_{word}": _turn(-gait.stride * (0.3 + _wave(own + 0.05)), z=-1.5 * side),
                  f"shin_{word}": _turn(knee),
                  f"foot_{word}": _turn(gait.stride * (0.7 * _bump(own, 0.62, 8) - 0.5 * _bump(own, 0.35, 3))),
                  f"arm_{word}": _turn(gait.swing * _wave(own), z=-31 * side),
                  f"forearm_{word}": (hinge, hinge * side, 0, math.cos(elbow))}
    return turns


def pelvis_drop(gait: Gait, cycle: float) -> float:
    return gait.bounce * (1 + _wave(2 * cycle)) / 2 + max(-gait.bounce, 0)
