"""Links that may be slips: those that others between the same places outvote, and those worth asking again."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from covey.constraints.links import Links
from covey.methods.auto.steering.affinity import Affinity

_SAME_PLACE = 0.75  # an affinity
_MOST_COMPARED = 300  # links; more than that come from a file or a lasso, and not from single answers
_CLOSER = 0.1
_A_CROWD = 2
_NEXT_DOOR = 12
_SURPRISING, _VERY_SURPRISING = 0.6, 0.1  # the candidates' support below which an answer needs one backer, or two
_MOST_LOOKS = 5


class Votes(NamedTuple):
    """By link, the must-links first."""

    ends: np.ndarray  # points
    is_must: np.ndarray
    goes_against_the_start: np.ndarray
    backing: np.ndarray  # the links between the same places that say the same, itself among them
    against: np.ndarray

    @property
    def is_doubted(self) -> np.ndarray:
        """In a tie, the clustering stays as it was."""
        return self.goes_against_the_start & (self.against >= self.backing)


def votes_on(links: Links, points: np.ndarray, origins: np.ndarray, affinity: Affinity) -> Votes:
    """`points` and `origins` are by linked row. Named rows are never doubted."""
    places = np.vstack([links.must_places, links.cannot_places])
    is_must = np.arange(len(places)) < len(links.must)
    ends, clusters = points[places], origins[places]
    backing, against = np.ones(len(places)), np.zeros(len(places))
    single = np.flatnonzero(~np.isin(links.rows, list(links.named))[places].all(axis=1))
    if 0 < len(single) <= _MOST_COMPARED:
        are_alike = _alike(ends[single], affinity)
        agree = is_must[single, None] == is_must[single]
        # Whole clusters are a coarser guide, so there it takes more than one link to outvote another.
        borders = np.sort(clusters[single], axis=1)
        share_a_border = (borders[:, None] == borders).all(axis=2) & (borders[:, 0] != borders[:, 1])
        are_alike |= share_a_border & ((share_a_border & ~agree).sum(axis=1, keepdims=True) >= _A_CROWD)
        backing[single], against[single] = (are_alike & agree).sum(axis=1), (are_alike & ~agree).sum(axis=1)
    return Votes(ends, is_must, is_must != (clusters[:, 0] == clusters[:, 1]), backing, against)


def _alike(ends: np.ndarray, affinity: Affinity) -> np.ndarray:
    """Which links join the same two places."""
    points, count = ends.T.ravel(), len(ends)
    affinities = affinity.between(points, points)
    together = affinities[:count, count:].diagonal()
    # Inside one cluster, two ends are in the same place only if they are closer than their links are long.
    bars = np.tile(np.maximum(_SAME_PLACE, together + _CLOSER), 2)
    is_next_door = (affinity.pool.graph.near[points, :_NEXT_DOOR, None] == points).any(axis=1)
    is_near = (is_next_door | is_next_door.T | (affinities > np.maximum.outer(bars, bars))).reshape(2, count, 2, count)
    return (is_near[0, :, 0] & is_near[1, :, 1]) | (is_near[0, :, 1] & is_near[1, :, 0])


def second_looks(votes: Votes, affinity: Affinity) -> list[tuple[int, int]]:
    """An answer that changed the clustering against the candidates' vote is asked again of the points next door."""
    labels, chances = affinity.candidates.labels, softmax(affinity.candidates.scores)
    support = chances @ ((labels[:, votes.ends[:, 0]] == labels[:, votes.ends[:, 1]]) == votes.is_must)
    lead = votes.backing - votes.against
    wanted_lead = 1 + (support < _SURPRISING) + (support < _VERY_SURPRISING)
    is_open = (lead >= 0) & (lead < wanted_lead) & (votes.backing + votes.against < _MOST_LOOKS)
    found = []
    for ends in votes.ends[is_open & votes.goes_against_the_start][-20:]:
        first, second = (each[~np.isin(each, votes.ends)] for each in affinity.pool.graph.near[ends, :_NEXT_DOOR])
        if len(first) and len(second):
            found.append((int(first[0]), int(second[0])))
    return found
