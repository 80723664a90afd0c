"""From a table to a matrix that keeps every row."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from covey.data.cells.column import kind_of, read_column
from covey.data.encoding import (
    FLAG_STEP,
    LevelEncoding,
    NumberEncoding,
    as_numbers,
    capped,
    levels_of,
    logged_if_skewed,
)
from covey.data.limits import check_shape
from covey.data.roles import assign_roles, is_coordinate
from covey.data.table import distinct_names
from covey.errors import CoveyError
from covey.threads import parallel_map, spans
from covey.wording import counted, listed

SCALES = {
    "auto": "Automatic",
    "standard": "Standard",
    "robust": "Robust",
    "minmax": "Min-max",
    "none": "None",
}
_ONE_UNIT = 5  # spreads within this factor are taken to be in the same unit
_ONE_UNIT_FOR_COORDINATES = 25


class Prepare(TransformerMixin, BaseEstimator):
    """Turn any table into numbers for clustering.

    `roles` maps column names to "feature", "describe", "label", "id" or "ignored"; the rest are guessed. Blank
    numbers get the median, and a blank category is a level of its own. `scale="auto"` leaves numbers that look like
    one unit as they are, so geometry survives, and otherwise standardises. `log="auto"` takes the logarithm of
    long-tailed columns when it scales. `weights` multiply columns after scaling.

    Fitted: `roles_`, `scale_`, `encodings_`, and by column the counts `filled_` and `capped_`.
    """

    def __init__(
        self,
        *,
        scale: str = "auto",
        log: bool | str = "auto",
        roles: Mapping[str, str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        self.scale, self.log, self.roles, self.weights = scale, log, roles, weights

    def fit(self, X: Any, y: Any = None) -> Self:
        frame, weights = as_frame(X), dict(self.weights or {})
        if self.scale not in SCALES or self.log not in ("auto", True, False):
            raise CoveyError(f'scale must be one of {", ".join(SCALES)}, and log "auto", True or False.')
        for name, weight in weights.items():
            if name not in frame or not 0 <= weight < np.inf:
                raise CoveyError(f"A weight needs a column of the table and a number from 0 up, not {name}={weight}.")
        self.n_features_in_ = frame.shape[1]
        self.roles_ = assign_roles(frame, self.roles)
        features = [name for name, each in self.roles_.items() if each.role == "feature" and weights.get(name, 1)]
        if not features:
            reasons = listed([f"“{name}” ({each.reason.lower()})" for name, each in self.roles_.items()])
            raise CoveyError(f"No column can be used as a feature: {reasons}. Give a column that role.")
        numbers = {
            name: as_numbers(frame[name]) for name in features if kind_of(frame[name]) not in ("category", "text")
        }
        plain = parallel_map(lambda name: capped(name, kind_of(frame[name]), numbers[name]), list(numbers), "Preparing")
        self.scale_ = self.scale
        if self.scale == "auto":
            self.scale_ = "none" if len(plain) == len(features) and _share_a_unit(plain, numbers) else "standard"
        elif self.scale == "none":
            plain = [NumberEncoding(each.name, each.kind, each.fill) for each in plain]
        scaled = parallel_map(lambda each: self._scaled(each, numbers[each.name], weights.get(each.name, 1)), plain)
        by_name = {each.name: each for each in scaled}
        self.encodings_ = [
            by_name.get(name) or LevelEncoding(name, levels_of(frame[name])[1], weights.get(name, 1))
            for name in features
        ]
        blanks = {name: np.isnan(numbers[name]) if name in numbers else frame[name].isna() for name in features}
        far = {each.name: (numbers[each.name] < each.low) | (numbers[each.name] > each.high) for each in scaled}
        self.filled_, self.capped_ = (
            {name: count for name, marks in each.items() if (count := int(marks.sum()))} for each in (blanks, far)
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return encode_table(self.encodings_, as_frame(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([name for each in self.encodings_ for name in each.names()], dtype=object)

    def notes(self) -> list[str]:
        """What was done to the table, in sentences."""
        features = self.encodings_
        logged = [each.name for each in features if isinstance(each, NumberEncoding) and each.log_unit]
        aside = [name for name, each in self.roles_.items() if each.role != "feature"]
        scaling = {"none": "at their own scale", "minmax": "scaled from 0 to 1", "robust": "scaled by their quartiles"}
        notes = [f"Uses {counted(len(features), 'feature')}, {scaling.get(self.scale_, 'standardised')}."]
        if aside:
            notes.append(f"Not features: {listed(aside)}.")
        if self.filled_:
            notes.append(f"Filled {counted(sum(self.filled_.values()), 'blank cell')} in {listed(list(self.filled_))}.")
        if self.capped_:
            notes.append(
                f"Pulled in {counted(sum(self.capped_.values()), 'far outlier')} in {listed(list(self.capped_))}."
            )
        if weighted := [
            f"{name} counts {weight:g} times" for name, weight in (self.weights or {}).items() if weight != 1
        ]:
            notes.append(f"{listed(weighted)}.")
        if logged:
            notes.append(f"Took the logarithm of {listed(logged)}.")
        return notes

    def _scaled(self, encoding: NumberEncoding, numbers: np.ndarray, weight: float) -> NumberEncoding:
        is_flag = _is_flag(encoding.bend(numbers))
        if not is_flag and (self.scale_ != "none" if self.log == "auto" else self.log):
            encoding = logged_if_skewed(encoding, numbers)
        values = encoding.bend(numbers)
        if self.scale_ == "none":
            centre, unit = 0.0, 1.0
        elif self.scale_ == "minmax":
            centre, unit = values.min(), np.ptp(values)
        elif is_flag:  # standardising would put the few rows with a rare flag far from all others
            centre, unit = values.min(), np.ptp(values) / FLAG_STEP
        elif self.scale_ == "robust":
            lower, centre, upper = np.quantile(values, [0.25, 0.5, 0.75])
            unit = (upper - lower) / 1.349 or values.std()
        else:
            centre, unit = values.mean(), values.std()
        return encoding._replace(centre=float(centre), unit=float(unit or 1) / weight)


def encode_table(encodings: list[NumberEncoding | LevelEncoding], frame: pd.DataFrame) -> np.ndarray:
    if missing := [f"“{each.name}”" for each in encodings if each.name not in frame]:
        raise CoveyError(f"The table lacks the column{'s' * (len(missing) > 1)} {listed(missing)}.")
    widths = [len(each.names()) for each in encodings]
    check_shape(len(frame), sum(widths))
    matrix, columns = np.empty((len(frame), sum(widths))), [frame[each.name] for each in encodings]

    def encode(span: slice) -> None:
        parts = [each.encode(values.iloc[span]) for each, values in zip(encodings, columns, strict=True)]
        np.concatenate(parts, axis=1, out=matrix[span])

    parallel_map(encode, spans(len(frame), 20), "Preparing")
    return matrix


def _is_flag(values: np.ndarray) -> bool:
    return len(np.unique(values[:100])) <= 2 and bool(((values == values.min()) | (values == values.max())).all())


def _share_a_unit(encodings: list[NumberEncoding], numbers: dict[str, np.ndarray]) -> bool:
    if any(each.kind != "number" for each in encodings):
        return False
    spreads = np.array([each.bend(numbers[each.name]).std() for each in encodings])
    if len(spreads) <= 3 and all(is_coordinate(each.name) for each in encodings):
        return bool(spreads.max() <= _ONE_UNIT_FOR_COORDINATES * spreads.min())
    # Among many columns of one kind, such as pixels, a few are always nearly constant.
    return bool(spreads.max() <= _ONE_UNIT * np.quantile(spreads, 0.3 if len(spreads) >= 40 else 0))


def as_frame(X: Any) -> pd.DataFrame:
    """Columns under distinct text names, with any that hold text read as a file's would be."""
    if issparse(X):
        raise CoveyError("Sparse input is not supported. Pass X.toarray().")
    if not isinstance(X, pd.DataFrame):
        if (array := np.asarray(X, dtype=None if hasattr(X, "dtype") else object)).ndim != 2:
            raise CoveyError("Expected a table with rows and columns. Reshape your data.")
        X = pd.DataFrame(array, columns=[f"x{place + 1}" for place in range(array.shape[1])], copy=False)
    if X.empty:
        raise CoveyError("The table is empty.")
    columns = {}
    for name, (_, values) in zip(distinct_names(list(map(str, X.columns))), X.items(), strict=True):
        if values.dtype.kind == "c":
            raise CoveyError(f"Complex data not supported, and “{name}” holds some.")
        if kind_of(values) == "text" or getattr(values.dtype, "tz", None):
            is_mixed = values.dtype == object and (values := values.infer_objects()).dtype == object
            values = read_column(pa.table({name: values.astype(str) if is_mixed else values})[0]).values
        columns[name] = values.reset_index(drop=True)
    (frame := pd.DataFrame(columns, copy=False)).attrs = X.attrs
    return frame
