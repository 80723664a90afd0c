"""Runs against each other, and methods against the number of links."""

import numpy as np
import pandas as pd

from covey import metrics
from covey.analysis.cache import cache
from covey.analysis.recipe import Recipe
from covey.analysis.run import Prepared, fit
from covey.constraints.links import random_links
from covey.data.matrix import sample_rows
from covey.methods.base import Steerable
from covey.methods.lloyd import lloyd, nearest
from covey.methods.registry import METHODS
from covey.methods.starts import STARTS
from covey.metrics.centres import residuals
from covey.parameters import parameters_of
from covey.progress import report
from covey.wording import counted

LINK_COUNTS = (0, 10, 20, 40, 80, 160)
_DRAWS = 3


def describe(recipe: Recipe) -> str:
    method = METHODS[recipe.method]
    declared = parameters_of(method)
    parts = [
        f"{declared[name].label.lower()}: {len(value) if isinstance(value, tuple | list) else value}"
        for name, value in recipe.settings.items()
    ]
    parts += [counted(len(recipe.links), "link")] * bool(recipe.links) + [f"seed {recipe.seed}"] * bool(recipe.seed)
    parts += [f"{recipe.scale} scaling"] * (recipe.scale != "auto") + ["own columns"] * bool(
        recipe.roles or recipe.weights
    )
    return ", ".join([method.title, *parts])


def scores_by_links(prepared: Prepared) -> dict[str, np.ndarray]:
    """By method: mean NMI and matched accuracy at each of `LINK_COUNTS` random links from the reference."""
    reference = prepared.reference
    assert reference is not None

    def score(method: str, count: int, seed: int) -> tuple[float, float]:
        settings = {} if METHODS[method].finds_k else {"n_clusters": int(reference.max()) + 1}
        model = fit(
            prepared, Recipe(method=method, settings=settings, links=tuple(random_links(reference, count, seed=seed)))
        )
        rows = sample_rows(len(reference), 20_000)
        scores = metrics.agreement(reference[rows], model.labels_[rows])
        return scores["NMI"], scores["Matched accuracy"]

    def make() -> dict[str, np.ndarray]:
        methods = [name for name, method in METHODS.items() if issubclass(method, Steerable) or name == "aadbscan"]
        found = {}
        for place, method in enumerate(methods):
            report(f"Steering {METHODS[method].title}", place / len(methods))
            runs = [[score(method, count, seed) for seed in range(_DRAWS)] for count in LINK_COUNTS]
            found[METHODS[method].title] = np.mean(runs, axis=1)
        return found

    return cache.get(("by links", prepared.key), make)


def compare_starts(X: np.ndarray, seeds: np.ndarray, repeats: int = 5) -> pd.DataFrame:
    """Seed cost, final cost and iterations from the given seeds, and on average from the usual starts."""

    def costs(start: np.ndarray) -> tuple[float, float, int]:
        final = lloyd(X, start)
        return residuals(X, start, nearest(X, start)).sum(), final.inertia, final.iterations

    random = np.random.default_rng(0)
    rows = {
        name: np.mean([costs(start(X, len(seeds), random)) for _ in range(repeats)], axis=0)
        for name, start in STARTS.items()
    }
    return pd.DataFrame({"covering": costs(seeds)} | rows, index=["Seed cost", "Final cost", "Iterations"]).T
