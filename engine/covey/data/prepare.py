"""From a table to a matrix that keeps every row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from covey.data.aspects import Aspect
from covey.data.audit import check_readable
from covey.data.donors import choose_donors, fill_blanks
from covey.data.encoder import Encoder
from covey.data.inputs import input_of, read_input
from covey.data.kinds.base import Kind, Scaling, Values
from covey.data.kinds.ratings import Ratings
from covey.data.kinds.text import Text
from covey.data.plan import Plan, plan_for, values_for, without_idle
from covey.data.preparation import Preparation
from covey.data.roles import IDLE, is_coordinate
from covey.data.screening import idle_features
from covey.data.titles import Titles
from covey.errors import CoveyError
from covey.threads import parallel_map
from covey.wording import counted, listed, quoted

_ONE_UNIT = 5  # spreads within this factor are taken to be in the same unit
_MANY_COLUMNS = 40
_ONE_UNIT_FOR_COORDINATES = 25
_SCALINGS = {"none": "at their own scale", "minmax": "scaled from 0 to 1", "robust": "scaled by their quartiles"}


class Prepare(TransformerMixin, BaseEstimator):
    """Turn any table into numbers for clustering: pandas, polars, Arrow or an array.

    `fit` settles how each column is read and what it is, and `transform` guesses nothing. In the mappings, a key is a
    column's name, a pattern like "Q*", or a range like "Q1..Q9". Columns that are not named are guessed.

    Parameters
    ----------
    scale : "auto", "standard", "robust", "minmax" or "none"
        "auto" leaves numbers that look like one unit as they are, so geometry survives, and otherwise standardises.
    log : "auto", True or False
        Whether to take the logarithm of long-tailed columns. "auto" does so when it scales.
    roles : mapping
        "feature", "describe", "label", "id" or "ignored".
    weights : mapping
        A factor for each column, after scaling.
    kinds : mapping
        "number", "yes-no", "date", "duration", "time", "place", "curve", "vector", "ordered", "choices", "text" or
        "category". A column whose kind is chosen is a feature, unless `roles` says otherwise.
    orders : mapping
        A column's levels, lowest first. Any other level counts as blank.
    missing : mapping
        A column's codes for "no answer". An empty list says that it has none.
    centre_ratings : bool
        Take each respondent's own mean from their ratings.

    Attributes
    ----------
    roles_, kinds_, formats_ : dict
        By column: its role with the reason, its kind, and how its cells are read.
    encodings_ : list
        The fitted kinds of the features.
    scale_ : str
        The scaling in use.
    filled_, capped_ : dict
        By column: how many blanks were filled, and how many far outliers pulled in.
    """

    encoder_: Encoder

    def __init__(
        self,
        *,
        scale: str = "auto",
        log: bool | str = "auto",
        roles: Mapping[str, str] | None = None,
        weights: Mapping[str, float] | None = None,
        kinds: Mapping[str, str] | None = None,
        orders: Mapping[str, Sequence[Any]] | None = None,
        missing: Mapping[str, Sequence[float | str]] | None = None,
        centre_ratings: bool = False,
    ) -> None:
        self.scale, self.log, self.roles, self.weights = scale, log, roles, weights
        self.kinds, self.orders, self.missing, self.centre_ratings = kinds, orders, missing, centre_ratings

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        matrix, is_blank = self._fit(X)
        fill_blanks(matrix, is_blank, self.encoder_.donors)
        return matrix

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "encoder_")
        cells, is_named, _ = input_of(X)
        if not is_named or not (self._is_named or self.formats_.keys() <= cells.keys()):
            if len(cells) != self.n_features_in_:
                raise CoveyError(
                    f"X has {len(cells)} features, but Prepare is expecting {self.n_features_in_} features as input."
                )
            cells = dict(zip(self.formats_, cells.values(), strict=True))
        columns = self.encoder_.read(cells)
        check_readable(self.encoder_, cells, columns)
        return self.encoder_.encode(self.encoder_.values(columns))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "encoder_")
        return np.array([name for each in self.encodings_ for name in each.names()], dtype=object)

    def plan(self, X: Any) -> tuple[Plan, Values]:
        """What each column is taken for, and its values, even where `fit` would refuse the table."""
        found, columns = read_input(X)
        self.n_features_in_, self._is_named = len(columns), found.is_named
        chosen = {name: value for name, value in self.get_params().items() if value is not None}
        self.preparation_ = Preparation(**chosen).for_columns(list(columns))
        return plan_for(columns, self.preparation_, found.thinning)

    def aspects(self, kind: Kind, frame: pd.DataFrame) -> list[Aspect]:
        """What can be said of some of the fitted table's rows, by one of `kinds_`."""
        values = {name: values_for(type(kind), frame[name], self.formats_[name]) for name in kind.columns}
        return kind.aspects(values, self.formats_[kind.columns[0]].unit)

    def notes(self, with_blanks: bool = True) -> list[str]:
        """What was done to the table, in sentences."""
        count, weights = len(self.encoder_.formats), self.preparation_.weights
        titles = Titles(self.roles_)
        notes = [f"Uses {counted(count, 'feature')}, {_SCALINGS.get(self.scale_, 'standardised')}."]
        if others := [name for name, each in self.roles_.items() if each.role != "feature" and each != IDLE]:
            notes.append(f"Not features: {titles.listed(others)}.")
        if idle := [name for name, each in self.roles_.items() if each == IDLE]:
            notes.append(
                f"Left out {titles.listed(idle)}, which {'says' if len(idle) == 1 else 'say'} nothing about groups."
            )
        if texts := [name for name in others if isinstance(self.kinds_[name], Text)]:
            notes.append(f"To cluster by the words in {titles.listed(texts, last='or')}, make it a feature.")
        if self.filled_ and with_blanks:
            notes.append(
                f"Filled {counted(sum(self.filled_.values()), 'blank cell')} in {titles.listed(self.filled_)}."
            )
        if self.capped_:
            outliers = counted(sum(self.capped_.values()), "far outlier")
            notes.append(f"Pulled in {outliers} in {titles.listed(self.capped_)}.")
        if weighted := [
            f"{titles.of(name)} counts {weight:g} times" for name, weight in weights.items() if weight != 1
        ]:
            notes.append(f"{listed(weighted)}.")
        by_remark = defaultdict(list)
        for kind in self.encodings_:
            for remark in kind.remarks():
                by_remark[remark].append(titles.of(kind.name, kind.columns))
        notes += [remark.format(titles.listed(names)) for remark, names in by_remark.items()]
        return notes + self._blank_notes(titles)

    def _blank_notes(self, titles: Titles) -> list[str]:
        by_codes = defaultdict(list)
        for name in self.encoder_.formats:
            if codes := self.plan_.codes(name):
                by_codes[listed(codes)].append(name)
        notes = [f"Took {codes} for “no answer” in {titles.listed(names)}." for codes, names in by_codes.items()]
        return notes + [
            f"The order of {titles.of(name)} lacks {listed(levels)}, so those cells count as blank."
            for name, levels in self._unordered.items()
        ]

    def _fit(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The matrix with stand-ins for its blanks, and where they are."""
        plan, values = self.plan(X)
        if not plan.features:
            reasons = listed([f"“{name}” ({each.reason.lower()})" for name, each in plan.roles.items()])
            raise CoveyError(f"No column can be used as a feature: {reasons}. Give a column that role.")
        self._fit_features(plan, values)
        matrix, is_blank = self.encoder_.with_stand_ins(values)
        idle = (
            []
            if _are_coordinates(plan.features)
            else idle_features(self.encodings_, self.encoder_.blocks, matrix, is_blank)
        )
        narrower = without_idle(self.plan_, [kind.name for kind in idle], self.preparation_)
        if narrower.features != self.encodings_:
            self._fit_features(narrower, values)
            matrix, is_blank = self.encoder_.with_stand_ins(values)
        self.encoder_ = replace(self.encoder_, donors=choose_donors(matrix, is_blank))
        self.can_centre_ratings_ = self.centre_ratings or bool(Ratings.among(plan.features[:500], values))
        self._count_repairs(values)
        return matrix, is_blank

    def _fit_features(self, plan: Plan, values: Values) -> None:
        self.scale_, weights = self.scale, self.preparation_.weights
        if self.scale == "auto":
            self.scale_ = "none" if _share_a_unit(plan.features, values) else "standard"
        log = self.scale_ != "none" if self.log == "auto" else bool(self.log)
        scaling = Scaling(self.scale_, log, caps=self.scale != "none")
        self.encodings_ = parallel_map(lambda kind: kind.fit(values, scaling), plan.features, "Preparing")
        fitted = {name: kind for kind in self.encodings_ for name in kind.columns}
        self.plan_ = plan._replace(kinds=plan.kinds | fitted, features=self.encodings_)
        self.formats_, self.kinds_, self.roles_, _ = self.plan_
        self.encoder_ = Encoder(
            tuple(self.encodings_),
            tuple(next((weights[name] for name in kind.columns if name in weights), 1) for kind in self.encodings_),
            {name: plan.formats[name] for name in fitted},
        )

    def _count_repairs(self, values: Values) -> None:
        self.filled_: dict[str, int] = {}
        self.capped_, self._unordered = {}, {}
        for kind in self.encodings_:
            self.filled_ |= {name: int(rows.sum()) for name, rows in kind.blanks(values).items() if rows.any()}
            if count := kind.pulled_in(values):
                self.capped_[kind.name] = count
            if kind.name in self.preparation_.orders and (levels := kind.unseen(values)):
                self._unordered[kind.name] = list(map(quoted, levels))


def _share_a_unit(features: list[Kind], values: Values) -> bool:
    if len(features) == 1 and features[0].keeps_its_unit_alone:
        return True
    if len(features) < _MANY_COLUMNS and not _are_coordinates(features):
        return False  # their own units would make the answer depend on whether a length is in metres or in feet
    found = parallel_map(lambda kind: kind.spread(values), features)
    if None in found:
        return False
    deviations, ranges = np.array(found).T
    if _are_coordinates(features):
        return bool(deviations.max() <= _ONE_UNIT_FOR_COORDINATES * deviations.min())
    # Among many columns of one kind a few are always nearly constant. Pixels at the edge still have the full range.
    return any(each.max() <= _ONE_UNIT * np.quantile(each, 0.3) for each in (deviations, ranges))


def _are_coordinates(features: list[Kind]) -> bool:
    return len(features) <= 3 and all(is_coordinate(each.name) for each in features)
