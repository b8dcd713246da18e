"""Measures of motion and contact, in plain NumPy and with none of the add-on's geometry."""

import itertools

import numpy as np


def headings(poses):
    """In degrees, for a model that faces -Y."""
    return np.degrees(np.unwrap(np.arctan2(-poses[:, 1, 1], -poses[:, 0, 1])))


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def speeds(points, per_frame=2, fps=24):
    return np.linalg.norm(np.diff(points, axis=0), axis=1) * per_frame * fps


def distances(points, faces):
    """From each point to the nearest triangle."""
    best = np.full(len(points), np.inf)
    for corners in faces:
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
        is_over = np.ones(len(points), bool)
        for start, end in zip(corners, np.roll(corners, -1, axis=0)):
            edge, offset = end - start, points - start
            share = np.clip(offset @ edge / (edge @ edge), 0, 1)
            best = np.minimum(best, np.linalg.norm(offset - share[:, None] * edge, axis=1))
            is_over &= offset @ np.cross(normal, edge) >= 0
        best = np.where(
            is_over, np.minimum(best, np.abs((points - corners[0]) @ normal) / np.linalg.norm(normal)), best
        )
    return best


def closed_part(faces):
    """The triangles that are left once those with a free edge have been peeled away, again and again."""
    corners = np.unique(faces.reshape(-1, 3).round(6) + 0.0, axis=0, return_inverse=True)[1].reshape(-1, 3)
    following = np.roll(corners, -1, axis=1)
    edges = np.minimum(corners, following) * corners.size + np.maximum(corners, following)
    while True:
        names, counts = np.unique(edges, return_counts=True)
        is_open = np.isin(edges, names[counts == 1]).any(axis=1)
        if not is_open.any():
            return faces
        faces, edges = faces[~is_open], edges[~is_open]


def is_inside(points, solids):
    """By winding number: seen from within, a closed surface fills the whole sphere."""
    low, high = solids.min(axis=(0, 1), initial=np.inf), solids.max(axis=(0, 1), initial=-np.inf)
    is_near, angles = ((low < points) & (points < high)).all(axis=1), np.zeros(len(points))
    near = points[is_near]
    for corners in solids if len(near) else ():
        rays = corners[:, None] - near
        a, b, c = rays / np.maximum(np.linalg.norm(rays, axis=2, keepdims=True), 1e-30)
        angles[is_near] += 2 * np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return np.abs(angles) > 2 * np.pi


def is_in_outline(places, faces):
    """Whether any triangle covers each place, seen from above."""
    is_covered = np.zeros(len(places), bool)
    for corners in faces[:, :, :2]:
        edges, offsets = np.roll(corners, -1, axis=0) - corners, places[:, None] - corners
        sides = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
        is_covered |= ((sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)) & (np.abs(sides.sum(axis=1)) > 1e-9)
    return is_covered


def least_signed_distance(points, faces):
    """Negative if any point is inside a closed solid."""
    if len(inside := points[is_inside(points, closed_part(faces))]):
        return -distances(inside, faces).max()
    least, columns = np.inf, np.ascontiguousarray(points.T)
    for corners in faces:  # a point that is far from a triangle's box need not be measured
        low, high = corners.min(axis=0)[:, None] - least, corners.max(axis=0)[:, None] + least
        if len(near := points[((low <= columns) & (columns <= high)).all(axis=0)]):
            least = min(least, distances(near, [corners]).min())
    return least


def densely(points, spacing):
    count = int(np.linalg.norm(np.diff(points, axis=0), axis=1).max(initial=0) / spacing) + 1
    between = np.linspace(0, len(points) - 1, count * (len(points) - 1) + 1)
    return np.column_stack([np.interp(between, np.arange(len(points)), column) for column in points.T])


def capsule_gap(feet, faces, radius=0.3, height=1.8, step=0.0):
    """The least gap between the triangles and a capsule that is carried along `feet`. Negative in a solid."""
    levels = np.linspace(radius + step, max(height - radius, radius + step), 9)
    axis = densely(feet, radius / 4)[:, None] + levels[:, None] * (0, 0, 1)
    return least_signed_distance(axis.reshape(-1, 3), faces) - radius


def car_gap(poses, faces):
    """The least gap, seen from above, between the triangles' edges and the standard car at any of the poses.

    It is negative if an edge is within the car, or the car is within the outline of a closed solid.
    """
    edges = np.concatenate([densely(corners[[0, 1, 2, 0]] * (1, 1, 0), 0.1) for corners in faces])
    edges = np.unique(edges.round(2), axis=0)
    gaps = [(np.abs((edges - pose[:3, 3]) @ pose[:3, :2]) - (0.9, 2.2)).max(axis=1).min() for pose in poses]
    return np.where(is_in_outline(np.array(poses)[:, :2, 3], closed_part(faces)), -np.abs(gaps), gaps).min()


def cars_gap(first, second):
    """Likewise between two standard cars, given their poses at the same instants."""
    body = np.array([[(-0.9, -2.2, 0), (0.9 * side, -2.2 * side, 0), (0.9, 2.2, 0)] for side in (1, -1)])
    apart = np.linalg.norm((first - second)[:, :3, 3], axis=1)
    is_near = apart < apart.min() + 5
    return min(car_gap([a], body @ b[:3, :3].T + b[:3, 3]) for a, b in zip(first[is_near], second[is_near]))


def swings(angles, threshold):
    """How often a series turns round, having moved by more than `threshold` since it last did."""
    count, direction, extreme = 0, 0, angles[0]
    for angle in angles:
        if (angle - extreme) * direction > 0:
            extreme = angle
        elif abs(angle - extreme) > threshold:
            count, direction, extreme = count + (direction != 0), np.sign(angle - extreme), angle
    return count


def least_distance(tracks):
    return min(np.linalg.norm(a - b, axis=1).min() for a, b in itertools.combinations(tracks, 2))
