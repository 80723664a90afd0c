"""What the server keeps for one visitor: their work with its history, and what only serves the screen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import RLock
from typing import IO, Any, NamedTuple

import numpy as np

from covey.analysis.pipeline.run import Result
from covey.analysis.steering.changes import what_happened
from covey.analysis.work.answer import Answer
from covey.analysis.work.history import History
from covey.analysis.work.outcome import answer_for
from covey.analysis.work.work import Work
from covey.data.reading import Reading
from covey.data.sources.catalogue import Drawn, File, Source
from covey.lessons.base import Lesson
from covey.lessons.kmeans import KMeansSteps
from pages.server.jobs import Jobs

_RECENT_MOVES = 10


@dataclass(frozen=True, eq=False)
class Shown(Answer):
    """An answer, and how the visitor came to it."""

    work: Work = field(default_factory=Work)  # that it was made for
    moved: np.ndarray | None = None  # the rows whose cluster the last change of links changed
    recent_moves: tuple[int, ...] = ()  # how many moved, at each change of links
    change: str = ""  # what the last one did, in words

    def has_the_result_of(self, work: Work) -> bool:
        return (self.work.source, self.work.recipe, self.work.saved) == (work.source, work.recipe, work.saved)


class Export(NamedTuple):
    name: str
    write: Callable[[IO[bytes]], object]
    size: int  # in memory


@dataclass(eq=False)
class Workspace:
    history: History = field(default_factory=lambda: History(Work()))
    incoming: tuple[Source, Reading] | None = None  # becomes the table only once it has been read
    shown: Shown | None = None
    choices: dict[str, Any] = field(default_factory=dict)  # controls that change only the view
    new_file: File | None = None  # to be labelled
    drawing: Drawn = field(default_factory=Drawn)  # the last one, for a return to the canvas
    lesson: Lesson = field(default_factory=KMeansSteps)
    other_lessons: dict[type[Lesson], Lesson] = field(default_factory=dict)
    exports: dict[str, Export] = field(default_factory=dict)  # by ticket
    failed_export: str = ""  # why, until the visitor has been told
    jobs: Jobs = field(default_factory=Jobs)
    served: Source | None = None  # the file that the server gives every visitor
    has_cookie: bool = True
    last_seen: float = 0.0
    last_acted: float = 0.0
    _lock: RLock = field(default_factory=RLock)  # each of the visitor's tabs has a thread

    @property
    def work(self) -> Work:
        return self.history.work

    def step(self, made_for: Work, move: Callable[[History], History]) -> Work | None:
        """The work after the step. If `made_for` is no longer the work, the step is dropped, and this is None."""
        with self._lock:
            if made_for != self.work:
                return None
            self.history = move(self.history)
            if self.work.source != made_for.source:
                self.new_file = None
            if isinstance(self.work.source, Drawn):
                self.drawing = self.work.source
            return self.work

    def offer(self, source: Source, reading: Reading | None = None) -> None:
        self.incoming = source, reading or Reading()

    def withdraw(self) -> None:
        self.incoming = None

    def turn_to(self, kind: type[Lesson]) -> None:
        self.other_lessons[type(self.lesson)] = self.lesson
        self.lesson = self.other_lessons.get(kind) or kind()

    def show(self, made_for: Work, result: Result) -> Shown | None:
        """The result with its numbers and names, or None if `made_for` is no longer the work."""
        with self._lock:
            work, earlier = self.work, self.shown
            if made_for != work:
                return None
            if earlier and earlier.work is work:
                return earlier
            if earlier and earlier.work.source != work.source:
                earlier = None
            answer = answer_for(work, result, earlier)
            self.history = self.history.then(work.number(answer.numbering))
            moves = _moves(earlier, answer)
            if earlier and earlier.work.skipped != work.skipped:  # the sentence was about the answer before
                moves = None, moves[1], ""
            self.shown = Shown(result, answer.numbers, answer.own_names, answer.colours, self.work, *moves)
            return self.shown

    def drop_results(self) -> None:
        """They return, with their numbers, when the visitor does."""
        self.shown, self.exports = None, {}

    def bytes_held(self) -> int:
        waiting = (self.new_file, self.incoming and self.incoming[0])
        size = sum(each.bytes_held() for each in waiting if each and each is not self.served)
        size += self.history.bytes_held(self.served) + sum(each.size for each in self.exports.values())
        if self.shown:
            prepared = self.shown.result.prepared
            size += 2 * prepared.X.nbytes + prepared.table.cells.nbytes
        return size


def _moves(earlier: Shown | None, answer: Answer) -> tuple[np.ndarray | None, tuple[int, ...], str]:
    if earlier is None:
        return None, (), ""
    before, after = earlier.result, answer.result
    if before.key == after.key:
        return earlier.moved, earlier.recent_moves, earlier.change
    if before.prepared.key != after.prepared.key or before.recipe.links == after.recipe.links:
        return None, (), ""
    moved = np.flatnonzero(answer.colour_labels != earlier.colour_labels)
    return moved, (*earlier.recent_moves, len(moved))[-_RECENT_MOVES:], what_happened(earlier, answer)
