"""The last word on links: move the linked rows themselves until every link holds."""

import numpy as np
from scipy.spatial.distance import cdist

from covey.constraints.links import Links
from covey.data.matrix import sample_rows

_ROWS = 3000


def enforce(X: np.ndarray, labels: np.ndarray, links: Links) -> np.ndarray:
    """Each group takes the cluster that most of its rows are in, or else the nearest that is allowed, or a new one."""
    k, own = int(labels.max()) + 1, labels[links.rows]
    votes = np.zeros((links.n_groups, k + 1), int)
    np.add.at(votes, (links.groups, own), 1)
    votes = votes[:, :k]
    rivals = np.vstack([links.apart, links.apart[:, ::-1]])
    rows = sample_rows(len(X), _ROWS)
    rows = rows[labels[rows] >= 0]
    others, chosen = X[rows], np.full(links.n_groups, -1)
    for group in np.argsort(-votes.max(axis=1, initial=0), kind="stable"):
        taken = chosen[rivals[rivals[:, 0] == group, 1]]
        allowed = np.setdiff1d(np.arange(max(k, chosen.max() + 1)), taken)
        old = allowed[allowed < k]
        if len(old) and votes[group, old].max():
            chosen[group] = old[votes[group, old].argmax()]
        elif (near := np.isin(labels[rows], old)).any():
            gaps = cdist(X[links.rows[links.groups == group][:20]], others[near]).min(axis=0)
            chosen[group] = labels[rows[near][gaps.argmin()]]
        else:
            chosen[group] = allowed[0] if len(allowed) else max(k, chosen.max() + 1)
    labels = labels.copy()
    labels[links.rows] = chosen[links.groups]
    is_used = np.bincount(labels + 1)[1:] > 0
    return labels if is_used.all() else np.append(is_used.cumsum() - 1, -1).astype(np.int32)[labels]
