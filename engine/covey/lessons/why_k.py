"""Why k is hard."""

from collections import Counter
from dataclasses import dataclass

from covey.analysis.how_many.criteria import CRITERIA, ScoreCurve
from covey.analysis.how_many.evidence import gather
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import recommended_fit
from covey.data.sources.catalogue import Generated
from covey.figures.how_many import criteria_heatmap
from covey.lessons.base import Lesson, Panel, Scene, recipe_for
from covey.parameters import parameter
from covey.wording import listed

_MOST = 12
_NOTICES = {
    "mixture": "Far apart, nearly every criterion gives the same answer. Slide the blobs together, and the dots "
    "scatter, though the rows still come from the same groups. Each criterion means something else by “cluster”.",
    "nested": "Three and nine are both right: they are answers at two scales. Most criteria see only the coarse one. "
    "No formula can say which of them you need.",
    "uniform": "These rows are spread evenly, yet every criterion names a best k, since none can answer “one”. "
    "So Covey first compares a table with shapeless clouds.",
}


@dataclass(frozen=True, kw_only=True)
class WhyK(Lesson):
    title = "Why k is hard"
    question = "How many clusters are there?"

    shape: str = parameter(
        "mixture", "Data", "", options={"mixture": "Blobs", "nested": "Groups of groups", "uniform": "Even spread"}
    )
    separation: float = parameter(
        7.0, "Separation", "The gap between blobs, in standard deviations.", low=1, high=8, step=0.5
    )

    @property
    def source(self) -> Generated:
        return Generated(540, 2, 5, 7.0 if self.unused() else self.separation, 1.0, random_state=1, shape=self.shape)

    def unused(self) -> list[str]:
        return [] if self.shape == "mixture" else ["separation"]

    def _stage(self) -> Scene:
        evidence = gather(self.prepared, _MOST, slow=False)
        curves = {
            name: curve
            for name, curve in evidence.curves.items()
            if isinstance(curve, ScoreCurve) and CRITERIA[name].weight
        }
        (k, votes), *others = Counter(curve.choice for curve in curves.values()).most_common()
        answer = f"{votes} of {len(curves)} criteria choose {k}."
        if others:
            answer += f" The rest choose {listed(sorted(choice for choice, _ in others), 8, 'or')}."
        if recommended_fit(self.prepared, Recipe()).n_clusters_ < 2:
            answer += " No split beats a shapeless cloud."
        panels = [
            self.picture(f"k-means with k = {k}", evidence.sweep.path[k - 1].labels),
            Panel("Each criterion's choice", criteria_heatmap(evidence._replace(curves=dict(curves)), _MOST)),
        ]
        return Scene(answer, _NOTICES[self.shape], panels, recipe_for("kmeans", n_clusters=k, init="stepwise"))
