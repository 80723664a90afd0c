"""Points from the strokes of a brush, on a canvas of 160 by 100."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

CANVAS = (160, 100)
MOST_STROKES = 200
FEWEST_POINTS = 3
LARGEST_BRUSH = 20
_LONGEST_PATH = 150  # corners
_MOST_PER_STROKE = 1000
_PER_DAB = 25


class Stroke(NamedTuple):
    path: tuple[tuple[float, float], ...]
    radius: float
    erases: bool = False


def stroke_along(path: Sequence[Sequence[float]], radius: float, erases: bool) -> Stroke:
    """Thinned and rounded, so that a drawing fits in a link."""
    if not np.isfinite(radius) or not len(path):
        raise ValueError
    corners = np.nan_to_num(np.array(path, float).reshape(len(path), 2)).clip(0, CANVAS).round(1)
    corners = corners[np.linspace(0, len(corners) - 1, min(len(corners), _LONGEST_PATH)).astype(int)]
    return Stroke(tuple(map(tuple, corners.tolist())), float(np.clip(radius, 1, LARGEST_BRUSH)), bool(erases))


def points_of(strokes: Sequence[Stroke]) -> np.ndarray:
    """A stroke's points depend only on it and its turn, so undo and later strokes leave the others in place."""
    points = np.empty((0, 2))
    for turn, (path, radius, erases) in enumerate(strokes):
        corners = np.array(path)
        way = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
        count = min(_MOST_PER_STROKE, round(_PER_DAB * (1 + way[-1] / (2 * radius + 2))))
        spine = np.column_stack([np.interp(np.linspace(0, way[-1], count), way, each) for each in corners.T])
        if erases:
            gaps = [cdist(part, spine).min(axis=1, initial=np.inf) for part in np.array_split(points, 20)]
            points = points[np.concatenate(gaps) > radius]
        else:
            sprayed = spine + np.random.default_rng(turn).normal(0, radius / 2, spine.shape)
            points = np.vstack([points, _reflected(sprayed)])
    return points.round(2)


def _reflected(points: np.ndarray) -> np.ndarray:
    """Back onto the canvas. Clipping would pile them into a dense line along its edge."""
    return np.abs(CANVAS - np.abs(CANVAS - np.abs(points)))
