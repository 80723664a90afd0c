"""Many small samples: RSPCE."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from covey.analysis.pipeline.run import fit
from covey.analysis.views.projection import project
from covey.data.sources.catalogue import Generated
from covey.figures.rspce import shells_figure, votes_figure
from covey.figures.scatter import balls_trace, centres_trace
from covey.figures.style import ALARM
from covey.lessons.base import Lesson, Panel, Scene, as_published, recipe_for
from covey.methods.centres.lloyd import nearest
from covey.methods.rspce.estimator import RSPCE
from covey.methods.rspce.shells import shells
from covey.wording import counted

_BLOCKS, _BLOCK_SIZE = 12, 500
_FIRST_STEPS = 2  # before blocks are added
_NOTICES = (
    "Seen from one point, a cluster is a bump in the histogram of distances. A mixture of gamma curves finds the "
    "bumps, and so cuts the block into shells. Clusters at the same distance share a shell.",
    "Inside each shell, the densest spots become centres, and each gets a ball around its cluster's core. "
    "That is one block's opinion. Step on to ask more blocks.",
    "Balls that nearly coincide are merged, and real clusters come back in block after block. In the RSPCE "
    "paper, one stray ball adds a cluster, so more blocks can only raise k. Covey asks for 40% of the blocks.",
)


@dataclass(frozen=True, kw_only=True)
class SmallSamples(Lesson):
    title = "Many small samples"
    question = "Can small samples count the clusters of a large table?"
    source = Generated(_BLOCKS * _BLOCK_SIZE, 2, 6, 5.0, random_state=3)

    published: bool = as_published("Keep every ball, even if only one block found it.")

    def _stage(self) -> Scene:
        recipe = recipe_for("rspce", self.published, block_size=_BLOCK_SIZE, n_blocks=_BLOCKS)
        model, last = cast(RSPCE, fit(self.prepared, recipe)), _FIRST_STEPS + _BLOCKS - 2
        step = min(self.step, last)
        answer, panels = self._one_block(model, step) if step < _FIRST_STEPS else self._merged(model, step)
        return Scene(answer, _NOTICES[min(step, _FIRST_STEPS)], panels, recipe, last)

    def _one_block(self, model: RSPCE, step: int) -> tuple[str, list[Panel]]:
        X, rows, projection = self.prepared.X, model.blocks_[0], project(self.prepared)
        observer, labels = X.min(axis=0), np.full(len(X), -1)
        distances = np.linalg.norm(X[rows] - observer, axis=1)
        found, balls = shells(distances), model.balls_.of_blocks(np.arange(1))
        if step:
            labels[rows], overlay = nearest(X[rows], balls.centres), balls_trace(projection, *balls[:2], "Balls")
            labels = self.steadied(labels)
            answer = f"This block of {len(rows)} rows finds {counted(len(balls.radii), 'cluster')}."
        else:
            labels[rows], overlay = found.of_row, centres_trace(projection, observer[None], "Observer")
            answer = f"One random block: {len(rows)} of the {len(X):,} rows, in {counted(len(found.mixture), 'shell')}."
        title = "The block's balls" if step else "Shells around the observer (+)"
        return answer, [
            self.picture(title, labels, [overlay], rows),
            Panel("Distances from the observer", shells_figure(distances, found.mixture)),
        ]

    def _merged(self, model: RSPCE, blocks: int) -> tuple[str, list[Panel]]:
        balls, projection = model.balls_.of_blocks(np.arange(blocks)), project(self.prepared)
        ensemble = model.merge(balls)
        kept = ensemble.groups >= 0
        overlays = [balls_trace(projection, balls.centres[kept], balls.radii[kept], "Balls")]
        if not kept.all():
            overlays += [balls_trace(projection, balls.centres[~kept], balls.radii[~kept], "", color=ALARM, width=3)]
        answer = f"The {len(kept)} balls of {blocks} blocks merge into {counted(len(ensemble.centres), 'cluster')}."
        if not kept.all():
            answer += f" Dropped for too little support, in red: {(~kept).sum()}."
        labels = self.steadied(nearest(self.prepared.X, ensemble.centres))
        return answer, [
            self.picture("Every block's balls", labels, overlays, model.blocks_[blocks - 1]),
            Panel("Clusters in each block", votes_figure(model.block_k_[:blocks], len(ensemble.centres), _BLOCKS)),
        ]
