"""Criterion values beside R's NbClust, on the same Ward partitions, and its time. Needs Rscript and NbClust."""

import io
import subprocess

import numpy as np
import pandas as pd
from measure import header, race, race_header, row
from scipy.cluster.hierarchy import linkage

import covey
from covey.analysis.how_many.criteria import curve_of
from covey.analysis.how_many.sweep import Sweep
from covey.methods.centres.lloyd import Partition
from covey.methods.trees.merges import cut
from covey.metrics.centres import cluster_means

MOST = 8
THEIR_NAMES = {
    "Calinski-Harabasz": "CH",
    "Krzanowski-Lai": "KL",
    "Ball-Hall": "Ball",
    "Ratkowsky": "Ratkowsky",
    "Point-biserial": "Ptbiserial",
    "Silhouette": "Silhouette",
    "Dunn": "Dunn",
    "SD": "SDindex",
}


def nbclust(X, method, most):
    script = (
        "pdf(NULL); x <- read.csv(file('stdin')); "
        f"invisible(capture.output(r <- NbClust::NbClust(x, min.nc=2, max.nc={most}, method='{method}'))); "
        "write.csv(r$All.index)"
    )
    done = subprocess.run(
        ["Rscript", "-e", script], input=pd.DataFrame(X).to_csv(index=False), capture_output=True, text=True, check=True
    )
    return pd.read_csv(io.StringIO(done.stdout))


def values():
    X, _ = covey.make_mixture(300, 4, 4, separation=4)
    theirs, labellings = (
        nbclust(X, "ward.D2", MOST),
        [cut(linkage(X, "ward"), k).astype(np.int32) for k in range(1, MOST + 2)],
    )
    path = [Partition(cluster_means(X, labels, np.bincount(labels)), labels, 0, 0) for labels in labellings]
    header("Criterion", "Largest difference from NbClust")
    swept = Sweep(X, path, np.arange(2, MOST + 1), 0)
    for name, their_name in THEIR_NAMES.items():
        row(name, f"{np.abs(curve_of(name, swept).values - theirs[their_name]).max():.5f}")


def speed():
    X, _ = covey.make_mixture(1000, 10, 5)
    race_header()
    race(
        "Kappa ensemble against NbClust, 1,000 x 10",
        lambda: covey.KappaEnsemble().fit(X),
        lambda: nbclust(X, "kmeans", 15),
        30,
        peer_rounds=0,
    )


if __name__ == "__main__":
    values()
    speed()
