"""Fit Auto's scorer on generated scenes, and write its weights into the package. It takes about half an hour."""

import json
import os
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

os.environ.update(NUMBA_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # a process per core instead

import numpy as np
from scenes import scene
from scipy.special import softmax
from table_scenes import table_scene

from covey.data.matrix import canonical_rows
from covey.methods.auto.features import features_of
from covey.methods.auto.pool import build_pool
from covey.methods.auto.scorer import WEIGHTS, forward, standardised
from covey.metrics.many import agreement_matrix

SHAPE_SCENES, TABLE_SCENES = 4000, 4320
NETS, WIDTHS, EPOCHS, BATCH = 6, (40, 16, 1), 24, 16
INPUT_NOISE, DECAY = 0.15, 0.1
RIGHT_K_BONUS = 0.04  # in ARI
TEMPERATURE = 0.04  # a candidate that is this much worse in ARI is e times less wanted
UNFINDABLE = 0.15  # classes that no candidate finds this well are no clusters


class Example(NamedTuple):
    names: list[str]
    features: np.ndarray  # candidates by names
    worth: np.ndarray  # by candidate
    is_flat: bool


def example(make, seed):
    X, truth, _ = make(seed)
    random = np.random.default_rng(seed)
    rows = canonical_rows(X, 4500, random)
    pool, truth = build_pool(X[rows], random), truth[rows]
    known = truth >= 0
    aris = agreement_matrix([truth[known], *pool.labels[:, known]])[0, 1:]
    features = features_of(pool, agreement_matrix(pool.labels[:, :1000]))
    worth = worth_of(aris, pool.labels.max(axis=1) + 1, len(set(truth[known])))
    return Example(list(features), np.column_stack(list(features.values())).astype(np.float32), worth, pool.is_flat)


def worth_of(aris, ks, k):
    if aris.max() < UNFINDABLE:
        return np.where(ks == 1, UNFINDABLE + 0.05, aris)
    return aris + RIGHT_K_BONUS * (ks == k)


def train(examples, seed):
    """Cross-entropy against a softmax of the candidates' worth, by Adam."""
    random = np.random.default_rng(seed)
    sizes = [examples[0][0].shape[1], *WIDTHS]
    layers = [(random.normal(0, a**-0.5, (a, b)), np.zeros(b)) for a, b in zip(sizes, WIDTHS, strict=False)]
    net = [part.astype(np.float32) for layer in layers for part in layer]
    means, squares, steps = [0 * each for each in net], [0 * each for each in net], EPOCHS * len(examples) // BATCH
    noise = INPUT_NOISE * random.standard_normal((50_000, sizes[0]), np.float32)  # drawing it anew would take longest
    for step in range(1, steps + 1):
        batch = [examples[each] for each in random.integers(len(examples), size=BATCH)]
        inputs = np.vstack([features for features, _ in batch])
        layers = forward(net, inputs + noise[random.integers(len(noise) - len(inputs)) :][: len(inputs)])
        scores = np.split(layers[-1][:, 0], np.cumsum([len(target) for _, target in batch])[:-1])
        errors = [softmax(own) - target for own, (_, target) in zip(scores, batch, strict=True)]
        error, gradients = np.concatenate(errors)[:, None].astype(np.float32) / BATCH, []
        for depth in reversed(range(len(WIDTHS))):
            gradients[:0] = layers[depth].T @ error, error.sum(axis=0)
            error = error @ net[2 * depth].T * (layers[depth] > 0) if depth else None
        rate = 0.004 * min(step / 50, 1 - step / steps)
        for part, gradient, mean, square in zip(net, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-8) + DECAY * part)
    return net


def fit(found, spread_out=map):
    stacked = np.vstack([each.features for each in found])
    mean, spread = stacked.mean(axis=0), stacked.std(axis=0) + 1e-3
    examples = [(standardised(each.features, mean, spread), softmax(each.worth / TEMPERATURE)) for each in found]
    nets = list(spread_out(train, [examples] * NETS, range(NETS)))

    def plain(array):
        return np.round(array.astype(float), 4).tolist()

    stored = {"features": found[0].names, "mean": plain(mean), "spread": plain(spread)}
    return stored | {"nets": [list(map(plain, net)) for net in nets]}


def save(found, spread_out=map):
    flat, tables = ([each for each in found if each.is_flat == is_flat] for is_flat in (True, False))
    stored = {"flat": fit(flat, spread_out), "table": fit(tables, spread_out)}
    WEIGHTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    makers = [scene] * SHAPE_SCENES + [table_scene] * TABLE_SCENES
    with ProcessPoolExecutor() as workers:
        seeds = [*range(SHAPE_SCENES), *range(TABLE_SCENES)]
        save(list(workers.map(example, makers, seeds, chunksize=10)), workers.map)
