"""What a constraint does."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import fit
from covey.analysis.views.projection import project
from covey.constraints.links import Contradiction, Link, Links, by_kind, random_links
from covey.data.sources.catalogue import Generated
from covey.figures.links import letters_trace, link_traces
from covey.figures.steps import questions_figure
from covey.lessons.base import Lesson, Panel, Scene, recipe_for
from covey.methods.auto.estimator import Auto
from covey.parameters import parameter
from covey.wording import counted

_QUESTIONS, _DRAWS = 10, 5
_NOTICES = {
    "square": "Left against right is only a little tighter than top against bottom, and the data cannot say which you "
    "mean. One link says it, and whole blobs move, not just the two rows.",
    "contradiction": "“Together” passes along a chain, so three links can be impossible though each looks harmless. "
    "Covey refuses the last one, shows the chain, and keeps the result.",
    "wrong": "One link is believed, so one slip joins two blobs. When later answers outvote it, Covey still keeps "
    "that pair together, but lets it move no other rows.",
    "questions": "This user sees some of the groups as one. Most random pairs lie in far-off blobs, so their answers "
    "tell nothing new. Covey asks about the pair on which its likely clusterings disagree most.",
}


@dataclass(frozen=True, kw_only=True)
class Constraints(Lesson):
    title = "What a constraint does"
    question = "What changes when I say “these two belong together”?"

    part: str = parameter(
        "square",
        "Experiment",
        "",
        options={
            "square": "Four blobs on a square",
            "contradiction": "A contradiction",
            "wrong": "A wrong answer",
            "questions": "Chosen or random questions",
        },
    )

    @property
    def source(self) -> Generated:
        if self.part == "questions":
            return Generated(540, separation=5.0, shape="nested")
        return Generated(400, separation=7.0, shape="square")

    @property
    def truth(self) -> np.ndarray:
        """The groups that the user has in mind."""
        wanted = {"square": [0, 0, 1, 1], "questions": [0, 1, 2, 3, 3, 3, 4, 4, 4]}.get(self.part, [0, 1, 2, 3])
        return np.array(wanted)[super().truth]

    def _stage(self) -> Scene:
        if self.part == "questions":
            return self._questions()
        links, answers = self._script()
        step, base = (
            min(self.step, len(links)),
            recipe_for("kmeans", n_clusters=2) if self.part == "square" else Recipe(),
        )
        recipe, letters = replace(base, links=links[:step]), dict(zip(self._middles()[:3, 0], "ABC", strict=True))
        try:
            Links(len(self.truth), *by_kind(recipe.links))
            answer = answers[step].format(k=fit(self.prepared, recipe).n_clusters_)
        except Contradiction as error:
            answer, recipe = f"Refused. {error.explain(letters.__getitem__)}", replace(base, links=links[: step - 1])
        before = self._linked("With no links", base, ())
        title = f"With {counted(len(recipe.links), 'link')}"
        if len(recipe.links) < step:
            title += ", and one refused"
        after = self._linked(
            title,
            recipe,
            links[:step],
            letters,
        )
        return Scene(answer, _NOTICES[self.part], [before, after], recipe, len(links))

    def _middles(self) -> np.ndarray:
        """The rows of each blob, the most central first."""
        X, blobs = self.prepared.X, super().truth
        members = [np.flatnonzero(blobs == blob) for blob in range(4)]
        return np.array([rows[np.linalg.norm(X[rows] - X[rows].mean(axis=0), axis=1).argsort()] for rows in members])

    def _script(self) -> tuple[tuple[Link, ...], list[str]]:
        """The links in turn, and what to say before the first and after each."""
        a, b, c, _ = self._middles().tolist()
        first = Link((a[0], b[0]), True)
        if self.part == "square":
            return (first,), ["Asked for two clusters, k-means cuts left from right.", "A is with B, so the cut turns."]
        start = ["Auto finds {k} clusters. Step forward to add a link.", "A is with B, which leaves {k} clusters."]
        if self.part == "contradiction":
            links = (first, Link((b[0], c[0]), True), Link((a[0], c[0]), False))
            return links, [*start, "B is with C, which leaves {k} clusters."]
        left, right = (sorted(rows[:55], key=lambda row: self.prepared.X[row, 1]) for rows in (a, b))
        return (first, Link((left[-1], right[-1]), False), Link((left[0], right[0]), False)), [
            start[0],
            "By a slip, A is linked with B. That leaves {k} clusters.",
            "A right answer says that the blobs are apart. In a tie they part again, all but the slip's row.",
            "A second right answer outvotes the slip, and the {k} blobs stand.",
        ]

    def _linked(self, title: str, recipe: Recipe, links: tuple[Link, ...], letters: dict | None = None) -> Panel:
        X, projection = self.prepared.X, project(self.prepared)
        overlays = link_traces(projection, X, links)
        if named := {row: name for row, name in (letters or {}).items() if any(row in each.rows for each in links)}:
            overlays.append(letters_trace(projection, X, named))
        return self.picture(title, self.steadied(fit(self.prepared, recipe).labels_), overlays)

    def _questions(self) -> Scene:
        links, chosen, random = cache.get(("questions lesson", self.source.key), self._experiment)
        step = min(self.step, _QUESTIONS)
        recipe = Recipe(links=links[:step])
        answer = (
            f"After {counted(step, 'question')}, chosen ones match the user's groups by {chosen[step]:.0%}, "
            f"and random ones by {random[step]:.0%}."
        )
        panels = [
            self._linked("The chosen questions", recipe, recipe.links),
            Panel("Match with the user's groups", questions_figure(chosen[: step + 1], random[: step + 1], _QUESTIONS)),
        ]
        return Scene(
            answer if step else "Step forward to ask a question.", _NOTICES[self.part], panels, recipe, _QUESTIONS
        )

    def _experiment(self) -> tuple[tuple[Link, ...], list[float], list[float]]:
        """The chosen questions, and the match after each: for those, and on average for random ones."""
        truth, links = self.truth, tuple[Link, ...]()

        def steered(links: tuple[Link, ...]) -> Auto:
            return cast(Auto, fit(self.prepared, Recipe(links=links)))

        def matches(links: tuple[Link, ...]) -> list[float]:
            return [self.match(steered(links[:count]).labels_) for count in range(len(links) + 1)]

        for _ in range(_QUESTIONS):
            ((a, b),) = steered(links).suggest_pairs(1)
            links += (Link((a, b), bool(truth[a] == truth[b])),)
        random = [matches(tuple(random_links(truth, _QUESTIONS, seed=seed))) for seed in range(_DRAWS)]
        return links, matches(links), np.mean(random, axis=0).tolist()
