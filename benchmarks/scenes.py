"""Labelled tables of many kinds, made from a seed. Anything that Covey learns is fitted on these alone."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import special_ortho_group

from covey import make_mixture


def scene(seed):
    """X as the benchmark protocol scales it, its labels (-1 is noise), and its kind."""
    random = np.random.default_rng(seed)
    kinds = KINDS if seed % 4000 < 2400 else COMPOUND_KINDS
    kind = kinds[seed % len(kinds)]
    X, labels = kind(random)
    if kind in (table, shapeless_table):
        X = X[:, X.std(axis=0) > 0]
        X = X / X.std(axis=0) if random.random() < 0.85 else X
    elif kind not in (shapeless, mixed):
        X, labels = _disturbed(X, labels, random)
    order = random.permutation(len(X))[:3000]
    X = X[order] - X.mean(axis=0)
    return np.ascontiguousarray(X / np.sqrt(X.var(axis=0).mean())), labels[order], kind.__name__


def _between(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _sizes(random, k, least=20):
    shares = np.exp(random.uniform(0, np.log(random.choice([1, 1, 2, 4, 12])), k))
    return np.maximum(least, shares / shares.sum() * _between(random, max(200, 30 * k), 4000)).astype(int)


def _turned(X, random):
    return X @ special_ortho_group.rvs(X.shape[1], random_state=random) if X.shape[1] > 1 else X


def _stacked(parts):
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def _ball(random, n, columns=2):
    directions = random.standard_normal((n, columns))
    return directions / np.linalg.norm(directions, axis=1)[:, None] * random.random((n, 1)) ** (1 / columns)


def _along(random, n):
    """Places along a curve: even, as when drawn, or random."""
    return np.linspace(0, 1, n) if random.random() < 0.4 else random.random(n)


def _polar(radius, angle):
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _across(random, n, width):
    return width * (random.standard_normal(n) if random.random() < 0.5 else random.uniform(-1.7, 1.7, n))


def _evened(X, random):
    """Thinned where crowded, as points placed by hand are."""
    crowding = KDTree(X).query(X, 2)[0][:, 1]
    return X[crowding > np.quantile(crowding, random.uniform(0.3, 0.6))]


def _disturbed(X, labels, random):
    if random.random() < 0.15:
        strays = int(len(X) * random.uniform(0.02, 0.22))
        margin = np.ptp(X, axis=0) * 0.05
        X = np.vstack([X, random.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, (strays, X.shape[1]))])
        labels = np.append(labels, np.full(strays, -1))
    if random.random() < 0.1:
        step = X.std() / random.uniform(15, 60)
        X = np.round(X / step) * step
    return X, labels


def gaussians(random):
    columns, k = random.choice([2, 2, 2, 3]), int(_between(random, 2, 45))
    rows, truth = make_mixture(200 * k, columns, k, 1e4, 1, 0, random.integers(2**31))
    centres = np.array([rows[truth == each].mean(axis=0) for each in range(k)]) / 1e4
    if random.random() < 0.25:
        centres = np.column_stack(np.unravel_index(np.arange(k), [int(np.ceil(k ** (1 / columns)))] * columns))
    stretch, spread, gap = random.choice([1, 1, 1.6, 3]), random.choice([1, 1, 1.5, 3]), _between(random, 3.2, 12)
    parts = []
    for centre, n in zip(centres, _sizes(random, k), strict=True):
        axes = np.exp(-random.uniform(0, np.log(stretch), columns)) / _between(random, 1, spread)
        parts.append(centre * gap + _turned(random.standard_normal((n, columns)) * axes, random))
    return _stacked(parts)


def _piece(random, n):
    form = random.choice(["gaussian", "gaussian", "disc", "box", "bar", "arc", "ring", "wave", "corner", "triangle"])
    width = min(_between(random, 0.02, 0.16), 0.2)
    if form == "gaussian":
        return random.standard_normal((n, 2)) * [0.4, 0.4 / _between(random, 1, 4)]
    if form == "disc":
        return _ball(random, n) * [1, 1 / _between(random, 1, 2.5)]
    if form in ("box", "bar"):
        return random.uniform(-1, 1, (n, 2)) * [1, random.uniform(0.5, 1) if form == "box" else 1.5 * width]
    if form == "triangle":
        return random.dirichlet([1, 1, 1], n) @ [[-1, -0.7], [1, -0.7], [0, 1]]
    t = _along(random, n)
    if form in ("arc", "ring"):
        return _polar(1 + _across(random, n, width), t * (2 * np.pi if form == "ring" else random.uniform(1.5, 4.7)))
    if form == "wave":
        return np.column_stack([3 * t - 1.5, 0.4 * np.sin(t * random.uniform(4, 10)) + _across(random, n, width)])
    return (
        np.column_stack([np.maximum(3 * t - 1.5, 0), np.maximum(1.5 - 3 * t, 0)])
        + random.uniform(-2, 2, (n, 2)) * width
    )


def pieces(random):
    """Unlike shapes, each pushed towards the others until it nearly touches."""
    parts, spread, by_hand = [], random.choice([1.3, 2, 4]), random.random() < 0.25
    closeness, sizes = _between(random, 1.2, 7), _sizes(random, random.integers(2, 10), 40)
    same_density = random.random() < 0.4
    for n in sizes:
        part = _turned(_piece(random, 2 * n if by_hand else n), random) * _between(random, 1, spread)
        part = _evened(part, random) if by_hand else part
        spacing = np.median(KDTree(part).query(part, 6)[0][:, -1])
        if same_density:
            part, spacing = part / spacing, 1.0
        if parts:
            others, direction = KDTree(np.vstack(parts)), _polar(1, random.uniform(0, 7, 1))
            start = others.data[random.integers(others.n)] + random.standard_normal(2) * part.std()
            step = 0
            while np.quantile(others.query(part + start + direction * step)[0], 0.01) < closeness * spacing:
                step += part.std() / 6
            part = part + start + direction * step
        parts.append(part)
    return _stacked(parts)


def wound(random):
    """Rings in rings, spirals, moons, stripes, chain links and shells."""
    form, k = random.choice(["rings", "rings", "spirals", "moons", "stripes", "links", "shells"]), random.integers(2, 5)
    k = 2 if form in ("moons", "shells") else k
    width, turns, has_core, parts = _between(random, 0.02, 0.15), random.uniform(0.8, 1.6), random.random() < 0.6, []
    for index, n in enumerate(_sizes(random, k, 100)):
        t, off = _along(random, n), _across(random, n, width)
        if form == "rings":
            is_core = has_core and not index
            part = (
                random.standard_normal((n, 2)) * random.uniform(0.1, 0.3)
                if is_core
                else _polar(index + 0.5 + off, t * 2 * np.pi)
            )
        elif form == "spirals":
            t = t ** random.uniform(0.6, 1)
            part = _polar(k * (0.3 + t * turns) + off * 0.7, 2 * np.pi * (t * turns + index / k))
        elif form == "moons":
            part = _polar(1 + off * 0.8, np.pi * t) * (1 - 2 * index) + np.multiply([1, 0.4], index)
        elif form == "stripes":
            part = np.column_stack(
                [random.standard_normal(n) * turns * 1.5 if has_core else t * 6 * turns, index + off * 1.3]
            )
        elif form == "links":
            part = np.insert(_polar(1 + off, t * 2 * np.pi), 1 + index % 2, _across(random, n, width), axis=1)
            part[:, 0] += index * 1.35
        else:
            part = _ball(random, n, 3)
            part = (
                part / np.linalg.norm(part, axis=1)[:, None] * (1 + off[:, None] / 2) if index else part * 0.3 * turns
            )
        parts.append(part)
    X, labels = _stacked(parts)
    return _turned(X, random), labels


def touching(random):
    """Even shapes that meet at a corner or by a bridge, or a dense shape inside a sparse one."""
    form, k = random.choice(["corners", "bridges", "discs", "inside"]), random.integers(2, 10)
    if form == "inside":
        inner, outer = (_ball(random, n) for n in _sizes(random, 2, 120))
        radius = min(0.5, np.sqrt(len(inner) / len(outer) / _between(random, 6, 40)))
        return _stacked([inner * radius, outer[np.linalg.norm(outer, axis=1) > radius]])
    side, gap, by_hand, parts = int(np.ceil(np.sqrt(k))), random.uniform(2, 2.35), random.random() < 0.5, []
    for index, n in enumerate(_sizes(random, k, 120)):
        count = 2 * n if by_hand else n
        part = random.uniform(-0.5, 0.5, (count, 2)) @ [[1, 1], [1, -1]] if form == "corners" else _ball(random, count)
        part = _evened(part, random) if by_hand else part
        if form == "bridges" and index % side:
            bridge = np.linspace(-1.7, -1, max(3, int(np.sqrt(n) / 2)))
            part = np.vstack([part, np.column_stack([bridge, random.normal(0, 0.02, len(bridge))])])
        parts.append(part + np.array([index % side, index // side]) * (2.7 if form == "bridges" else gap))
    X, labels = _stacked(parts)
    return _turned(X, random), labels


def _relaxed(X, random):
    """Evenly spaced, as when dots are set by hand."""
    kept, order = np.ones(len(X), bool), random.permutation(len(X))
    tree = KDTree(X)
    reach = tree.query(X, 5)[0][:, -1]
    for row, near in zip(
        order, tree.query_ball_point(X[order], np.median(reach) * random.uniform(0.5, 1)), strict=True
    ):
        if kept[row]:
            kept[near], kept[row] = False, True
    return kept


def drawn(random):
    """Any flat scene, thinned to even spacing, or with a density that drifts within each cluster."""
    X, labels = random.choice([pieces, pieces, touching, touching, wound, hugging])(random)
    kept = np.zeros(len(X), bool)
    is_even = random.random() < 0.65
    for label in np.unique(labels):
        own = X[labels == label]
        drift = (
            (own - own.mean(axis=0))
            @ random.standard_normal(X.shape[1])
            / own.std(axis=0).mean()
            * random.uniform(0, 0.7)
        )
        chosen = _relaxed(own, random) if is_even else random.random(len(own)) < np.exp(drift - np.quantile(drift, 0.8))
        kept[labels == label] = chosen if chosen.sum() >= 25 else True
    return X[kept], labels[kept]


def hugging(random):
    """An arc or a ring close around one or more blobs."""
    count, gap = random.integers(1, 4), random.uniform(0.05, 0.5)
    sizes, width = _sizes(random, count + 1, 150), _between(random, 0.04, 0.3)
    blob = (lambda n: _ball(random, n)) if random.random() < 0.5 else (lambda n: random.standard_normal((n, 2)) * 0.42)
    centres = _polar(random.uniform(1, 1.3) * (count > 1), np.arange(count) * 2 * np.pi / count)
    radius = (1 + gap + 1.7 * width) * (1 + 1.1 * (count > 1))
    arc = _polar(
        radius * (1 + _across(random, sizes[0], width) / (1 + 1.7 * width)),
        _along(random, sizes[0]) * random.uniform(2.5, 2 * np.pi),
    )
    X, labels = _stacked([arc, *(blob(n) + centre for n, centre in zip(sizes[1:], centres, strict=True))])
    return _turned(X, random), labels


def nested(random):
    """Small scenes far apart: the right clusters are those within them, however plain the coarse split."""
    parts, place = [], np.zeros(2)
    while len(parts) < 3 or (len(parts) < 8 and random.random() < 0.5):
        X, labels = random.choice([drawn, drawn, gaussians, touching, wound, pieces, _single, _single])(random)
        if X.shape[1] == 2 and labels.max() < 5:
            kept = random.random(len(X)) < max(900 / len(X), 0.4)
            X, labels = X[kept] - X.mean(axis=0), labels[kept]
            X = X / np.median(KDTree(X).query(X, 6)[0][:, -1]) * _between(random, 1, 2)
            reach = np.linalg.norm(X, axis=1).max()
            if parts:
                others, step = KDTree(np.vstack(parts)), _polar(reach / 4, random.uniform(0, 7, 1))[0]
                place, clearance = others.data.mean(axis=0), _between(random, 2.5, 30)
                while others.query(X + place)[0].min() < clearance:
                    place = place + step
            parts += [X[labels == label] + place for label in np.unique(labels)]
    return _stacked(parts)


def _single(random):
    X = _piece(random, int(_between(random, 15, 500)))
    return _turned(X, random), np.zeros(len(X), int)


def table(random, k=None):
    """Like measured data: classes of unlike shape in a few hidden factors, seen through many noisy, bent columns."""
    k, columns = k or int(_between(random, 2, 12)), int(_between(random, 4, 70))
    factors = int(min(columns, _between(random, 2, 14)))
    gap, unlike, parts = _between(random, 3, 8), random.choice([1.2, 1.8, 3]), []
    centres = random.standard_normal((k, factors)) * np.arange(1, factors + 1) ** -random.uniform(0, 0.8)
    if k > 1:
        centres *= gap / np.median(KDTree(centres).query(centres, 2)[0][:, 1])
    tails = random.choice([4, 8, 100])
    for centre, n in zip(centres, _sizes(random, k, 12) // random.choice([1, 2, 3]) + 8, strict=True):
        part = random.standard_normal((n, factors)) / np.sqrt(random.chisquare(tails, (n, 1)) / tails)
        part[:, -1] += (part[:, 0].clip(-3, 3) ** 2 - 1) * random.choice([0, 0, 0.3])
        parts.append(centre + _turned(part * np.exp(random.uniform(-1, 0.6, factors) * np.log(unlike)), random))
    hidden, labels = _stacked(parts)
    mixing = random.standard_normal((factors, columns)) * (random.random((factors, columns)) < random.uniform(0.3, 1))
    X = hidden @ mixing / np.sqrt(factors) + random.standard_normal((len(hidden), columns)) * _between(
        random, 0.15, 1.2
    )
    X /= X.std(axis=0)
    useless, skewed, coarse = (
        random.random(columns) < random.choice(shares) for shares in ([0, 0, 0.3], [0, 0.3, 0.7], [0, 0, 0, 0.2, 1])
    )
    X[:, useless] = random.standard_normal((len(X), useless.sum()))
    X[:, skewed] = np.exp(
        (X[:, skewed] - X[:, skewed].mean(axis=0)).clip(-5, 5) * random.uniform(0.3, 0.9, skewed.sum())
    )
    if k > 1 and (columns > 12 or not coarse.all()):
        X[:, coarse] = (
            X[:, coarse] > np.quantile(X[:, coarse], random.uniform(0.3, 0.8), axis=0)
            if coarse.all()
            else X[:, coarse].round()
        )
    return X, labels


def shapeless(random):
    n, columns = int(_between(random, 100, 4000)), int(_between(random, 2, 21)) if random.random() < 0.7 else 2
    X = random.choice([
        lambda: random.standard_normal((n, columns)),
        lambda: random.random((n, columns)),
        lambda: _ball(random, n, columns),
        lambda: random.lognormal(0, random.uniform(0.3, 1), (n, columns)),
        lambda: random.gamma(random.uniform(1, 4), size=(n, columns)),
    ])()  # fmt: skip
    if random.random() < 0.5:
        X = _turned(X * np.exp(random.uniform(-1.2, 0, columns)), random)
    return X, np.zeros(n, int)


def mixed(random):
    """A prepared business table: standardised numbers beside flags and categories, some of which follow the classes."""
    X, labels = table(random, 1 if random.random() < 0.15 else int(random.integers(2, 8)))
    parts = [X[:, X.std(axis=0) > 0][:, : random.integers(2, 14)]]
    parts[0] = parts[0] / parts[0].std(axis=0)
    for _ in range(random.integers(1, 6)):
        levels = random.choice([2, 2, 3, 5])
        chances = random.dirichlet(np.full(levels, random.choice([0.4, 2])), labels.max() + 1)
        chances = chances[labels * (random.random() < 0.5)]
        codes = (random.random((len(X), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
        parts.append(codes[:, None] * np.sqrt(2) if levels == 2 else np.eye(levels)[codes])
    return np.hstack(parts), labels


def shapeless_table(random):
    return table(random, 1)


KINDS = [
    gaussians,
    pieces,
    table,
    wound,
    gaussians,
    pieces,
    table,
    touching,
    shapeless,
    gaussians,
    pieces,
    table,
    wound,
    table,
    shapeless,
    shapeless_table,
    mixed,
    touching,
    gaussians,
]
COMPOUND_KINDS = [drawn, nested, drawn, nested, hugging, drawn, nested, shapeless]
FLAT = ("gaussians", "pieces", "wound", "touching", "drawn", "nested", "hugging")
