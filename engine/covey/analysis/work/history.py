"""Undo and redo: the list of values that the user's work has had."""

from dataclasses import dataclass, replace

from covey.analysis.cache import sizes_of
from covey.analysis.work.work import Work
from covey.data.sources.catalogue import Source

MOST_STEPS = 100
MOST_BYTES = 300_000_000  # held only for the sake of undo; the last step stays whatever its size
_BYTES_PER_LINK = 100
_BYTES_PER_LINKED_ROW = 40


@dataclass(frozen=True)
class History:
    work: Work
    past: tuple[Work, ...] = ()  # oldest first
    future: tuple[Work, ...] = ()  # next first

    def then(self, work: Work) -> History:
        """Work that is equal to the present makes no step."""
        if work == self.work:
            return replace(self, work=work)
        past = (*self.past, self.work)[-MOST_STEPS:]
        counted, size, kept = _parts(work), 0, 0
        for earlier in reversed(past):
            size += _count(earlier, counted)
            if kept and size > MOST_BYTES:
                break
            kept += 1
        return History(work, past[-kept:])

    def undo(self) -> History:
        if not self.past:
            return self
        return History(self.past[-1], self.past[:-1], (self.work, *self.future))

    def redo(self) -> History:
        if not self.future:
            return self
        return History(self.future[0], (*self.past, self.work), self.future[1:])

    def bytes_held(self, shared: object = None) -> int:
        """`shared` is a source that someone else holds anyway."""
        counted = {id(shared): 0}
        return sum(_count(each, counted) for each in (self.work, *self.past, *self.future))


def change_in_words(before: Work, after: Work) -> str:
    """What one step changed, as in "Undo the change of links"."""
    old, new = before.recipe, after.recipe
    changes = {
        "table": before.source != after.source,
        "how the file is read": old.reading != new.reading,
        "what one row is": (old.per, old.summary) != (new.per, new.summary),
        "rows set aside": (old.aside, old.keep) != (new.aside, new.keep),
        "links": old.links != new.links,
        "columns": old.preparation != new.preparation,
        "method": old.method != new.method,
        "settings": old != new,
        "names": before.names != after.names,
        "pinned runs": before.pins != after.pins,
        "questions skipped": before.skipped != after.skipped,
    }
    return next((f"the change of {part}" for part, differs in changes.items() if differs), "the last change")


def _count(work: Work, counted: dict[int, int]) -> int:
    """The bytes that `counted` lacked. Steps share most of their parts."""
    parts = _parts(work, counted)
    counted.update(parts)
    return sum(parts.values())


def _parts(work: Work, known: dict[int, int] | None = None) -> dict[int, int]:
    """The size of each part that can be large, by its identity, leaving out the `known` ones."""
    parts: list[object] = [work.source]
    for sheet in (work, *work.other_sheets.values()):
        parts += [sheet.saved, *(name.rows for name in sheet.names)]
        for recipe in (sheet.recipe, *sheet.pins, *sheet.way_back):
            parts += [recipe.aside, recipe.links]
    return {id(part): _size(part) for part in parts if id(part) not in (known or {})}


def _size(part: object) -> int:
    if isinstance(part, Source):
        return part.bytes_held()
    if isinstance(part, tuple):
        return sum(_BYTES_PER_LINK + _BYTES_PER_LINKED_ROW * len(link.rows) for link in part)
    return sum(sizes_of(part).values())
