"""From a table to a matrix that keeps every row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from covey.data.aspects import Aspect
from covey.data.inputs import input_of, read_input
from covey.data.kinds.base import Kind, Scaling, Values
from covey.data.kinds.ratings import Ratings
from covey.data.preparing.audit import check_readable
from covey.data.preparing.donors import choose_donors, fill_blanks
from covey.data.preparing.encoder import Encoder
from covey.data.preparing.notes import notes_of, repairs_of
from covey.data.preparing.plan import Plan, plan_for, values_for, without_idle, without_repeats
from covey.data.preparing.preparation import Preparation
from covey.data.preparing.screening import idle_features, repeating_features
from covey.data.units import are_coordinates, share_a_unit
from covey.errors import CoveyError
from covey.threads import map_columns
from covey.wording import listed

_ENOUGH_TO_BEAR_A_REPEAT = 4  # telling features; among them it only gives its original more weight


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
        "feature", "outcome", "describe", "label", "id" or "ignored".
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

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> prepare = covey.Prepare(scale="standard")
    >>> prepare.fit_transform(table).shape
    (150, 4)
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
        cells, is_named, *_ = input_of(X)
        if not is_named or not (self._is_named or self.formats_.keys() <= cells.keys()):
            if len(cells) != self.n_features_in_:
                raise CoveyError(
                    f"X has {len(cells)} features, but Prepare is expecting {self.n_features_in_} features as input."
                )
            cells = dict(zip(self.formats_, cells.values(), strict=True))
        columns = self.encoder_.read(cells)
        check_readable(self.encoder_, cells, columns)
        return self.encoder_.encode(self.encoder_.values(columns))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "encoder_")
        return np.array([name for each in self.encodings_ for name in each.names()], dtype=object)

    def plan(self, X: Any) -> tuple[Plan, Values]:
        """What each column is taken for, and its values, even where `fit` would refuse the table."""
        found, columns = read_input(X)
        self.n_features_in_, self._is_named = len(columns), found.is_named
        chosen = {name: value for name, value in self.get_params().items() if value is not None}
        self.preparation_ = Preparation(**chosen).for_columns(list(columns))
        return plan_for(columns, self.preparation_, found.thinning, found.roles)

    def aspects(self, kind: Kind, frame: pd.DataFrame) -> list[Aspect]:
        """What can be said of some of the fitted table's rows, by one of `kinds_`."""
        values = {name: values_for(type(kind), frame[name], self.formats_[name]) for name in kind.columns}
        return kind.aspects(values, self.formats_[kind.columns[0]].unit)

    def notes(self, with_blanks: bool = True) -> list[str]:
        """What was done to the table, in sentences."""
        repairs = self._repairs if with_blanks else self._repairs._replace(filled={})
        return notes_of(self.plan_, self.preparation_, self.scale_, repairs)

    def _fit(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The matrix with stand-ins for its blanks, and where they are."""
        plan, values = self.plan(X)
        if not plan.features:
            reasons = listed([f"“{name}” ({each.reason.lower()})" for name, each in plan.roles.items()])
            raise CoveyError(f"No column can be used as a feature: {reasons}. Give a column that role.")
        self._fit_features(plan, values)
        matrix, is_blank = self.encoder_.with_stand_ins(values)
        narrower = self.plan_ if are_coordinates(plan.features) else self._screened(matrix, is_blank)
        if narrower.features != self.encodings_:
            self._fit_features(narrower, values)
            matrix, is_blank = self.encoder_.with_stand_ins(values)
        self.encoder_ = replace(self.encoder_, donors=choose_donors(matrix, is_blank))
        self.can_centre_ratings_ = self.centre_ratings or bool(Ratings.among(plan.features[:500], values))
        self._repairs = repairs_of(self.encodings_, values, self.preparation_)
        self.filled_, self.capped_, _ = self._repairs
        return matrix, is_blank

    def _screened(self, matrix: np.ndarray, is_blank: np.ndarray) -> Plan:
        blocks = {kind.name: block for kind, block in zip(self.encodings_, self.encoder_.blocks, strict=True)}
        repeats = repeating_features(self.encodings_, self.encoder_.blocks, matrix, is_blank)
        originals = [kind for kind in self.encodings_ if kind.name not in repeats]
        idle = [
            kind.name for kind in idle_features(originals, [blocks[each.name] for each in originals], matrix, is_blank)
        ]
        if len(originals) - len(idle) >= _ENOUGH_TO_BEAR_A_REPEAT:
            repeats = {name: original for name, original in repeats.items() if original in idle}
        return without_idle(without_repeats(self.plan_, repeats, self.preparation_), idle, self.preparation_)

    def _fit_features(self, plan: Plan, values: Values) -> None:
        self.scale_, weights = self.scale, self.preparation_.weights
        if self.scale == "auto":
            self.scale_ = "none" if share_a_unit(plan.features, values) else "standard"
        log = self.scale_ != "none" if self.log == "auto" else bool(self.log)
        scaling = Scaling(self.scale_, log, caps=self.scale != "none")
        rows = len(next(iter(values.values())))
        self.encodings_ = map_columns(lambda kind: kind.fit(values, scaling), plan.features, rows, "Preparing")
        fitted = {name: kind for kind in self.encodings_ for name in kind.columns}
        self.plan_ = plan._replace(kinds=plan.kinds | fitted, features=self.encodings_)
        self.formats_, self.kinds_, self.roles_, _ = self.plan_
        self.encoder_ = Encoder(
            tuple(self.encodings_),
            tuple(next((weights[name] for name in kind.columns if name in weights), 1) for kind in self.encodings_),
            {name: plan.formats[name] for name in fitted},
        )
