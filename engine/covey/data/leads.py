"""How far each cluster stands from the other rows in one column. Labels count from 0, with -1 for noise."""

import numpy as np
from scipy.stats import rankdata

_NEAR_AN_END = 0.15  # of the way from the lowest cluster to the highest, in ranks
_MIDDLE_SAY = 0.7  # "mid" says less of a cluster than "high" does


def rank_leads(numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By cluster: how much more often one of its rows is above one of the others than below."""
    return leads_by_ranks(rankdata(numbers), labels)


def leads_by_ranks(ranks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sizes = np.bincount(labels + 1)
    mean_ranks = np.bincount(labels + 1, ranks) / sizes.clip(1)
    return (2 * (mean_ranks - (len(ranks) + 1) / 2) / (len(ranks) - sizes).clip(1))[1:]


def middling_clusters(ranks: np.ndarray, labels: np.ndarray, leads: np.ndarray) -> dict[int, float]:
    """The clusters that are near neither the lowest nor the highest, each with how narrow its ranks are."""
    sizes = np.bincount(labels + 1)[1:]
    means, squares = (np.bincount(labels + 1, each)[1:] / sizes.clip(1) for each in (ranks, ranks**2))
    if np.count_nonzero(sizes) < 3 or not np.ptp(means[sizes > 0]):
        return {}
    places = (means - means[sizes > 0].min()) / np.ptp(means[sizes > 0])
    is_at_an_end = np.where(leads > 0, places >= 1 - _NEAR_AN_END, places <= _NEAR_AN_END)
    narrowness = 1 - np.sqrt((squares - means**2).clip(0)) / ranks.std()
    reach = min(1.0, 2 * np.ptp(means[sizes > 0]) / len(ranks))  # the others must differ, for a middle to mean anything
    return {each: float(_MIDDLE_SAY * narrowness[each] * reach) for each in np.flatnonzero(~is_at_an_end).tolist()}


def shares_and_leads(counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From counts and sizes with noise first: each cluster's shares, their lead over the rest, and those of all."""
    totals, sizes = counts.sum(axis=0), sizes[:, None]
    shares = counts / sizes.clip(1)
    others = sizes.sum() - sizes
    leads = np.where(others > 0, shares - (totals - counts) / others.clip(1), 0)
    return shares[1:], leads[1:], totals / sizes.sum()
