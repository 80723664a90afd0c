"""One eps is not enough: DBSCAN against SSMD."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from covey.analysis.pipeline.run import fit
from covey.analysis.views.projection import project
from covey.data.sources.catalogue import Generated
from covey.figures.scatter import balls_trace
from covey.lessons.base import Lesson, Scene, as_published, recipe_for
from covey.methods.base import Clusterer
from covey.methods.ssmd.estimator import SSMD
from covey.metrics.agreement import cross_table
from covey.parameters import parameter
from covey.wording import counted

_SAME_GROUP = 0.9  # Jaccard similarity
_NOTICE = (
    "A radius small enough to part the tight groups turns the loose ones into crumbs and noise (grey). One large "
    "enough to hold the loose groups joins the tight ones. SSMD, a multi-density DBSCAN, gives each level of density "
    "its own radius. As published, it cuts so many levels that few can hold a cluster."
)


@dataclass(frozen=True, kw_only=True)
class Densities(Lesson):
    title = "One eps is not enough"
    question = "Can one radius find tight and loose groups?"
    source = Generated(800, shape="densities")

    eps: float = parameter(1.0, "DBSCAN's radius", "Rows this close are neighbours (eps).", low=0.5, high=8, step=0.25)
    published: bool = as_published("Cut SSMD's levels by the paper's threshold, and do not join them.")

    def _stage(self) -> Scene:
        prepared, recipe = self.prepared, recipe_for("ssmd", self.published)
        dbscan, ssmd = fit(prepared, recipe_for("dbscan", eps=self.eps)), cast(SSMD, fit(prepared, recipe))
        corner = np.array([[prepared.X[:, 0].min() + 8, prepared.X[:, 1].min()]])
        circle = balls_trace(project(prepared), corner, np.array([self.eps]), "Radius")
        panels = [
            self.picture("DBSCAN: one radius, as circled", self.steadied(dbscan.labels_), [circle]),
            self.picture(f"SSMD: {counted(len(ssmd.levels_.eps), 'level')} of density", self.steadied(ssmd.labels_)),
        ]
        return Scene(f"DBSCAN {self._found(dbscan)}. SSMD {self._found(ssmd)}.", _NOTICE, panels, recipe)

    def _found(self, model: Clusterer) -> str:
        shared = cross_table(self.truth, model.labels_ + 1)
        jaccard = (shared / (shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared))[:, 1:]
        right = (jaccard.max(axis=1, initial=0) > _SAME_GROUP).sum()
        return f"finds {counted(model.n_clusters_, 'cluster')}, and gets {counted(right, 'blob')} right"
