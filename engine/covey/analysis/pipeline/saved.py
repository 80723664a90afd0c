"""The labels of a saved project, where this release would cluster its rows otherwise."""

from dataclasses import dataclass, field, replace
from secrets import token_hex

from covey.analysis.assigning.labeller import Labeller
from covey.analysis.cache import cache
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Result
from covey.analysis.work.numbering import Numbering
from covey.methods.saved import SavedModel


@dataclass(frozen=True, eq=False)
class SavedLabels:
    recipe: Recipe  # they stand only for this one
    labeller: Labeller
    numbering: Numbering
    key: str = field(default_factory=token_hex)

    def in_place_of(self, result: Result) -> Result:
        def make() -> Result:
            model = SavedModel.of_rows(result.prepared.X, self.labeller.labels[result.prepared.rows])
            return replace(result, key=result.key + self.key, model=model, saved=self.labeller)

        return cache.get(("saved", result.key, self.key), make)
