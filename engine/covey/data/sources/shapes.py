"""The classic shapes on which clustering methods differ, in two columns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from covey.data.sources.generate import with_strays
from covey.errors import CoveyError


class Part(NamedTuple):
    """A cluster: rows along a curve, or around a point, blurred by a Gaussian."""

    path: Callable[[np.ndarray], np.ndarray]  # from shares of the way, to complex places
    blur: complex = 1 + 1j  # its deviations across and up
    weight: float = 1.0


def _blobs(places: Sequence[complex], blur: complex = 1 + 1j, weight: float = 1.0) -> list[Part]:
    return [Part(np.poly1d([place]), blur, weight) for place in places]


def _arc(centre: complex, radius: float, turns: float) -> Part:
    return Part(lambda way: centre + radius * np.exp(2j * np.pi * turns * way), weight=abs(radius))


def _spiral(gap: float) -> Part:
    def path(way: np.ndarray) -> np.ndarray:
        half_turns = np.sqrt(0.5 + 10 * way)  # even along the curve
        return gap * half_turns * np.exp(1j * np.pi * half_turns)

    return Part(path)


_TRIANGLE = np.exp(2j * np.pi * (np.arange(3) / 3 + 0.25)) / np.sqrt(3)
SHAPES: dict[str, tuple[str, Callable[[float], list[Part]]]] = {
    "moons": ("Moons", lambda gap: [_arc(0, 2.4 * gap, 0.5), _arc((2.4 + 1.2j) * gap, -2.4 * gap, 0.5)]),
    "rings": ("Rings", lambda gap: [_arc(0, radius * gap, 1) for radius in (1, 2.4, 3.8)]),
    "spirals": ("Spirals", lambda gap: [_spiral(1.5 * gap), _spiral(-1.5 * gap)]),
    "stretched": ("Stretched blobs", lambda gap: _blobs([0, (0.5 + 1j) * gap, (1 + 2j) * gap], 7 + 1j)),
    "unequal": (
        "Unequal blobs",
        lambda gap: _blobs([0], 3 + 3j, 12) + _blobs([(2.2 + 0.6j) * gap, (2.2 - 0.6j) * gap]),
    ),
    "densities": (
        "Multi-density blobs",
        lambda gap: _blobs([0, gap]) + _blobs([(-2.3 + 3.8j) * gap, (3.3 + 3.8j) * gap], 5 + 5j),
    ),
    "nested": ("Three groups of three", lambda gap: _blobs((gap * np.add.outer(3.6 * _TRIANGLE, _TRIANGLE)).ravel())),
    "square": ("Four blobs on a square", lambda gap: _blobs([0, 1.1 * gap, 1j * gap, (1.1 + 1j) * gap])),
    "uniform": ("Uniform noise", lambda gap: []),
}


def make_shapes(
    shape: str = "moons", rows: int = 1000, separation: float = 6.0, noise: float = 0.0, random_state: int | None = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled rows in two columns that form a classic shape, and their labels.

    Parameters
    ----------
    shape : str
        "moons", "rings", "spirals", "stretched", "unequal", "densities", "nested", "square" or "uniform".
    rows : int
        How many rows to make.
    separation : float
        It scales the layout against a blur of deviation 1.
    noise : float
        The share of the rows that is spread evenly over the clusters' box, with the label -1.
    random_state : int or None
        The seed.

    Returns
    -------
    X : array of shape (rows, 2)
        The rows.
    labels : array of int
        Each row's true cluster.

    Examples
    --------
    >>> X, labels = covey.make_shapes("moons", rows=300)
    >>> X.shape, int(labels.max())
    ((300, 2), 1)
    """
    if shape not in SHAPES or rows < 10 or separation <= 0 or not 0 <= noise < 1:
        raise CoveyError(f"Shapes need one of {', '.join(SHAPES)}, ten rows, a separation above 0 and noise below 1.")
    random = np.random.default_rng(random_state)
    parts = SHAPES[shape][1](separation)
    if not parts:
        return random.uniform(0, 10, (rows, 2)), np.zeros(rows, int)
    labels = with_strays(rows, np.array([part.weight for part in parts]), noise, random)
    X = random.standard_normal((rows, 2))
    for label, part in enumerate(parts):
        own = labels == label
        places = part.path(random.random(own.sum()))
        X[own] = X[own] * [part.blur.real, part.blur.imag] + np.column_stack([places.real, places.imag])
    X[labels < 0] = random.uniform(X.min(axis=0), X.max(axis=0), ((labels < 0).sum(), 2))
    return X, labels
