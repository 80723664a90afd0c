"""The RSPCE paper's checks of an ensemble: its Figs. 5 and 6, and its Table 5."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist
from scipy.stats import ks_2samp, norm

from covey.data.kinds.base import Axis
from covey.data.matrix import sample_rows
from covey.methods.centres.kmeans import KMeans
from covey.methods.centres.lloyd import lloyd, nearest
from covey.methods.rspce.estimator import RSPCE
from covey.metrics.agreement import cross_table
from covey.metrics.centres import cluster_means, residuals
from covey.progress import report

_REPEATS = 20
_REFERENCE_ROWS = 50_000
FEWEST_CENTRES = 4  # with fewer, the KS test cannot give a p-value below 0.1


class Reference(NamedTuple):
    X: np.ndarray
    labels: np.ndarray
    centres: np.ndarray
    source: str

    def distances(self) -> np.ndarray:
        return pdist(self.centres)


class Comparison(NamedTuple):
    """A sample of values against the reference's."""

    name: str
    values: np.ndarray
    ks: float
    ks_p: float
    z: float
    z_p: float


class EnsembleCheck(NamedTuple):
    blocks: int
    k: int
    distances: Comparison | None  # between centres; None with one centre
    apn: float
    adm: float


def k_by_blocks(model: RSPCE) -> np.ndarray:
    """The k that random choices of 1, 2, ... blocks give: a line per size, a column per repeat."""
    random, count = np.random.default_rng(0), len(model.block_k_)
    found = np.empty((count, _REPEATS), dtype=int)
    for size in range(count):
        report("Merging smaller ensembles", size / count)
        for repeat in range(_REPEATS):
            found[size, repeat] = len(
                model.merge(model.balls_.of_blocks(random.permutation(count)[: size + 1])).centres
            )
    return found


def reference_for(model: RSPCE, X: np.ndarray, known: np.ndarray | None) -> Reference:
    if known is not None:
        rows = np.flatnonzero(known >= 0)
        rows = rows[sample_rows(len(rows), _REFERENCE_ROWS)]
        _, labels, sizes = np.unique(known[rows], return_inverse=True, return_counts=True)
        labels = labels.astype(np.int32)
        return Reference(X[rows], labels, cluster_means(X[rows], labels, sizes), "your column of labels")
    held_out = np.ones(len(X), dtype=bool)
    held_out[model.blocks_] = False
    rows, source = np.flatnonzero(held_out), "k-means on rows held out from every block"
    if len(rows) < 20 * model.n_clusters_:
        rows, source = np.arange(len(X)), "k-means on all rows, since the blocks leave too few to hold out"
    sample = X[rows[sample_rows(len(rows), _REFERENCE_ROWS)]]
    # The best of k-means' own starts and the model's: a stuck reference would blame the ensemble for its fault.
    own = KMeans(model.n_clusters_, random_state=0).fit(sample).cluster_centers_
    best = min((lloyd(sample, start) for start in (own, model.cluster_centers_)), key=lambda fit: fit.inertia)
    return Reference(sample, best.labels, best.centres, source)


def check_ensembles(model: RSPCE, reference: Reference) -> list[EnsembleCheck]:
    count = len(model.block_k_)
    checks = []
    for size in np.unique(np.linspace(1, count, 4).round().astype(int)).tolist():
        report("Checking the ensembles", size / count)
        centres = model.merge(model.balls_.of_blocks(np.arange(size))).centres
        distances = None
        if min(len(centres), len(reference.centres)) > 1:
            distances = compare(f"{size} block{'s' * (size > 1)}", pdist(centres), reference.distances())
        checks.append(EnsembleCheck(size, len(centres), distances, *apn_and_adm(reference, centres)))
    return checks


def apn_and_adm(reference: Reference, centres: np.ndarray) -> tuple[float, float]:
    """After matching clusters: the share of rows outside their match, and the mean distance between matched centres."""
    overlap = cross_table(reference.labels, nearest(reference.X, centres))
    theirs, ours = linear_sum_assignment(overlap, maximize=True)
    gaps = cdist(reference.centres, centres)[theirs, ours]
    return float(1 - overlap[theirs, ours].sum() / len(reference.labels)), float(gaps.mean())


def compare(name: str, values: np.ndarray, reference: np.ndarray) -> Comparison:
    test = ks_2samp(values, reference, method="exact" if len(values) * len(reference) < 10_000 else "asymp")
    error = np.sqrt(sum(each.var(ddof=min(1, len(each) - 1)) / len(each) for each in (values, reference)))
    z = float((values.mean() - reference.mean()) / error) if error else np.nan
    return Comparison(name, values, float(test.statistic), float(test.pvalue), z, float(2 * norm.sf(abs(z))))


def check_blocks(model: RSPCE, X: np.ndarray, column: Axis | None) -> tuple[np.ndarray, list[Comparison]]:
    """Do the blocks look like the table (Definition 1)? In a column, or else in the distance to the nearest centre."""
    values = (
        column.decode(column.flatten(X)) if column else np.sqrt(residuals(X, model.cluster_centers_, model.labels_))
    )
    whole = np.sort(values[sample_rows(len(values), 4 * _REFERENCE_ROWS)])
    return whole, [compare(f"Block {place + 1}", values[rows], whole) for place, rows in enumerate(model.blocks_)]
