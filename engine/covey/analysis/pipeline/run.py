"""Follow a recipe: source, table, prepared matrix, result. Each stage is cached under what it depends on."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.row_marks import kept_rows
from covey.analysis.pipeline.steps import units_for
from covey.constraints.links import Links, by_kind
from covey.data.preparing.plan import Plan
from covey.data.preparing.prepare import Prepare
from covey.data.preparing.roles import column_with
from covey.data.sources.catalogue import Source
from covey.data.steps.units import Units
from covey.data.table import Table, with_rows_to_group
from covey.errors import CoveyError
from covey.kernels.tree import build_tree
from covey.methods.base import Clusterer, Steerable
from covey.methods.centres.kmeans import KMeans
from covey.methods.density.dbscan import k_distances_of, knee, searched_rows
from covey.methods.registry import DEFAULT_METHOD, method_named
from covey.metrics.labelling import as_codes
from covey.parameters import parameters_of
from covey.wording import listed

if TYPE_CHECKING:
    from covey.analysis.assigning.labeller import Labeller


@dataclass(frozen=True, eq=False)
class Prepared:
    key: str
    table: Table
    preparation: Prepare
    X: np.ndarray
    units: Units  # what the steps made of the file, before any row was set aside
    rows: np.ndarray  # where the table's rows are among those

    @property
    def whole(self) -> Table:
        return self.units.table

    @property
    def file(self) -> Table:
        """As it was read."""
        return self.units.log.table

    def column_with(self, role: str) -> str | None:
        return column_with(self.preparation.roles_, role)

    @property
    def usual_settings(self) -> dict[str, object]:
        """For the methods that have them. A log, or a table with an outcome, is there to be cut into a few segments."""
        if self.units.summary and self.units.summary.is_of_a_log:
            return {"handy": "always"}
        return {"handy": "rather"} if self.column_with("outcome") else {}

    @property
    def radius(self) -> float:
        """A neighbourhood radius that suits the table, to scale sliders by."""
        return cache.get(
            ("radius", self.key),
            lambda: (
                knee(k_distances_of(build_tree(self.X[searched_rows(self.X)]), 5), self.X.shape[1])
                or float(self.X.std())
                or 1.0
            ),
        )

    def notes(self) -> list[str]:
        """What was done on the way from the file to the matrix."""
        return [*self.file.notes, *self.file.doubts, *self.units.notes(), *self.preparation.notes()]

    def settled(self, recipe: Recipe) -> Recipe:
        """With what was worked out here written in, since fewer rows or another format may not show it."""
        reading = replace(recipe.reading, decimal=self.file.reading.decimal, day_first=self.file.reading.day_first)
        roles = recipe.preparation.roles
        ids = {
            name: "id"
            for name in [self.column_with("id")]
            if name and "id" not in roles.values() and not self.units.summary
        }
        if self.file.sampled_rows is not None:
            recipe = replace(recipe, reading=reading)
        return recipe.preparing(roles=ids | roles)

    @cached_property
    def reference(self) -> np.ndarray | None:
        """The reference labels as numbers, with -1 for noise and blanks."""
        name = self.column_with("label")
        if not name:
            return None
        codes = as_codes(self.table.frame[name])
        return codes if (codes >= 0).any() else None


@dataclass(frozen=True, eq=False)
class Result:
    key: str
    prepared: Prepared
    recipe: Recipe
    fitted: Clusterer  # the recipe's method
    model: Clusterer  # what labels the rows: that method or, where it saw one cluster, the best split
    saved: Labeller | None = None  # that of a project whose saved labels stand

    @property
    def refittable(self) -> Clusterer:
        return self.fitted if self.model.is_saved else self.model

    @property
    def labels(self) -> np.ndarray:
        return self.model.labels_

    @property
    def k(self) -> int:
        return self.model.n_clusters_

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels + 1, minlength=self.k + 1)[1:]


def prepared_key(source: Source, recipe: Recipe) -> str:
    return source.key + recipe.key("reading", "preparation", "aside", "keep", "per", "summary")


def prepare(source: Source, recipe: Recipe) -> Prepared:
    key = prepared_key(source, recipe)

    def make() -> Prepared:
        units = units_for(source, recipe)
        rows = kept_rows(recipe.aside, len(units.table))
        table = with_rows_to_group(units.table.only(rows) if len(rows) < len(units.table) else units.table)
        preparation = Prepare(**recipe.preparation.changed())
        return Prepared(key, table, preparation, preparation.fit_transform(table), units, rows)

    return cache.get(("prepared", key), make)


def plan_of(source: Source, recipe: Recipe) -> Plan:
    """What each column is taken for. Choices that do not fit the table are left out."""
    table = units_for(source, recipe).table
    return Prepare(**replace(recipe.preparation, orders={}).only(list(table.frame)).changed()).plan(table)[0]


def check_recipe(source: Source, recipe: Recipe) -> Prepared:
    """Its links must fit its table even where the method ignores them, since pages draw them."""
    prepared = prepare(source, recipe)
    Links(len(prepared.X), *by_kind(recipe.links))
    return prepared


def run(source: Source, recipe: Recipe) -> Result:
    key = source.key + recipe.key()

    def make() -> Result:
        prepared = check_recipe(source, recipe)
        return result_of(key, prepared, recipe, fit(prepared, recipe))

    return cache.get(("result", key), make)


def result_of(key: str, prepared: Prepared, recipe: Recipe, fitted: Clusterer) -> Result:
    """A method that finds no gap between real segments hands over to k-means, unless the user has steered it."""
    model = fitted
    is_steered = recipe.settings or (recipe.links and isinstance(fitted, Steerable))
    if fitted.finds_k and fitted.n_clusters_ <= 1 and not is_steered:
        k = recommended_fit(prepared, recipe).n_clusters_
        model = KMeans(k, random_state=recipe.seed).fit(prepared.X) if k > 1 else fitted
    return Result(key, prepared, recipe, fitted, model)


def recommended(recipe: Recipe) -> Recipe:
    """What Covey recommends for the same table and links."""
    return replace(recipe, method=DEFAULT_METHOD, settings={})


def recommended_fit(prepared: Prepared, recipe: Recipe) -> Clusterer:
    return fit(prepared, recommended(recipe))


def model_for(recipe: Recipe) -> Clusterer:
    """Checked, and not yet fitted."""
    method = method_named(recipe.method)
    declared = parameters_of(method)
    if unknown := [name for name in recipe.settings if name not in declared]:
        raise CoveyError(f"{method.title} has no setting {listed(unknown)}. It has {listed(list(declared), 12)}.")
    if recipe.seed < 0:
        raise CoveyError("A seed is a whole number of at least 0.")
    model = method().set_params(**recipe.settings, random_state=recipe.seed)
    model.check_settings()
    return model


def fit(prepared: Prepared, recipe: Recipe) -> Clusterer:
    """The costly stage is shared by all recipes that differ only in cheap settings."""
    model = model_for(recipe)
    declared = parameters_of(model)
    model.set_params(**{name: value for name, value in prepared.usual_settings.items() if name in declared})
    settings = {name: getattr(model, name) for name in declared}
    costly = repr([value for name, value in settings.items() if declared[name].costly])
    surveyed = cache.get(("model", prepared.key, recipe.method, costly, recipe.seed), lambda: model.fit(prepared.X))
    if recipe.links and isinstance(surveyed, Steerable):
        key = ("steered", prepared.key, recipe.key("method", "settings", "seed", "links"))
        return cache.get(key, lambda: copy(surveyed).steer(*by_kind(recipe.links), **settings))
    if all(getattr(surveyed, name) == value for name, value in settings.items()):
        return surveyed
    return copy(surveyed).adjust(prepared.X, **settings)
