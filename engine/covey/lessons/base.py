"""What all lessons share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import plotly.graph_objects as go

from covey import metrics
from covey.analysis.cache import cache
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, prepare
from covey.analysis.views.projection import project
from covey.analysis.work.numbering import matched_numbers, renumbered
from covey.data.sources.catalogue import Generated
from covey.figures.links import groups_trace
from covey.figures.scatter import scatter_figure
from covey.figures.style import NOISE, Trace
from covey.methods.registry import METHODS
from covey.parameters import check_sliders, parameter, published_settings

HEIGHT = 430  # with the text, it fills a projector of 720 lines
_FONT = 16
_KEYED = ("Together", "Apart")


class Panel(NamedTuple):
    title: str
    figure: go.Figure


class Scene(NamedTuple):
    answer: str  # what the pictures show now
    notice: str  # what to look for
    panels: list[Panel]
    recipe: Recipe  # to carry on with in the other pages
    last_step: int = 0


def as_published(about: str) -> Any:
    return parameter(False, "As published", about)


@dataclass(frozen=True, kw_only=True)
class Lesson(ABC):
    title: ClassVar[str]
    question: ClassVar[str]

    step: int = 0  # of a lesson that has steps; past the last, it shows the last
    reveal: bool = False

    @property
    @abstractmethod
    def source(self) -> Generated: ...

    @abstractmethod
    def _stage(self) -> Scene: ...

    def scene(self) -> Scene:
        """Made once for the whole class."""

        def make() -> Scene:
            scene = self._stage()
            for panel in scene.panels:
                _enlarge(panel.figure)
            return scene

        return cache.get(self, make)

    def unused(self) -> list[str]:
        """The controls that would change nothing now."""
        return []

    def check(self) -> None:
        check_sliders(self)
        hash(self)  # it is its own cache key
        if not (isinstance(self.step, int) and 0 <= self.step < 1000 and isinstance(self.reveal, bool)):
            raise ValueError

    @property
    def prepared(self) -> Prepared:
        return prepare(self.source, Recipe())

    @property
    def truth(self) -> np.ndarray:
        reference = self.prepared.reference
        return np.zeros(len(self.prepared.X), int) if reference is None else reference

    def picture(
        self,
        title: str,
        labels: np.ndarray,
        overlays: Sequence[Trace] = (),
        rows: np.ndarray | None = None,
    ) -> Panel:
        """The rows in these clusters. Once revealed, each true group is outlined."""
        projection = project(self.prepared) if rows is None else replace(project(self.prepared), rows=rows)
        if self.reveal:
            overlays = [*overlays, groups_trace(projection, self.prepared.X, self.truth)]
            title = f"{title.partition(':')[0]} · truth (dotted): {self.truth.max() + 1}"
            if self.truth.any() and labels.max() > 0 and rows is None:
                title += f", match {max(0, self.match(labels)):.0%}"
        figure = scatter_figure(projection, self.prepared.X, labels, overlays=overlays)
        figure.update_traces(showlegend=False).update_traces(showlegend=True, selector=lambda each: each.name in _KEYED)
        figure.update_layout(margin=dict.fromkeys("lrtb", 4), xaxis_visible=False, yaxis_visible=False)
        return Panel(title, figure)

    def steadied(self, labels: np.ndarray) -> np.ndarray:
        """Renumbered, so that a part of the picture keeps its colour from step to step."""
        return renumbered(labels, matched_numbers(labels, self.truth))

    def match(self, labels: np.ndarray) -> float:
        """With the truth, as the adjusted Rand index."""
        return metrics.agreement(self.truth, labels)["ARI"]


def recipe_for(method: str, published: bool = False, **settings: Any) -> Recipe:
    return Recipe(method=method, settings=(published_settings(METHODS[method]) if published else {}) | settings)


def _enlarge(figure: go.Figure) -> None:
    """For the back of the room."""
    axes = {f"{axis}axis_title_font_size": _FONT for axis in "xy"}
    figure.update_layout(
        height=HEIGHT, font_size=_FONT, legend={"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0}, **axes
    )
    for trace in figure.data:
        if trace.meta == "rows":
            trace.marker.size, trace.marker.opacity = max(8, trace.marker.size), 0.85
            if trace.marker.color == NOISE:  # thin crosses vanish on a projector
                trace.marker.update(symbol="circle", size=6)
        elif trace.type == "heatmap":
            trace.textfont.size = _FONT - 1
        elif trace.type in ("scatter", "scattergl"):
            trace.line.width = 1.5 * (trace.line.width or 2)
            if trace.marker.size:
                trace.marker.size *= 1.7
