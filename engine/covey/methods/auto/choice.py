"""From scored candidates to an answer, its coarser and finer levels, and another way to see the table."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from covey.methods.auto.candidates import AGREEMENT_ROWS, Candidates
from covey.methods.auto.pool import FAMILIES, Pool, in_order_of_appearance
from covey.methods.centres.lloyd import nearest
from covey.metrics.agreement import cross_table
from covey.metrics.centres import cluster_means
from covey.metrics.many import agreement_matrix

ALTERNATIVES = 3
_RIGHT_K_BONUS = 0.03  # in ARI: between near twins, the likelier k and then the likelier candidate wins
_FAVOUR = 4.0  # times the log odds, so that a crowd of near twins with a stray cluster each cannot outvote the best
_SURELY_ONE = 0.8
_VOTERS = 24
_VOTING_ROUNDS = 2
_FOCUS = 1.5  # times the log odds, or far-fetched candidates would pull the alternatives away from the plausible
_CLEARLY_DIFFERENT = 0.9  # ARI
_NESTS = 0.8  # the ARI of a candidate with its version that nests exactly
_NEARLY_NESTS = 0.55  # slices of one cloud never nest by themselves
_TRIED_LEVELS = 4
_SAME = 0.9  # ARI
_METHOD_NAMES = {
    "k-means": ("round",),
    "mixtures": ("ellipses", "alike", "diagonal"),
    "Ward": ("ward",),
    "density": ("density", "levels"),
    "neighbour links": ("graph", "communities"),
}


class Alternative(NamedTuple):
    labels: np.ndarray
    relation: str  # to the best: "best", "coarser", "finer" or "other"


def best_of(candidates: Candidates) -> int:
    """The candidate that agrees best with the likely ones. One cluster agrees with no other, so it wins by its odds."""
    chances, favourites, ks = softmax(candidates.scores), softmax(_FAVOUR * candidates.scores), candidates.ks
    if favourites[ks == 1].sum() > _SURELY_ONE:
        return int(np.argmax(ks == 1))
    worth = candidates.agreement @ chances + _RIGHT_K_BONUS * ((ks[:, None] == ks) @ favourites + favourites)
    return int(np.argmax(np.where(np.isfinite(candidates.scores), worth, -np.inf)))


def after_a_vote(candidates: Candidates) -> Candidates:
    """In the best one, each row goes where the likely candidates put the rows around it. That steadies the borders."""
    best, chances = best_of(candidates), softmax(candidates.scores)
    labels, voters = candidates.labels[best], np.argsort(-chances)[:_VOTERS]
    for _ in range(_VOTING_ROUNDS):
        votes = np.zeros((len(labels), labels.max() + 1))
        for voter in voters:
            overlap = cross_table(candidates.labels[voter], labels)
            votes += chances[voter] * (overlap / overlap.sum(axis=1, keepdims=True))[candidates.labels[voter]]
        voted = votes.argmax(axis=1)
        if len(np.unique(voted)) == votes.shape[1]:  # a vote may not empty a cluster
            labels = voted
    everyone, agreement = candidates.labels.copy(), candidates.agreement.copy()
    everyone[best] = in_order_of_appearance(labels)
    agreement[best] = agreement[:, best] = _agreement_with(everyone[best], everyone, agreement)
    return candidates._replace(labels=everyone, agreement=agreement)


def alternatives_to(best: int, candidates: Candidates, X: np.ndarray) -> list[Alternative]:
    """The best first. Each other is the one that would gain most, were the best wrong."""
    chances, ks, agreement = softmax(_FOCUS * candidates.scores), candidates.ks, candidates.agreement
    found, taken = [Alternative(candidates.labels[best], "best")], [best]

    def by_gain(is_wanted: np.ndarray) -> list[int]:
        gains = (agreement - agreement[taken].max(axis=0)).clip(0) @ chances
        is_new = (agreement[taken].max(axis=0) < _CLEARLY_DIFFERENT) & (ks > 1) & np.isfinite(candidates.scores)
        return [place for place in np.argsort(-gains).tolist() if is_wanted[place] and is_new[place]]

    is_a_step_finer = (ks > ks[best]) & (ks <= 2 * ks[best] + 2)
    for relation, is_wanted in (("coarser", ks < ks[best]), ("finer", is_a_step_finer)):
        levels = {}  # by how well each nests
        for place in by_gain(is_wanted)[:_TRIED_LEVELS]:
            own = candidates.labels[place]
            level = _joined(found[0].labels, own) if relation == "coarser" else _split(found[0].labels, own, X)
            if 1 < level.max() + 1 != ks[best]:
                nesting = agreement_matrix([level[:AGREEMENT_ROWS], own[:AGREEMENT_ROWS]])[0, 1]
                levels[nesting] = level, place
                if nesting >= _NESTS:
                    break
        if max(levels, default=0) >= _NEARLY_NESTS:
            level, place = levels[max(levels)]
            found.append(Alternative(level, relation))
            taken.append(place)
    while len(found) <= ALTERNATIVES:
        others = by_gain(~np.isin(ks, [each.labels.max() + 1 for each in found[1:]]))
        if not others:
            break
        found.append(Alternative(candidates.labels[others[0]], "other"))
        taken.append(others[0])
    return found


def backers_of(labels: np.ndarray, pool: Pool) -> list[str]:
    """The methods that draw these groups when they are asked for as many."""
    at_its_k = np.flatnonzero(pool.labels.max(axis=1) == labels.max())
    agreement = agreement_matrix([labels[:AGREEMENT_ROWS], *pool.labels[at_its_k, :AGREEMENT_ROWS]])[0, 1:]
    made = {FAMILIES[place] for place in np.flatnonzero(pool.families[at_its_k[agreement >= _SAME]].any(axis=0))}
    return [name for name, families in _METHOD_NAMES.items() if made.intersection(families)]


def _agreement_with(labels: np.ndarray, everyone: np.ndarray, known: np.ndarray) -> np.ndarray:
    return agreement_matrix(np.vstack([everyone, labels])[:, :AGREEMENT_ROWS], known)[-1, :-1]


def _joined(labels: np.ndarray, coarser: np.ndarray) -> np.ndarray:
    """Whole clusters of `labels`, each where most of its rows are in `coarser`."""
    return in_order_of_appearance(cross_table(labels, coarser).argmax(axis=1)[labels])


def _split(labels: np.ndarray, finer: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Each cluster of `labels` in the parts of `finer` that lie mostly inside it. Its other rows join the nearest."""
    parents, parts = cross_table(finer, labels).argmax(axis=1), finer.copy()
    centres = cluster_means(X, finer, np.bincount(finer))
    for cluster in range(labels.max() + 1):
        own, astray = np.flatnonzero(parents == cluster), (labels == cluster) & (parents[finer] != cluster)
        if astray.any():
            parts[astray] = own[nearest(X[astray], centres[own])] if len(own) else len(parents) + cluster
    return in_order_of_appearance(parts)
