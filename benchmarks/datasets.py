"""Labelled data: a folder with index.csv and a NAME.csv.gz per set, or else generated scenes."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scenes import FLAT, scene

import covey

FOLDER = next((Path(each) for each in sys.argv[1:] if not each.startswith("--")), None)
_UNSEEN_SEEDS = range(1_002_340, 1_002_436)


class Labelled(NamedTuple):
    name: str
    suite: str  # "shapes" or "real"
    X: np.ndarray
    truth: np.ndarray
    in_kappa_paper: int = 0

    @property
    def k(self):
        return len(set(self.truth) - {-1})


def labelled_sets(suite=None):
    sets = map(_read, pd.read_csv(FOLDER / "index.csv").itertuples()) if FOLDER else _generated()
    return [each for each in sets if suite in (None, each.suite)]


def _read(entry):
    frame = pd.read_csv(FOLDER / f"{entry.name}.csv.gz")
    truth, X = frame.pop("label").to_numpy(), frame.to_numpy(float)
    X = (X - X.mean(axis=0))[:, X.std(axis=0) > 0]
    X /= X.std(axis=0) if entry.standardise else np.sqrt(X.var(axis=0).mean())
    return Labelled(entry.name, entry.suite, np.ascontiguousarray(X), truth, entry.kappa_paper)


def _generated():
    for seed in _UNSEEN_SEEDS:
        X, truth, kind = scene(seed)
        if truth.max() > 0:
            yield Labelled(f"{kind} {seed}", "shapes" if kind in FLAT else "real", X, truth)


def ari(truth, labels):
    return covey.metrics.agreement(truth, labels)["ARI"]
