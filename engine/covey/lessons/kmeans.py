"""k-means, step by step."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from covey.analysis.pipeline.run import fit
from covey.analysis.views.projection import project
from covey.data.sources.catalogue import Generated
from covey.figures.scatter import centres_trace, trails_trace
from covey.figures.steps import cost_figure
from covey.lessons.base import Lesson, Panel, Scene, recipe_for
from covey.methods.centres.lloyd import lloyd, nearest, plus_plus
from covey.methods.centres.starts import random_rows
from covey.metrics.centres import residuals
from covey.wording import counted

MOST_CENTRES = 7  # as many as there are symbols
_K = 4
_STUCK = 1.1  # times the best cost
_NOTICE = (
    "Two moves alternate: each row joins its nearest centre, and each centre moves to the mean of its rows. "
    "Neither can raise the cost, so k-means stops at the first arrangement that no move improves. "
    "That need not be the best one."
)


class _State(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    cost: float


@dataclass(frozen=True, kw_only=True)
class KMeansSteps(Lesson):
    title = "k-means, step by step"
    question = "Does it matter where k-means starts?"
    source = Generated(rows=300, k=_K, separation=7.0, imbalance=1.0, random_state=3)

    centres: tuple[tuple[float, float], ...] = ()

    def check(self) -> None:
        super().check()
        if len(self.centres) > MOST_CENTRES or not all(abs(x) + abs(y) < 1e6 for x, y in self.centres):
            raise ValueError

    def with_centre(self, x: float, y: float) -> Self:
        """One too many replaces the oldest."""
        return replace(self, centres=(*self.centres, (round(x, 2), round(y, 2)))[-MOST_CENTRES:], step=0)

    def with_start(self, is_lucky: bool) -> Self:
        """The best of a few k-means++ starts, or the worst of a few random ones."""
        X, random = self.prepared.X, np.random.default_rng(0)
        starts = [(plus_plus if is_lucky else random_rows)(X, _K, random) for _ in range(8)]
        start = (min if is_lucky else max)(starts, key=lambda start: lloyd(X, start).inertia)
        return replace(self, centres=tuple(map(tuple, start.round(2).tolist())), step=0)

    def _stage(self) -> Scene:
        prepared, k = self.prepared, len(self.centres)
        recipe, unlabelled = recipe_for("kmeans", n_clusters=k or _K), np.full(len(prepared.X), -1)
        best = fit(prepared, recipe).inertia_
        if not k:
            panels = [self.picture("Click to place a centre", unlabelled), Panel("Cost", cost_figure([], best, 0))]
            return Scene("Click in the picture to place some centres, or take a ready start.", _NOTICE, panels, recipe)
        states = self._states()
        step, projection = min(self.step, len(states)), project(prepared)
        centres, labels, _ = states[step - 1] if step else _State(np.array(self.centres), unlabelled, 0)
        trail = [state.centres for state in states[:step] if len(state.centres) == k]
        overlays = [trails_trace(projection, trail)] if trail else []
        panels = [
            self.picture("Click to place a centre", labels, [*overlays, centres_trace(projection, centres)]),
            Panel("Cost", cost_figure([state.cost for state in states[:step]], best, len(states))),
        ]
        return Scene(self._answer(step, states, best), _NOTICE, panels, recipe, len(states))

    def _states(self) -> list[_State]:
        """After each move. Rows join first and last."""
        X, centres, states = self.prepared.X, np.array(self.centres, float), list[_State]()

        def record(centres: np.ndarray, labels: np.ndarray) -> None:
            states.append(_State(centres, labels, float(residuals(X, centres, labels).sum())))

        labels = nearest(X, centres)
        record(centres, labels)
        while True:
            moved = lloyd(X, centres, 1)
            if len(moved.centres) == len(centres):
                record(moved.centres, labels)
            record(moved.centres, moved.labels)
            if np.array_equal(moved.labels, labels):
                return states
            centres, labels = moved.centres, moved.labels

    def _answer(self, step: int, states: list[_State], best: float) -> str:
        if not step:
            return f"{counted(len(self.centres), 'centre')} placed. Place more, or step forward."
        if step < len(states):
            return "Each row joins its nearest centre." if step % 2 else "Each centre moves to the mean of its rows."
        if states[-1].cost > _STUCK * best:
            return (
                f"Stuck in a local optimum: nothing moves, yet the cost is {states[-1].cost / best:.1f} times the best."
            )
        return f"Settled, and as tight as the best start that Covey finds for {counted(len(self.centres), 'centre')}."
