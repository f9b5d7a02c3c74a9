"""The mannequin in its bind pose: a skeleton, and a skin that is a smooth union of tapered capsules."""
import functools
import itertools
import math

from shapes import Mesh, Point, along, mean, minus

Capsule = tuple[str, Point, float, Point, float]  # the joint that carries it, then each end and its radius
Cell = tuple[int, int, int]

SHOULDER, ELBOW, WRIST = (0.18, 1.40, 0.0), (0.38, 1.20, 0.0), (0.555, 1.025, 0.0)
HIP, KNEE, ANKLE = (0.09, 0.92, 0.0), (0.11, 0.50, 0.0), (0.125, 0.085, 0.0)

_TRUNK: list[tuple[str, str, Point]] = [
    ("pelvis", "", (0, 0.95, 0)), ("spine", "pelvis", (0, 1.06, 0)), ("chest", "spine", (0, 1.22, 0)),
    ("head", "chest", (0, 1.50, 0))]
_LIMBS: list[tuple[str, str, Point]] = [
    ("arm_?", "chest", SHOULDER), ("forearm_?", "arm_?", ELBOW), ("hand_?", "forearm_?", WRIST),
    ("thigh_?", "pelvis", HIP), ("shin_?", "thigh_?", KNEE), ("foot_?", "shin_?", ANKLE)]
_MIDDLE: list[Capsule] = [
    ("head", (0, 1.45, -0.01), 0.045, (0, 1.58, 0), 0.04), ("head", (0, 1.60, 0.025), 0.06, (0, 1.665, 0.005), 0.085)]
_HALF: list[Capsule] = [
    ("pelvis", (0.055, 0.94, -0.005), 0.095, (0.045, 1.02, 0), 0.085),
    ("spine", (0.04, 1.08, 0), 0.078, (0.045, 1.18, 0), 0.082),
    ("chest", (0.05, 1.25, 0.005), 0.09, (0.055, 1.34, 0.005), 0.092),
    ("chest", (0.04, 1.41, -0.01), 0.045, (0.16, 1.40, 0), 0.04),
    ("arm_?", SHOULDER, 0.045, ELBOW, 0.033), ("forearm_?", ELBOW, 0.034, WRIST, 0.023),
    ("hand_?", (0.59, 0.99, 0), 0.03, (0.65, 0.93, 0.005), 0.024),
    ("thigh_?", HIP, 0.078, KNEE, 0.048), ("shin_?", (0.112, 0.44, -0.005), 0.05, ANKLE, 0.03),
    ("foot_?", (0.125, 0.042, -0.02), 0.036, (0.135, 0.03, 0.14), 0.028)]


def mirrored(point: Point, side: int) -> Point:
    return (side * point[0], point[1], point[2])


SIDES = (("left", 1), ("right", -1))
JOINTS = _TRUNK + [(name.replace("?", word), parent.replace("?", word), mirrored(place, side))
                   for word, side in SIDES for name, parent, place in _LIMBS]
CAPSULES = _MIDDLE + [(name.replace("?", word), mirrored(a, side), a_radius, mirrored(b, side), b_radius)
                      for word, side in SIDES for name, a, a_radius, b, b_radius in _HALF]
_AXES = [(*a, *minus(b, a), math.dist(a, b) ** 2, a_radius, b_radius - a_radius)
         for _, a, a_radius, b, b_radius in CAPSULES]


def _distances(point: Point) -> list[float]:
    found = []
    for ax, ay, az, dx, dy, dz, squared, radius, taper in _AXES:
        x, y, z = point[0] - ax, point[1] - ay, point[2] - az
        share = (x * dx + y * dy + z * dz) / squared
        share = 0 if share < 0 else 1 if share > 1 else share
        found.append(math.hypot(x - share * dx, y - share * dy, z - share * dz) - radius - share * taper)
    return found


def height(point: Point) -> float:
    """Roughly the distance from the skin; negative inside."""
    blend = 0.008
    return -blend * math.log(sum([math.exp(-distance / blend) for distance in _distances(point)]))


def kept_clear(point: Point, clearance: float) -> Point:
    """The point, moved outward if it is nearer to the skin than the clearance."""
    here, step = height(point), 1e-4
    if here >= clearance:
        return point
    x, y, z = ((height(along(point, axis, step)) - here) / step for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    return along(point, (x, y, z), (clearance - here) / math.hypot(x, y, z))


def weights(point: Point) -> list[tuple[float, str]]:
    """The four joints that move a point most."""
    pull = dict.fromkeys((joint[0] for joint in JOINTS), 0.0)
    for capsule, distance in zip(CAPSULES, _distances(point)):
        pull[capsule[0]] += math.exp(-distance / 0.012)
    four = sorted(((weight, name) for name, weight in pull.items()), reverse=True)[:4]
    total = sum(weight for weight, _ in four)
    return [(weight / total if weight > 0.002 * total else 0.0, name) for weight, name in four]


def _shifted(cell: Cell, axis: int, by: int) -> Cell:
    return (cell[0] + by * (axis == 0), cell[1] + by * (axis == 1), cell[2] + by * (axis == 2))


def skin(edge: float) -> Mesh:
    """Surface nets: a vertex in each grid cell that the skin crosses, and a quad across each crossed grid edge."""
    half = functools.cache(lambda i, j, k: height((i * edge, j * edge, k * edge)))
    crossings: dict[Cell, list[Point]] = {}
    quads: list[list[Cell]] = []
    top = next(j for j in itertools.count(round(1.6 / edge)) if half(0, j + 1, 0) >= 0)
    waiting, seen = [((0, top, 0), 1)], {((0, top, 0), 1)}
    for low, axis in waiting:
        high = _shifted(low, axis, 1)
        start, end = half(abs(low[0]), *low[1:]), half(abs(high[0]), *high[1:])
        if (start < 0) == (end < 0):
            continue
        u, v = (axis + 1) % 3, (axis + 2) % 3
        around = [low, _shifted(low, u, -1), _shifted(_shifted(low, u, -1), v, -1), _shifted(low, v, -1)]
        quads.append(around if start < 0 else around[::-1])
        for cell in around:
            fresh = [] if cell in crossings else [(_shifted(_shifted(cell, (a + 1) % 3, i), (a + 2) % 3, j), a)
                                                  for a in range(3) for i in (0, 1) for j in (0, 1)]
            waiting += [grid_edge for grid_edge in fresh if grid_edge not in seen]
            seen.update(fresh)
            crossings.setdefault(cell, []).append(along(low, minus(high, low), start / (start - end)))
    number = {cell: index for index, cell in enumerate(crossings)}
    return Mesh([along((0, 0, 0), mean(points), edge) for points in crossings.values()],
                [[number[cell] for cell in quad] for quad in quads])
