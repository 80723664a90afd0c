"""Fit Auto's scorer on generated scenes, and write its weights into the package. Takes some minutes."""

import json
import os
from concurrent.futures import ProcessPoolExecutor

os.environ.update(NUMBA_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # a process per core instead

import numpy as np
from scenes import scene
from scipy.special import softmax

from covey.methods.auto.features import features_of
from covey.methods.auto.pool import build_pool
from covey.methods.auto.scorer import WEIGHTS, forward, standardised
from covey.metrics.many import agreement_matrix

SCENES, NETS, WIDTHS, EPOCHS, BATCH = 4000, 4, (40, 16, 1), 24, 16


def example(seed):
    """A pool's features, and how good each candidate is."""
    X, truth, _ = scene(seed)
    pool, known = build_pool(X, np.random.default_rng(seed)), truth >= 0
    aris = np.array([agreement_matrix([truth[known], labels[known]])[0, 1] for labels in pool.labels])
    has_k = pool.labels.max(axis=1) + 1 == len(set(truth[known]))
    if truth.max() > 0 and aris.max() < 0.15:
        aris[0] = 0.2  # classes that nothing finds are no clusters
    return features_of(pool, agreement_matrix(pool.labels[:, :1000])).astype(np.float32), aris, has_k, pool.is_flat


def train(examples, seed):
    """Cross-entropy against a softmax of the candidates' worth, by Adam."""
    random = np.random.default_rng(seed)
    sizes = [examples[0][0].shape[1], *WIDTHS]
    net = [
        each for a, b in zip(sizes, WIDTHS, strict=False) for each in (random.normal(0, a**-0.5, (a, b)), np.zeros(b))
    ]
    means, squares, steps = [0 * each for each in net], [0 * each for each in net], EPOCHS * len(examples) // BATCH
    for step in range(1, steps + 1):
        batch = [examples[each] for each in random.integers(len(examples), size=BATCH)]
        inputs = np.vstack([features for features, _ in batch])
        layers = forward(net, inputs + 0.15 * random.standard_normal(inputs.shape, np.float32))
        scores = np.split(layers[-1][:, 0], np.cumsum([len(target) for _, target in batch])[:-1])
        error = (
            np.concatenate([softmax(own) - target for own, (_, target) in zip(scores, batch, strict=True)])[:, None]
            / BATCH
        )
        gradients = []
        for depth in reversed(range(len(WIDTHS))):
            gradients[:0] = layers[depth].T @ error, error.sum(axis=0)
            error = error @ net[2 * depth].T * (layers[depth] > 0) if depth else None
        rate = 0.004 * min(step / 50, 1 - step / steps)
        for part, gradient, mean, square in zip(net, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.1 * part)
    return net


def fit(found, workers):
    stacked = np.vstack([features for features, *_ in found])
    mean, spread = stacked.mean(axis=0), stacked.std(axis=0) + 1e-3
    examples = [
        (standardised(features, mean, spread), softmax((aris + 0.04 * has_k) / 0.04))
        for features, aris, has_k, _ in found
    ]
    nets = list(workers.map(train, [examples] * NETS, range(NETS)))

    def plain(array):
        return np.round(array.astype(float), 4).tolist()

    return {"mean": plain(mean), "spread": plain(spread), "nets": [list(map(plain, net)) for net in nets]}


def save(found, workers):
    stored = {name: fit([each for each in found if each[-1] == (name == "flat")], workers) for name in ("flat", "wide")}
    WEIGHTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        save(list(workers.map(example, range(SCENES), chunksize=10)), workers)
