"""Labelled tables as users bring them, made from a seed: skewed, discrete and overlapping, with blanks and strays."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import norm, poisson, rankdata

from covey import Prepare

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain_tables import plain_table


def table_scene(seed):
    """The prepared matrix, the labels, and the kind of scene."""
    random = np.random.default_rng([seed, 7])
    kinds = KINDS if seed < 3200 else HARD_KINDS if seed < 4000 else [written, species]
    kind = kinds[seed % len(kinds)]
    frame, labels = kind(random)
    order = random.permutation(len(frame))
    return Prepare().fit_transform(frame.iloc[order]), labels[order], kind.__name__


def _between(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _classes(random, k, least_rows=70):
    rows = int(
        _between(random, max(least_rows, 12 * k), 4000 if random.random() < 0.6 else max(700, 60 * k, least_rows + 1))
    )
    shares = np.exp(random.uniform(0, np.log(random.choice([1, 1.5, 3, 8])), k))
    return np.repeat(np.arange(k), np.maximum(5, shares / shares.sum() * rows).astype(int))


def _class_count(random):
    """Most real tables have two or three classes."""
    return int(random.choice([2, 3, random.integers(4, 8), random.integers(8, 21)], p=[0.4, 0.22, 0.28, 0.1]))


def _centres(random, k, factors, gap):
    centres = random.standard_normal((k, factors)) * np.arange(1, factors + 1) ** -random.uniform(0, 1)
    return centres * gap / np.median(KDTree(centres).query(centres, 2)[0][:, 1]) if k > 1 else 0 * centres


def _hidden(random, labels, factors, gap):
    """Classes of unlike shape and spread, some of them in several lumps."""
    hidden, k = np.empty((len(labels), factors)), labels.max() + 1
    unlike, tails, lumpy = random.choice([1.1, 1.5, 2.2]), random.choice([4, 8, 100]), random.random() < 0.35 and k > 1
    for label, centre in enumerate(_centres(random, k, factors, gap)):
        rows = int((labels == label).sum())
        part = random.standard_normal((rows, factors)) / np.sqrt(random.chisquare(tails, (rows, 1)) / tails)
        part[:, -1] += (part[:, 0].clip(-3, 3) ** 2 - 1) * random.choice([0, 0, 0.3])
        if lumpy:
            lumps = random.integers(1, 4)
            offsets = _centres(random, lumps, factors, gap * random.uniform(0.3, 0.7))
            part = (
                0.85 * part
                + (offsets - offsets.mean(axis=0))[random.choice(lumps, rows, p=random.dirichlet([3] * lumps))]
            )
        axes = np.exp(random.uniform(-1, 0.6, factors) * np.log(unlike)) * _between(random, 1 / unlike, unlike) ** 0.6
        hidden[labels == label] = centre + part * axes @ np.linalg.qr(random.standard_normal((factors, factors)))[0]
    return hidden


def _recorded(random, values, form):
    """One hidden quantity, as a column of some form."""
    scores = (values - values.mean()) / (values.std() or 1)
    ranks = rankdata(scores) / (len(scores) + 1)
    if form == "skewed":
        return np.exp(scores.clip(-5, 5) * random.uniform(0.3, 1.3)).round(3)
    if form == "count":
        return poisson.ppf(norm.cdf(scores.clip(-4, 4)), _between(random, 0.5, 8))
    if form == "rating":
        return (scores * random.uniform(0.8, 1.4) + random.uniform(2, 4)).round().clip(1, 5)
    if form == "flag":
        return np.where(ranks > random.uniform(0.3, 0.9), "yes", "no")
    if form == "zeros":
        return (scores - np.quantile(scores, random.uniform(0.2, 0.7))).clip(0).round(2)
    if form == "category":
        levels = random.integers(3, 7)
        fits = np.outer(scores, random.normal(0, 1.5, levels)) + random.gumbel(size=(len(scores), levels))
        return np.array(list("abcdef"))[(fits + random.normal(0, 0.7, levels)).argmax(axis=1)]
    return scores.round(random.choice([1, 3, 3]))


_FORMS = ("measure", "skewed", "count", "rating", "flag", "zeros", "category")
_MIXES = (
    *[[1, 0, 0, 0, 0, 0, 0]] * 2,
    *[[0.55, 0.35, 0.05, 0, 0, 0.05, 0]] * 3,
    *[[0.35, 0.15, 0.1, 0.05, 0.2, 0.03, 0.12]] * 3,
    [0.1, 0, 0.2, 0.5, 0.05, 0.15, 0],
    [0.05, 0, 0, 0.1, 0.55, 0, 0.3],
)


def _frame(random, X, mix=None):
    mix = _MIXES[random.integers(len(_MIXES))] if mix is None else mix
    frame = pd.DataFrame(
        {f"m{place}_": _recorded(random, values, random.choice(_FORMS, p=mix)) for place, values in enumerate(X.T)}
    )
    frame.columns = [f"{chr(97 + place % 26)}{chr(97 + place // 26)} value" for place in range(X.shape[1])]
    return frame.mask(random.random(frame.shape) < random.uniform(0, 0.08)) if random.random() < 0.15 else frame


def measured(random, k=None):
    """Classes in a few hidden factors, seen through noisy columns. Size, sex and the like cut across them."""
    k, columns = k or _class_count(random), int(_between(random, 3, 60))
    factors = int(np.clip(_between(random, 1.5, 6) * k**0.35, 1, columns))
    labels = _classes(random, k)
    hidden = _hidden(random, labels, factors, _between(random, 2.2, 7))
    mixing = random.standard_normal((factors, columns)) * (random.random((factors, columns)) < random.uniform(0.4, 1))
    X = hidden @ mixing / np.sqrt(factors)
    X[:, random.random(columns) < random.choice([0, 0, 0.2, 0.5])] *= 0.15
    for _ in range(random.integers(3)):
        X += np.outer(random.standard_normal(len(X)), random.normal(0, 0.6, columns) * (random.random(columns) < 0.4))
    X += random.standard_normal(X.shape) * _between(random, 0.15, 1.1)
    if k == 1 or random.random() > 0.25:
        return _frame(random, X), labels
    side = random.integers(random.choice([2, 2, 3]), size=len(X))
    X += np.outer(side, random.normal(0, 0.7, columns) * (random.random(columns) < 0.5))
    return _frame(random, X).assign(side=np.array(list("pqr"))[side]), labels


def curved(random):
    """Like images or signals: many classes, each a bent sheet in a few styles, seen through many columns."""
    k, factors, columns = int(_between(random, 3, 32)), int(_between(random, 6, 20)), int(_between(random, 14, 250))
    labels = _classes(random, k, 40 * k if random.random() < 0.6 else 70)
    hidden, gap, freedom = np.empty((len(labels), factors)), _between(random, 2.5, 6.5), random.integers(2, 7)
    for label, centre in enumerate(_centres(random, k, factors, gap)):
        rows, styles = int((labels == label).sum()), random.choice([1, 1, 2, 3])
        free = random.standard_normal((rows, freedom)) * np.arange(1, freedom + 1) ** -0.5
        bent = np.sin(free @ random.normal(0, 0.7, (freedom, factors)) + random.uniform(0, 7, factors))
        style = random.normal(0, gap * random.uniform(0.2, 0.55) / factors**0.5, (styles, factors))
        sheet = free @ random.standard_normal((freedom, factors)) * 0.6 + bent
        hidden[labels == label] = (
            centre + style[random.integers(styles, size=rows)] + sheet * _between(random, 1.2, 2.6) / factors**0.5 * 1.6
        )
    X = hidden @ random.standard_normal((factors, columns)) / factors**0.5
    X = X + random.standard_normal(X.shape) * X.std() * _between(random, 0.1, 0.7)
    X = [X, X.clip(0), np.tanh(X / X.std())][random.integers(3)]
    return pd.DataFrame(X.round(3)).add_prefix("p").add_suffix("x"), labels


def drawn_out(random):
    """Like handwriting: each class varies more than the classes differ, but along a few directions of its own."""
    k, factors, freedom = int(_between(random, 3, 16)), int(_between(random, 12, 45)), random.integers(3, 10)
    labels = _classes(random, k, min(3500, int(_between(random, 80, 400)) * k))
    shared, reach = random.standard_normal((freedom, factors)), _between(random, 0.7, 1.7)
    hidden = np.empty((len(labels), factors))
    for label, centre in enumerate(_centres(random, k, factors, 2.2)):
        free = random.standard_normal((int((labels == label).sum()), freedom)) * np.arange(1, freedom + 1) ** -0.4
        directions = (0.6 * shared + random.standard_normal(shared.shape)) * random.uniform(0.6, 1.3)
        bent = np.cos(free @ random.normal(0, 0.6, shared.shape) + random.uniform(0, 7, factors))
        hidden[labels == label] = centre + reach * (free @ directions + 2 * (bent - bent.mean(axis=0))) / factors**0.5
    hidden += random.standard_normal(hidden.shape) * random.uniform(0.3, 0.6)
    X = hidden @ random.standard_normal((factors, int(_between(random, factors, 400)))) / factors**0.5
    X += random.standard_normal(X.shape) * X.std() * _between(random, 0.3, 1.5)
    return pd.DataFrame((X.clip(0) if random.random() < 0.5 else X).round(3)).add_prefix("p").add_suffix("x"), labels


def answered(random):
    """Latent classes behind flags, ratings or categories, some of which also depend on each other."""
    labels, columns = _classes(random, min(8, _class_count(random)), 150), int(_between(random, 6, 60))
    leanings = random.normal(0, _between(random, 0.5, 1.6), (labels.max() + 1, columns))
    X = (leanings * (random.random(columns) < random.uniform(0.25, 1)))[labels] + random.standard_normal(
        (len(labels), columns)
    )
    for _ in range(random.integers(3)):
        X += np.outer(random.standard_normal(len(X)), random.normal(0, 0.5, columns) * (random.random(columns) < 0.5))
    mixes = ([0, 0, 0, 0, 1, 0, 0], [0, 0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0.2, 0, 0.8], [0, 0, 0.5, 0, 0.1, 0.4, 0])
    return _frame(random, X, mixes[random.integers(4)]), labels


def spread_out(random):
    """Classes that differ in their spread as much as in their place, as the sick do from the well."""
    labels, columns = _classes(random, random.choice([2, 2, 3])), int(_between(random, 4, 40))
    spreads = _between(random, 1.4, 3) ** np.arange(labels.max() + 1)[:, None] ** 0.7 * random.uniform(
        0.8, 1.2, columns
    )
    centres = _centres(random, labels.max() + 1, columns, _between(random, 1, 6))
    X = centres[labels] + spreads[labels] * random.standard_normal((len(labels), columns))
    return _frame(random, X, _MIXES[random.integers(3)]), labels


def with_side_structure(random):
    """Classes beside flags and categories that are related to each other, as a batch is to its date."""
    frame, labels = measured(random)
    for number in range(random.integers(1, 3)):
        side = random.integers(random.integers(2, 5), size=len(labels))
        side = np.where(random.random(len(labels)) < random.uniform(0, 0.5), labels % 2, side)
        frame[f"batch {number}"] = np.array(list("stuv"))[side]
        frame[f"stamp {number}"] = (side + random.normal(0, _between(random, 0.05, 0.8), len(side))).round(2)
    return frame, labels


def categorical(random):
    """Many categories, of which a few follow the classes. The rest lean on their neighbours."""
    labels, columns = _classes(random, min(6, _class_count(random)), 300), int(_between(random, 10, 60))
    levels, telling, strength = random.integers(3, 6), random.uniform(0.15, 0.7), _between(random, 0.7, 2.5)
    frame, before = {}, np.zeros(len(labels), int)
    for place in range(columns):
        fits = random.normal(0, strength * (random.random() < telling), (labels.max() + 1, levels))[labels]
        fits += random.normal(0, 0.4, (levels, levels))[before]
        before = (fits + random.gumbel(size=fits.shape)).argmax(axis=1)
        frame[f"answer {place}"] = np.array(list("abcde"))[before]
    return pd.DataFrame(frame), labels


def written(random):
    """Short texts on a few subjects. Each subject has words of its own, and shares some with another."""
    labels = _classes(random, int(_between(random, 2, 13)), 120)[::2]
    words = np.array([f"{a}{b}{c}o" for a in "bdfgklmnp" for b in "aeiou" for c in "bdfgklmnprtvz"])
    common, steepness = random.permutation(len(words))[:150], random.uniform(0.7, 1.3)
    subjects = [random.permutation(len(words))[: random.integers(10, 40)] for _ in range(labels.max() + 1)]
    for own in subjects[1::2]:
        own[random.integers(3)] = subjects[random.integers(len(subjects))][0]

    def drawn(pool, count):
        odds = np.arange(1, len(pool) + 1) ** -steepness
        return words[random.choice(pool, count, p=odds / odds.sum())].tolist()

    length = _between(random, 2, 12)
    texts = [
        drawn(subjects[each], 1 + random.poisson(length)) + drawn(common, random.poisson(length)) for each in labels
    ]
    return pd.DataFrame({"text": [" ".join(["the", "and", "of", *each]) for each in texts]}), labels


def species(random):
    """A few measures of classes well apart, each split in two by a recorded trait that shifts all measures alike."""
    labels, columns = _classes(random, random.integers(2, 6), 120), random.integers(3, 10)
    X = _centres(random, labels.max() + 1, columns, _between(random, 3.5, 9))[labels]
    trait = random.random(len(labels)) < 0.5
    size = random.standard_normal(len(labels)) * 0.5 + trait * _between(random, 0.5, 2)
    X += np.outer(size, random.uniform(0.5, 1.2, columns)) + random.normal(0, 0.8, X.shape)
    sites = random.dirichlet(np.full(3, 0.4), labels.max() + 1).cumsum(axis=1)[labels]
    frame = _frame(random, X, _MIXES[random.integers(3)]).assign(trait=np.where(trait, "u", "v"))
    site = np.array(list("xyz"))[(random.random((len(X), 1)) > sites[:, :2]).sum(axis=1)]
    return (frame.assign(site=site) if random.random() < 0.5 else frame), labels


def one_population(random):
    """No groups: independent columns, related ones, or the counts and sums of a shop's customers."""
    form, rows = (
        random.choice(["independent", "independent", "related", "related", "shop"]),
        int(_between(random, 60, 4000)),
    )
    if form == "related":
        return measured(random, 1)
    if form == "independent":
        X = random.standard_normal((rows, int(_between(random, 1, 31))))
        return _frame(random, X if random.random() < 0.7 else norm.cdf(X)), np.zeros(rows, int)
    rates = random.gamma(random.uniform(0.4, 1.5), _between(random, 1, 8), rows)
    orders = 1 + random.poisson(rates)
    baskets = random.lognormal(4, random.uniform(0.4, 1), rows)
    frame = pd.DataFrame(
        {"idle days": (365 * random.beta(1, orders)).round(), "orders": orders, "spend": (orders * baskets).round(2)}
    )
    return (frame.assign(basket=baskets) if random.random() < 0.3 else frame), np.zeros(rows, int)


def planted(random):
    return plain_table(random, int(_between(random, 100, 4000)))[:2]


KINDS = [measured, planted, measured, curved, one_population, measured, answered, measured, planted, measured]
KINDS += [one_population, curved, measured, spread_out, answered, one_population]
HARD_KINDS = [drawn_out, with_side_structure, categorical, with_side_structure, drawn_out, planted, measured]
