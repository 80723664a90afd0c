"""Scores of clusters against reference labels.

Rows whose reference is blank or -1 are left out. A row that the method calls noise is a cluster of its own.
"""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array, csr_array, vstack
from scipy.stats import entropy, hypergeom

from covey.docstrings import with_arguments
from covey.errors import CoveyError
from covey.metrics.arguments import ARGUMENTS
from covey.metrics.labelling import as_codes


def cross_table(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How many rows have each pair of labels. Rows with a negative label are left out."""
    both = (first >= 0) & (second >= 0)
    shape = (int(first.max()) + 1, int(second.max()) + 1)
    cells = first[both].astype(np.int64) * shape[1] + second[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _known(reference: Any, labels: Any) -> tuple[np.ndarray, np.ndarray]:
    truth, found = as_codes(reference), as_codes(labels)
    if len(truth) != len(found):
        raise CoveyError(f"There are {len(truth):,} reference labels for {len(found):,} rows.")
    if not (truth >= 0).any():
        raise CoveyError("No row has a reference label.")
    return truth[truth >= 0], found[truth >= 0]


@with_arguments(ARGUMENTS)
def matched_accuracy(reference: Any, labels: Any) -> float:
    """The share of rows that are right when each cluster is matched with at most one class.

    Returns
    -------
    float

    Examples
    --------
    >>> covey.metrics.matched_accuracy([0, 0, 1, 1], [1, 1, 1, 0])
    0.75
    """
    return _matched_share(*_known(reference, labels))


def _matched_share(truth: np.ndarray, found: np.ndarray) -> float:
    table = cross_table(truth, found)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(truth))


@with_arguments(ARGUMENTS)
def agreement(reference: Any, labels: Any) -> dict[str, float]:
    """ARI, AMI, NMI, homogeneity, completeness, V-measure and matched accuracy, from one cross-table.

    Returns
    -------
    dict
        Each score by its name.

    Examples
    --------
    >>> covey.metrics.agreement([0, 0, 1, 1], [1, 1, 0, 0])["ARI"]
    1.0
    """
    truth, found = _known(reference, labels)
    n, strays = len(truth), truth[found < 0]
    alone = coo_array((np.ones(len(strays)), (np.arange(len(strays)), strays)), shape=(len(strays), truth.max() + 1))
    table = vstack([csr_array(cross_table(found, truth).astype(float)), alone])
    clusters, classes, cells = table.sum(axis=1), table.sum(axis=0), table.data
    clusters = clusters[clusters > 0]

    together, in_clusters, in_classes = ((sizes * (sizes - 1)).sum() for sizes in (cells, clusters, classes))
    by_chance = in_clusters * in_classes / max(n * (n - 1), 1)
    cluster_entropy, class_entropy = entropy(clusters), entropy(classes)
    information = max(0.0, cluster_entropy + class_entropy - entropy(cells))
    mean_entropy, expected = (cluster_entropy + class_entropy) / 2, _expected_information(clusters, classes, n)
    return {
        "ARI": _ratio(together - by_chance, (in_clusters + in_classes) / 2 - by_chance),
        "AMI": _ratio(information - expected, mean_entropy - expected),
        "NMI": _ratio(information, mean_entropy),
        "Homogeneity": _ratio(information, class_entropy),
        "Completeness": _ratio(information, cluster_entropy),
        "V-measure": _ratio(information, mean_entropy),
        "Matched accuracy": _matched_share(truth, found),
    }


def _ratio(part: float, whole: float) -> float:
    """A whole of 0 means that there was nothing to get wrong."""
    return float(part / whole) if abs(whole) > 1e-12 else 1.0


def _expected_information(clusters: np.ndarray, classes: np.ndarray, n: int) -> float:
    """Mutual information under chance.

    scikit-learn sums over every possible overlap, which takes seconds on a million rows. Overlaps far from their
    mean add nothing, so they are skipped here.
    """
    total = 0.0
    sizes, repeats = np.unique(classes, return_counts=True)
    for size, times in zip(*np.unique(clusters, return_counts=True), strict=True):
        mean = size * sizes / n
        margin = 8 * np.sqrt(mean) + 10
        low = np.maximum(np.maximum(1, size + sizes - n), np.floor(mean - margin))
        lengths = (np.minimum(np.minimum(size, sizes), np.ceil(mean + margin)) - low + 1).astype(int)
        which = np.repeat(np.arange(len(sizes)), lengths)
        overlap = low[which] + np.arange(len(which)) - (lengths.cumsum() - lengths)[which]
        chance = np.exp(hypergeom.logpmf(overlap, n, size, sizes[which]))
        total += times * (repeats[which] * chance * overlap / n * np.log(overlap / mean[which])).sum()
    return total
