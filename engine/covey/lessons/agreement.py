"""Agreement as evidence: the Kappa ensemble."""

from dataclasses import dataclass
from typing import cast

from covey.analysis.pipeline.run import fit
from covey.data.sources.catalogue import Generated
from covey.figures.methods import kappa_heatmap
from covey.lessons.base import Lesson, Panel, Scene, as_published, recipe_for
from covey.methods.kappa.estimator import KappaEnsemble
from covey.parameters import parameter

_MOST = 9
_NOTICE = (
    "Kappa is 1 when two methods group the rows alike, and 0 by chance. Stars mark those above a threshold. Slide k, "
    "and watch the grid fill and fade. The published rule sets the threshold at each k's mean and looks only at kappa, "
    "so an easy, coarse split can win. Covey fixes it at 0.8, and also weighs how many agree."
)


@dataclass(frozen=True, kw_only=True)
class Agreement(Lesson):
    title = "Agreement as evidence"
    question = "At which k do unlike methods agree?"
    source = Generated(400, 2, 5, 5.5, 2.0, random_state=1)

    k: int = parameter(3, "Ask each method for", "The number of clusters (k).", low=2, high=_MOST)
    published: bool = as_published("Choose k by the mean kappa of the best subset, however small it is.")

    def _stage(self) -> Scene:
        recipe = recipe_for("kappa", self.published, max_clusters=_MOST)
        model = cast(KappaEnsemble, fit(self.prepared, recipe))
        agreeing, kappa = model.subsets_[self.k - 2].sum(), model.mean_kappas_[self.k - 2]
        answer = (
            f"At k = {self.k}, {agreeing} of {len(model.members_)} methods (★) agree, with kappa {kappa:.2f}. "
            f"Over all k, the ensemble chooses {model.n_clusters_}."
        )
        grid = kappa_heatmap(model, self.k).update_layout(xaxis_visible=False).update_traces(texttemplate="")
        panels = [
            self.picture(f"Their consensus at k = {self.k}", self.steadied(model.consensus_at(self.k))),
            Panel("Kappa between each pair: stronger blue is closer", grid),
        ]
        return Scene(answer, _NOTICE, panels, recipe)
