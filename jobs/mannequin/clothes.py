"""Garments for the mannequin, lofted from outlines and then eased clear of its skin."""
import math
from collections import defaultdict

import figure
from shapes import Mesh, Point, along, between, mean

Outline = list[Point]  # half the width, the height and half the depth, from the top down

SKIRT: Outline = [(0.142, 1.08, 0.103), (0.185, 0.96, 0.128), (0.215, 0.80, 0.19), (0.30, 0.42, 0.36)]
SHIRT: Outline = [(0.08, 1.495, 0.075), (0.17, 1.465, 0.095), (0.2, 1.40, 0.115), (0.18, 1.25, 0.13),
                  (0.18, 1.10, 0.135), (0.21, 0.97, 0.155)]
CAPE: Outline = [(0.10, 1.515, 0.095), (0.22, 1.47, 0.14), (0.28, 1.36, 0.17), (0.33, 1.0, 0.23), (0.42, 0.62, 0.37)]


def _resampled(outline: Outline, edge: float) -> Outline:
    lengths = [math.dist(a[:2], b[:2]) for a, b in zip(outline, outline[1:])]
    count = round(sum(lengths) / edge)
    rows = []
    for row in range(count + 1):
        left, piece = sum(lengths) * row / count, 0
        while piece < len(lengths) - 1 and left > lengths[piece]:
            left, piece = left - lengths[piece], piece + 1
        rows.append(between(outline[piece], outline[piece + 1], left / lengths[piece]))
    return rows


def _loft(outline: Outline, edge: float, degrees: list[float], closed: bool) -> tuple[Mesh, list[list[int]]]:
    """Angles are about the up axis, from the front toward the left."""
    mesh = Mesh()
    rows = [mesh.add([(width * math.sin(math.radians(a)), y, depth * math.cos(math.radians(a))) for a in degrees])
            for width, y, depth in _resampled(outline, edge)]
    for upper, lower in zip(rows, rows[1:]):
        mesh.join(upper, lower, closed)
    return mesh, rows


def _circle(girth: float, edge: float) -> list[float]:
    count = 4 * round(girth / edge / 4)
    return [360 * i / count for i in range(count)]


def _eased(mesh: Mesh, clearance: float, smoothed: set[int], rounds: int) -> Mesh:
    neighbours = defaultdict(set)
    for quad in mesh.quads:
        for a, b in zip(quad, quad[1:] + quad[:1]):
            neighbours[a].add(b)
            neighbours[b].add(a)
    for _ in range(rounds):
        for point in sorted(smoothed & neighbours.keys()):
            middle = mean([mesh.points[other] for other in sorted(neighbours[point])])
            mesh.points[point] = figure.kept_clear(between(mesh.points[point], middle, 0.5), clearance)
    mesh.points = [figure.kept_clear(point, clearance) for point in mesh.points]
    return mesh


def skirt(edge: float) -> Mesh:
    """Pin it above 1.05 m."""
    return _eased(_loft(SKIRT, edge, _circle(1.6, edge), True)[0], 0.008, set(), 0)


def cape(edge: float) -> Mesh:
    """Pin it above 1.47 m, within 0.08 m of the middle."""
    count = round(0.6 / edge)
    return _eased(_loft(CAPE, edge, [125 + 110 * i / count for i in range(count + 1)], False)[0], 0.03, set(), 0)


def _add_sleeve(mesh: Mesh, rows: list[list[int]], side: int, edge: float) -> list[int]:
    """Cuts an armhole and lofts its rim down the arm. Returns the points around the seam."""
    top, bottom = (min(range(len(rows)), key=lambda r: abs(mesh.points[rows[r][0]][1] - y)) for y in (1.46, 1.26))
    middle, half = len(rows[0]) * (2 - side) // 4, round(len(rows[0]) * 0.085)
    first, last = middle - half, middle + half
    hole = {point for row in rows[top:bottom + 1] for point in row[first:last + 1]}
    mesh.quads = [quad for quad in mesh.quads if not hole.issuperset(quad)]
    rim = (rows[top][middle:last] + [row[last] for row in rows[top:bottom]] + rows[bottom][last:first:-1]
           + [row[first] for row in rows[bottom:top:-1]] + rows[top][first:middle])
    centre, radius = between(figure.SHOULDER, figure.ELBOW, 0.75), 0.062
    turns = [2 * math.pi * i / len(rim) for i in range(len(rim))]
    cuff = [figure.mirrored(along(along(centre, (0.707, 0.707, 0), radius * math.cos(turn)), (0, 0, -side),
                                  radius * math.sin(turn)), side) for turn in turns]
    count, ring, seam = round(0.19 / edge), rim, list(rim)
    for step in range(1, count + 1):
        further = mesh.add([between(mesh.points[point], end, step / count) for point, end in zip(rim, cuff)])
        mesh.join(ring, further)
        ring = further
        seam += further if step < count else []
    return seam


def shirt(edge: float) -> Mesh:
    """It hangs from the shoulders with no pins."""
    mesh, rows = _loft(SHIRT, edge, _circle(1.0, edge), True)
    smoothed = {point for row in rows[1:] for point in row if mesh.points[point][1] > 1.2}
    for _, side in figure.SIDES:
        smoothed.update(_add_sleeve(mesh, rows, side, edge))
    return _eased(mesh, 0.014, smoothed, round(0.1 / edge))
