"""A user who answers Auto's questions from the true labels."""

from zlib import crc32

import numpy as np

import covey
from covey.constraints.links import Contradiction, Link, by_kind


def ari(truth, labels):
    return covey.metrics.agreement(truth, labels)["ARI"]


def after_pairs(model, truth, counts, wrong=0.0, seed=0):
    """The ARI after each of `counts` questions. An answer that contradicts earlier ones is refused, but counts."""
    random, links, scores = np.random.default_rng([crc32(truth.tobytes()), seed]), [], []
    model.steer()
    for asked in range(max(counts) + 1):
        if asked in counts:
            scores.append(ari(truth, model.labels_))
        for a, b in [pair for pair in model.suggest_pairs(20) if min(truth[list(pair)]) >= 0][:1]:
            try:
                link = Link((a, b), (truth[a] == truth[b]) != (random.random() < wrong))
                model.steer(*by_kind([*links, link]))
                links.append(link)
            except Contradiction:
                pass
    return scores


def after_names(model, truth, counts):
    named, scores = {}, []
    model.steer()
    for asked in range(max(counts) + 1):
        if asked in counts:
            scores.append(ari(truth, model.labels_))
        for row in model.suggest_rows(1):
            named[row] = truth[row]
            model.steer(named=named)
    return scores


def untouched_share(model, trials, earlier=0):
    """How often a random link, after `earlier` others, leaves every cluster but its own two exactly as it was."""
    random, kept = np.random.default_rng(0), []
    while len(kept) < trials:
        pairs = random.choice(len(model.labels_), (earlier + 1, 2), replace=False)
        links = [Link(tuple(pair), bool(random.integers(2))) for pair in pairs.tolist()]
        before = model.steer(*by_kind(links[:-1])).labels_
        first, second = before[pairs[-1]]
        if (first == second) != links[-1].together:  # a link that holds already would prove little
            after = model.steer(*by_kind(links)).labels_
            others = [before == each for each in np.setdiff1d(before, [first, second, -1])]
            kept.append(all(np.array_equal(after == after[rows.argmax()], rows) for rows in others))
    return float(np.mean(kept))
