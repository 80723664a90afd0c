"""Runs against each other, and methods against the number of links."""

from typing import Any

import numpy as np
import pandas as pd

from covey import metrics
from covey.analysis.cache import cache
from covey.analysis.judging.scores import scores_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, Result, fit
from covey.constraints.links import random_links
from covey.data.matrix import sample_rows
from covey.data.preparing.preparation import SCALES
from covey.methods.base import Steerable
from covey.methods.centres.lloyd import lloyd, nearest
from covey.methods.centres.starts import STARTS
from covey.methods.registry import METHODS
from covey.metrics.agreement import cross_table
from covey.metrics.centres import residuals
from covey.metrics.many import agreement_matrix
from covey.parameters import parameters_of
from covey.progress import report
from covey.wording import counted, listed

LINK_COUNTS = (0, 10, 20, 40, 80, 160)
_DRAWS = 3
_PARTS = {
    "reading": "reading of the file",
    "preparation": "columns",
    "settings": "settings",
    "links": "links",
    "aside": "rows",
    "keep": "conditions",
    "summary": "summary",
}
_MOST_IN_A_CROSS_TABLE = 30


def describe(recipe: Recipe) -> str:
    method = METHODS[recipe.method]
    declared = parameters_of(method)
    parts = [method.title]
    for name, value in recipe.settings.items():
        if not declared[name].has_control:
            parts.append(declared[name].label.lower())
            continue
        values = value if isinstance(value, tuple | list) else [value]
        titles = [str(declared[name].options.get(each, each)) for each in values]
        parts.append(f"{declared[name].label.lower()}: {listed(titles, 12) if titles else 'none'}")
    if recipe.links:
        parts.append(counted(len(recipe.links), "link"))
    if recipe.keep:
        parts.append(f"only where {listed([each.in_words() for each in recipe.keep])}")
    elif recipe.aside:
        parts.append("some rows set aside")
    if recipe.seed:
        parts.append(f"seed {recipe.seed}")
    for name, value in recipe.preparation.changed().items():
        parts.append(_preparation_in_words(name, value))
    return ", ".join(parts)


def _preparation_in_words(name: str, value: Any) -> str:
    if name == "scale":
        return f"scaling: {SCALES[value].lower()}"
    if name == "log":
        return "always logarithms" if value else "no logarithms"
    if name == "centre_ratings":
        return "centred ratings"
    if name in ("orders", "missing"):
        return f"own {'order' if name == 'orders' else 'codes'} for {listed(list(value), 3)}"
    return f"{name}: {listed([f'{column} = {each}' for column, each in value.items()], 3)}"


def captions(recipes: dict[str, Recipe]) -> dict[str, str]:
    """By run. Where two would read the same, the later says how it differs."""
    described = {name: describe(recipe) for name, recipe in recipes.items()}
    found: dict[str, str] = {}
    for name, recipe in recipes.items():
        twins = [other for other in found if described[other] == described[name]]
        differences = []
        for twin in twins:
            parts = [words for part, words in _PARTS.items() if getattr(recipe, part) != getattr(recipes[twin], part)]
            differences.append(f"differs from {twin} in its {listed(parts)}")
        found[name] = ", ".join([described[name], *differences])
    return found


def score_table(results: dict[str, Result]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: {score: each.value for score, each in scores_of(result).items()} for name, result in results.items()},
        dtype=float,
    )


def best_run(results: dict[str, Result], scores: pd.DataFrame) -> str:
    if len(results) == 1:
        return "One run of these rows so far. Add a method to compare it with."
    name, praise = ("ARI", "closest to the reference") if "ARI" in scores.index else ("Silhouette", "best separated")
    values = scores.loc[name].dropna().sort_values(ascending=False, kind="stable")
    if values.empty:
        return "No run has two clusters to score."
    best = values.index[values > values.iloc[0] - 0.01]
    subject = f"Run {best[0]} is" if len(best) == 1 else f"Runs {listed(sorted(best), 9)} tie as"
    return f"{subject} {praise} ({name.replace('Sil', 'sil')} {values.iloc[0]:.2f})."


def agreement_between(labellings: list[np.ndarray]) -> np.ndarray:
    """ARI on a sample. Noise counts as a group."""
    rows = sample_rows(len(labellings[0]), 20_000)
    return agreement_matrix([np.unique(each[rows], return_inverse=True)[1] for each in labellings])


def largest_overlaps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
    """The cross-table of each run's largest clusters, and their numbers."""
    counts = cross_table(first + 1, second + 1)
    down, across = (
        np.sort(np.argsort(-sizes)[: min(_MOST_IN_A_CROSS_TABLE, (sizes > 0).sum())])
        for sizes in (counts.sum(axis=1), counts.sum(axis=0))
    )
    return counts[np.ix_(down, across)], [(side - 1).tolist() for side in (down, across)]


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
        methods = [
            name for name, method in METHODS.items() if issubclass(method, Steerable) or method.is_a_baseline_for_links
        ]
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
