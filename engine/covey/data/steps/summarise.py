"""The library's step from a log to one row per customer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import msgspec
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from covey.data.steps.keep import Keep
from covey.data.steps.lines import Log, table_in_memory
from covey.data.steps.proposal import measure_of, propose, with_measures
from covey.data.steps.recognition import repeated_unit
from covey.data.steps.summary import Measure, Summary
from covey.data.steps.units import Units, units_of
from covey.errors import CoveyError


class Summarise(TransformerMixin, BaseEstimator):
    """Turn a log or a panel into a table with one row per customer, country or the like, for `Prepare`.

    Parameters
    ----------
    per : str, optional
        The column that names what is to be clustered. By default, Covey looks for one.
    measures : list of dict, optional
        In place of the proposed ones. Each has `how` ("recency", "orders", "total", "per-order", "tenure", "rows",
        "mean", "latest", "commonest", "shares" or "curve") and, as needed, `column`, `times`, `title` and `describes`.
    when, order, returns : str, optional
        The columns of dates, of order numbers, and of words that mark returns. "" says that there is none.
    keep : list of dict, optional
        Use only the rows that pass them all. Each has `column`, and `values` or `low` and `high`.

    Attributes
    ----------
    summary_ : Summary
        What `fit` settled. `transform` guesses nothing, and counts recency from its own table's last day.

    Examples
    --------
    >>> log = covey.read_table("sample_data/purchases.csv")
    >>> step = covey.Summarise()
    >>> customers = step.fit_transform(log)
    >>> labels = covey.Auto(handy="always", random_state=0).fit_predict(covey.Prepare().fit_transform(customers))
    >>> len(step.labels_of_rows(log, labels)) == len(log)
    True
    """

    def __init__(
        self,
        per: str | None = None,
        *,
        measures: Sequence[Mapping[str, Any]] | None = None,
        when: str | None = None,
        order: str | None = None,
        returns: str | None = None,
        keep: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        self.per, self.measures, self.keep = per, measures, keep
        self.when, self.order, self.returns = when, order, returns

    def fit(self, X: Any, y: Any = None) -> Self:
        log = Log(table_in_memory(X))
        found = None if self.per else repeated_unit(log)
        per = self.per or (found and found.per)
        if not per:
            raise CoveyError("No column looks like a customer's ID beside dates. Name one, as in Summarise('Shop').")
        given = {name: value for name in ("when", "order", "returns") if (value := getattr(self, name)) is not None}
        summary = replace(propose(log, per), **given)
        if self.measures is not None:
            summary = with_measures(summary, [_measure(log, summary, each) for each in self.measures])
        self.summary_ = summary
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """In the order of the IDs, which are its first column."""
        units = self._units(X)
        return units.table.frame[units.is_kept].reset_index(drop=True)

    def labels_of_rows(self, X: Any, labels: Any) -> np.ndarray:
        """For each row of X, the label of its row in `transform(X)`. A row with no ID, or that is not kept, gets -2."""
        units, labels = self._units(X), np.asarray(labels)
        if labels.shape != (units.is_kept.sum(),) or labels.dtype.kind not in "iu":
            raise CoveyError(f"Labels must be one whole number for each of the {units.is_kept.sum():,} summed-up rows.")
        by_unit = np.full(len(units.is_kept) + 1, -2)
        by_unit[:-1][units.is_kept] = labels
        return by_unit[units.places(units.log.lines())]

    def _units(self, X: Any) -> Units:
        check_is_fitted(self, "summary_")
        return units_of(Log(table_in_memory(X)), self.summary_, tuple(_converted(each, Keep) for each in self.keep))


def _measure(log: Log, summary: Summary, given: Mapping[str, Any]) -> Measure:
    plain = measure_of(log, summary, given.get("how", ""), given.get("column", ""), given.get("times", ""))
    return _converted(vars(plain) | dict(given), Measure)


def _converted(given: Mapping[str, Any], kind: Any) -> Any:
    if unknown := given.keys() - kind.__dataclass_fields__.keys():
        raise CoveyError(f"There is no {min(unknown)!r} here. Use {', '.join(kind.__dataclass_fields__)}.")
    try:
        return msgspec.convert(dict(given), kind)
    except msgspec.ValidationError as error:
        raise CoveyError(f"{dict(given)} is not right: {error}.") from None
