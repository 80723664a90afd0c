"""Covering, splitting and merging."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from covey.analysis.pipeline.run import fit
from covey.analysis.views.projection import project
from covey.data.sources.catalogue import Generated
from covey.figures.methods import path_figure
from covey.figures.scatter import balls_trace, centres_trace
from covey.figures.steps import uncovered_figure
from covey.lessons.base import Lesson, Panel, Scene, as_published, recipe_for
from covey.methods.centres.lloyd import nearest
from covey.methods.covering.estimator import CoveringKMeans
from covey.wording import counted

_COVERS = (
    "Each ball starts at the middle of the rows that are left, and takes roughly half of them. So the number of balls "
    "follows the number of rows, and says little about the number of clusters."
)
_PATH = (
    "A wide cluster splits, and close ones merge. The paper sets the number of splits and merges by hand, so its k "
    "stays near the number of balls. Covey goes well past the best k and back, and lets four scores choose."
)


@dataclass(frozen=True, kw_only=True)
class Covering(Lesson):
    title = "Cover, split and merge"
    question = "Can k-means find its own start, and its own k?"
    source = Generated(900, 2, 12, 6.5, 1.5)

    published: bool = as_published("Make one split and three merges, without a search for k.")

    def _stage(self) -> Scene:
        recipe = recipe_for("covering", self.published)
        model, projection = cast(CoveringKMeans, fit(self.prepared, recipe)), project(self.prepared)
        covers, count = model.covers_, len(model.covers_.radii)
        last = count + len(model.path_)
        step = min(self.step, last)
        if step < count:
            own = covers.labels_of(self.prepared.X)
            labels = np.where(own <= step, own, -1)
            balls = balls_trace(projection, covers.centres[: step + 1], covers.radii[: step + 1], "Balls")
            answer = (
                f"Ball {step + 1} covers {counted((labels == step).sum(), 'row')}, and leaves {(labels < 0).sum()}."
            )
            left = Panel("Rows not yet covered", uncovered_figure(np.bincount(own), step + 1))
            return Scene(answer, _COVERS, [self.picture("The covers", labels, [balls]), left], recipe, last)
        action, centres, _ = model.path_[step - count] if step < last else ("", model.cluster_centers_, 0)
        answer = {
            "Cover": f"The balls give {len(centres)} centres to start from.",
            "Split": f"A split makes {len(centres)} clusters.",
            "Merge": f"A merge leaves {len(centres)} clusters.",
            "": f"{'The paper stops at' if self.published else 'The scores choose'} {len(centres)} clusters.",
        }[action]
        labels = self.steadied(nearest(self.prepared.X, centres))
        panels = [
            self.picture("The centres", labels, [centres_trace(projection, centres)]),
            Panel("The path so far", path_figure(model.path_[: step - count + 1], len(centres) * (step == last))),
        ]
        return Scene(answer, _PATH, panels, recipe, last)
