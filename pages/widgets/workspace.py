"""One visitor's table, settings and result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import IO, Any

import numpy as np

from covey.analysis.answer import Answer
from covey.analysis.numbering import matched_numbers, renumbered
from covey.analysis.recipe import Recipe
from covey.analysis.run import Result, recommended
from covey.constraints.links import Link
from covey.data.reading import Reading
from covey.data.sources import Drawn, File, Sample, Source
from covey.export.project import Project
from covey.lessons.base import Lesson
from covey.lessons.kmeans import KMeansSteps
from covey.methods.registry import METHODS
from covey.methods.saved import SavedModel
from covey.parameters import parameters_of
from covey.wording import counted

MOST_PINS = 8
_MOST_UNDOS = 200


@dataclass(frozen=True, eq=False)
class Shown(Answer):
    """An answer, and how the visitor came to it."""

    moved: np.ndarray | None = None  # the rows whose cluster the last change of links changed
    recent_moves: tuple[int, ...] = ()  # how many moved, at each change of links


@dataclass(eq=False)
class Workspace:
    source: Source = field(default_factory=Sample)
    recipe: Recipe = field(default_factory=Recipe)
    incoming: tuple[Source, Reading] | None = None  # replaces the source only once it has been read
    other_settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # of the methods not in use
    choices: dict[str, Any] = field(default_factory=dict)  # controls that change only the view
    shown: Shown | None = None
    pins: list[Recipe] = field(default_factory=list)
    numberings: dict[str, np.ndarray] = field(default_factory=dict)  # of recent results, so that going back is exact
    skipped: list[tuple[int, int]] = field(default_factory=list)  # questions answered "not sure"
    names: dict[int, str] = field(default_factory=dict)  # the visitor's own, by cluster number
    wider: list[tuple[Recipe, Shown | None, dict[int, str], list[Recipe]]] = field(
        default_factory=list
    )  # before each setting aside
    earlier_labels: np.ndarray | None = None  # what numbers the first result after rows are set aside
    new_file: File | None = None  # to be labelled
    undoable: list[tuple[Link, ...]] = field(default_factory=list)
    redoable: list[tuple[Link, ...]] = field(default_factory=list)
    drawing: Drawn = field(default_factory=Drawn)
    is_drawing: bool = False
    lesson: Lesson = field(default_factory=KMeansSteps)
    other_lessons: dict[type[Lesson], Lesson] = field(default_factory=dict)
    exports: dict[str, tuple[str, Callable[[IO[bytes]], object]]] = field(default_factory=dict)  # by ticket
    jobs: dict[str, Any] = field(default_factory=dict)
    last_seen: float = 0.0
    last_acted: float = 0.0

    def edit(self, **changes: Any) -> None:
        self.recipe = replace(self.recipe, **changes)

    def edit_preparation(self, **changes: Any) -> None:
        self.recipe = self.recipe.preparing(**changes)

    def offer(self, source: Source, reading: Reading | None = None) -> None:
        self.incoming, self.is_drawing = (source, reading or Reading()), isinstance(source, Drawn)

    def withdraw(self) -> None:
        """Take back the offer."""
        self.incoming, self.is_drawing = None, isinstance(self.source, Drawn)
        if isinstance(self.source, Drawn):
            self.drawing = self.source

    def start_from(self, source: Source, recipe: Recipe) -> None:
        self.forget_rows()
        self.source, self.recipe = source, recipe
        self.withdraw()

    def work_on_rows(self) -> list[str]:
        """What `forget_rows` would lose, in words."""
        work = {
            "link": self.recipe.links,
            "pinned run": self.pins,
            "cluster name": list(filter(None, self.names.values())),
        }
        return [counted(len(each), name) for name, each in work.items() if each] + ["rows set aside"] * bool(
            self.recipe.aside
        )

    def turn_to(self, kind: type[Lesson]) -> None:
        self.other_lessons[type(self.lesson)] = self.lesson
        self.lesson = self.other_lessons.get(kind) or kind()

    def adopt(self, source: Source, reading: Reading, columns: list[str]) -> None:
        """Choices about columns survive a new reading of the same file, and nothing else."""
        preparation = self.recipe.preparation.only(columns if source.key == self.source.key else [])
        self.source, self.incoming, self.shown = source, None, None
        self.edit(reading=reading, preparation=preparation)

    def change_settings(self, changes: dict[str, Any]) -> None:
        """Only what differs from the defaults is kept."""
        declared, settings = parameters_of(METHODS[self.recipe.method]), self.recipe.settings | changes
        self.edit(
            settings={
                name: value for name, value in settings.items() if name in declared and value != declared[name].default
            }
        )

    def set_links(self, links: tuple[Link, ...]) -> None:
        self.undoable, self.redoable = [*self.undoable[-_MOST_UNDOS:], self.recipe.links], []
        self.edit(links=links)
        self.change_settings({"alternative": 0})  # runners-up are ranked afresh

    def undo(self) -> None:
        self._step(self.undoable, self.redoable)

    def redo(self) -> None:
        self._step(self.redoable, self.undoable)

    def _step(self, source: list[tuple[Link, ...]], target: list[tuple[Link, ...]]) -> None:
        if source:
            target.append(self.recipe.links)
            self.edit(links=source.pop())

    def pin(self, recipe: Recipe) -> None:
        if recipe not in self.pins and len(self.pins) < MOST_PINS:
            self.pins = [*self.pins, recipe]

    def unpin(self, recipe: Recipe) -> None:
        self.pins = [each for each in self.pins if each != recipe]

    def restore(self, recipe: Recipe) -> None:
        """The run that this replaces is pinned, if there is room. Undo brings back its links in any case."""
        self.pin(self.recipe)
        if recipe.links != self.recipe.links:
            self.set_links(recipe.links)
        self.recipe = recipe

    def narrow(self, recipe: Recipe, labels: np.ndarray) -> None:
        """Go on with fewer rows, which had these labels. All work on the wider table waits for `widen`."""
        wider, names = [*self.wider, (self.recipe, self.shown, self.names, self.pins)], self.names
        self.forget_rows()
        self.recipe, self.wider = recipe, wider
        if np.ptp(labels):  # the parts of a single cluster are new, and take no name from it
            self.earlier_labels, self.names = labels, dict(names)

    def widen(self) -> None:
        *wider, last = self.wider or [(replace(self.recipe, links=(), aside=""), None, {}, [])]
        self.forget_rows()
        self.wider, (self.recipe, self.shown, self.names, self.pins) = wider, last

    def open(self, project: Project, result: Result) -> None:
        """The saved labels give the clusters their numbers."""
        self.start_from(project.source, project.recipe)
        self.pins, self.names = project.pins, project.own_names
        self.shown = Shown(
            result, matched_numbers(result.labels, project.labeller.labels[result.prepared.rows]), self.names
        )

    def forget_rows(self) -> None:
        """Drop all that names a row, before the rows change."""
        self.undoable, self.redoable, self.pins, self.skipped = [], [], [], []
        self.names, self.wider, self.new_file, self.shown = {}, [], None, None
        self.earlier_labels = None
        self.edit(links=(), aside="")
        self.change_settings({"alternative": 0})

    def use_method(self, method: str, **settings: Any) -> None:
        self.other_settings[self.recipe.method] = self.recipe.settings
        if self.shown and not METHODS[method].finds_k:
            self.other_settings.setdefault(method, {"n_clusters": int(np.clip(self.shown.result.k, 2, 60))})
        self.edit(method=method, settings=self.other_settings.get(method, {}) | settings)

    def use_recommended(self) -> None:
        self.other_settings[self.recipe.method] = self.recipe.settings
        self.recipe = recommended(self.recipe)

    def show(self, result: Result) -> Shown:
        shown = self.shown
        if shown is None or shown.result.key != result.key:
            earlier, self.earlier_labels = shown.labels if shown else self.earlier_labels, None
            numbers = np.arange(result.k) if earlier is None else matched_numbers(result.labels, earlier)
            numbers = self.numberings.setdefault(result.key, numbers)
            self.numberings = dict(list(self.numberings.items())[-_MOST_UNDOS:])
            labels, moved = renumbered(result.labels, numbers), None
            if shown and shown.result.recipe.links != result.recipe.links:
                moved = np.flatnonzero(labels != shown.labels)
            recent = () if shown is None or moved is None else (*shown.recent_moves[-9:], len(moved))
            self.shown = shown = Shown(result, numbers, self.names, moved, recent)
        return shown

    def return_to_shown(self) -> None:
        if self.shown:
            self.recipe = self.shown.result.recipe

    def stop_jobs(self) -> None:
        while self.jobs:
            self.jobs.popitem()[1].stop()

    def drop_results(self) -> None:
        """They return, with their numbers, when the visitor does. Saved labels could not, so they stay."""

        def kept(shown: Shown | None) -> Shown | None:
            if shown and not isinstance(shown.result.model, SavedModel):
                self.numberings[shown.result.key] = shown.numbers
                return None
            return shown

        self.shown, self.exports = kept(self.shown), {}
        self.wider = [(recipe, kept(shown), *rest) for recipe, shown, *rest in self.wider]  # type: ignore[misc]

    def bytes_held(self) -> int:
        sources = (self.source, self.new_file, self.incoming and self.incoming[0])
        uploads = sum(len(each.data) for each in sources if isinstance(each, File))
        prepared = self.shown and self.shown.result.prepared
        return uploads + (2 * prepared.X.nbytes + prepared.table.cells.nbytes if prepared else 0)
