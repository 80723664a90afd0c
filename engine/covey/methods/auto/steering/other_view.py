"""Links as evidence for another of the pool's candidates."""

from zlib import crc32

import numpy as np

from covey.methods.auto.candidates import Candidates

_MISTAKE = 0.03  # the chance that the right clustering breaks a link
_LASSO_LINKS = 8  # a lasso's thousand pairs count as so many


def broken_links(labels: np.ndarray, must: np.ndarray, cannot: np.ndarray) -> np.ndarray:
    """How many each labelling breaks. Links are pairs of points."""
    hubs = np.bincount(must[:, 0])[must[:, 0]]
    parted = (labels[:, must[:, 0]] != labels[:, must[:, 1]]) @ np.minimum(1, _LASSO_LINKS / hubs)
    return parted + (labels[:, cannot[:, 0]] == labels[:, cannot[:, 1]]).sum(axis=1)


def with_evidence(candidates: Candidates, must: np.ndarray, cannot: np.ndarray) -> Candidates:
    broken = broken_links(candidates.labels, must, cannot)
    return candidates._replace(scores=candidates.scores + np.log(_MISTAKE) * broken)


def signature(labels: np.ndarray) -> int:
    """A candidate's name. Unlike its place in the pool, it fits no other candidate once the table has changed."""
    return crc32(labels.astype("<i4").tobytes()) % (2**31 - 1) + 1
