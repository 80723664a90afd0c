"""The user's work as one immutable value. Each action returns a new one, or raises CoveyError and changes nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, prepared_key, recommended
from covey.analysis.pipeline.saved import SavedLabels
from covey.analysis.work.answer import Answer
from covey.analysis.work.names import Name, with_name
from covey.analysis.work.numbering import Numbering
from covey.data.sources.catalogue import Sample, Source
from covey.errors import CoveyError
from covey.methods.centres.kmeans import MOST_ON_A_SLIDER
from covey.methods.registry import METHODS
from covey.parameters import parameters_of
from covey.wording import counted

MOST_PINS = 8
_MOST_NUMBERINGS = 50


@dataclass(frozen=True)
class Work:
    """Everything in it belongs to one table, so another table replaces it whole. Its mappings are never changed."""

    source: Source = field(default_factory=Sample)
    recipe: Recipe = field(default_factory=Recipe)
    names: tuple[Name, ...] = ()
    pins: tuple[Recipe, ...] = ()
    way_back: tuple[Recipe, ...] = ()  # the recipe before each setting aside, widest first
    skipped: tuple[tuple[int, int], ...] = ()  # questions answered "not sure"
    other_settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # by method, of those not in use
    other_sheets: dict[str, Work] = field(default_factory=dict)  # by sheet, of the same workbook
    saved: SavedLabels | None = None
    # By recipe key. Looking at a result adds one, and that is no change that anyone would undo.
    numberings: dict[str, Numbering] = field(default_factory=dict, compare=False)

    @property
    def numbering(self) -> Numbering | None:
        """That of the current result, once it has been seen."""
        if self.saved and self.saved.recipe == self.recipe:
            return self.saved.numbering
        return self.numberings.get(self.recipe.key())

    def on_rows(self) -> list[str]:
        """What other rows could not keep, in words."""
        counts = {
            "link": len(self.recipe.links),
            "pinned run": len(self.pins),
            "cluster name": sum(1 for name in self.names if name.text),
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        if self.recipe.aside:
            parts.append("rows set aside")
        return parts

    def check_rows(self, prepared: Prepared) -> None:
        """An action that names rows says whose rows they are, since a quick click may be made on an older screen."""
        if prepared.key != prepared_key(self.source, self.recipe):
            raise CoveyError("The rows have changed since then, so that did nothing.")

    def edit(self, **changes: Any) -> Work:
        return replace(self, recipe=replace(self.recipe, **changes))

    def edit_preparation(self, **changes: Any) -> Work:
        return replace(self, recipe=self.recipe.preparing(**changes))

    def change_settings(self, **changes: Any) -> Work:
        return replace(self, recipe=self.recipe.setting(**changes))

    def use_method(self, method: str, k: int | None = None, **settings: Any) -> Work:
        """With the settings that it last had. On its first use, a method that needs a k takes the one on screen."""
        others = self.other_settings | {self.recipe.method: self.recipe.settings}
        first: dict[str, Any] = {}
        if k is not None and not METHODS[method].finds_k and "n_clusters" in parameters_of(METHODS[method]):
            first["n_clusters"] = min(max(k, 2), MOST_ON_A_SLIDER)
        last = others.pop(method, first)
        return replace(self, other_settings=others).edit(method=method, settings=last | settings)

    def use_recommended(self) -> Work:
        recipe = recommended(self.recipe)
        return replace(self.use_method(recipe.method), recipe=recipe)

    def pin(self, *recipes: Recipe) -> Work:
        pins = list(self.pins)
        for recipe in recipes:
            if recipe not in pins:
                pins.append(recipe)
        if len(pins) == len(self.pins):
            raise CoveyError("That run is pinned already.")
        if len(pins) > MOST_PINS:
            raise CoveyError(f"At most {MOST_PINS} runs can be pinned. Unpin one on the Compare page first.")
        return replace(self, pins=tuple(pins))

    def pin_current(self) -> Work:
        return self.pin(self.recipe)

    def unpin(self, recipe: Recipe) -> Work:
        return replace(self, pins=tuple(each for each in self.pins if each != recipe))

    def skip(self, pair: tuple[int, int]) -> Work:
        return replace(self, skipped=(*self.skipped, pair))

    def rename(self, answer: Answer, number: int, text: str) -> Work:
        self.check_rows(answer.result.prepared)
        text, old = text.strip(), answer.own_names.get(number)
        if text and any(name == text for other, name in answer.own_names.items() if other != number):
            raise CoveyError(f"Another cluster is called “{text}”. To join the two, merge them on the Steer page.")
        work = replace(self, names=with_name(self.names, answer.all_labels() == number, text))
        if all(link.name != old for link in self.recipe.links):
            return work
        if not text:
            raise CoveyError("That name comes from rows that you named. Delete those on the Steer page.")
        return work.edit(
            links=tuple(link._replace(name=text) if link.name == old else link for link in self.recipe.links)
        )

    def number(self, numbering: Numbering) -> Work:
        """Remember it for the current recipe, so that coming back to that is exact."""
        key = self.recipe.key()
        others = [each for each in self.numberings.items() if each[0] != key]
        return replace(self, numberings=dict([*others, (key, numbering)][-_MOST_NUMBERINGS:]))


type Action = Callable[[Work], Work]
