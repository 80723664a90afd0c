"""What a summary with one row per customer, or the like, holds."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from covey.data.names import words_of
from covey.data.steps.keep import Keep
from covey.errors import CoveyError
from covey.wording import listed


class Way(NamedTuple):
    title: str
    meaning: str  # {of} is the column, and {when} the date
    takes: str = ""  # "number", "level" or "any"; empty if it needs no column of its own
    needs_dates: bool = False
    needs_order: bool = False  # of the rows, by a date or a period


WAYS = {
    "recency": Way(
        "Days since the last", "Days from the last order to the latest {when} in the file", needs_dates=True
    ),
    "orders": Way("Number of orders", "How many different {order} there are, not counting returns"),
    "total": Way("Total", "The sum of {of}", "number"),
    "per-order": Way("Mean per order", "The sum of {of}, over the number of orders", "number"),
    "tenure": Way(
        "Days since the first", "Days from the first order to the latest {when} in the file", needs_dates=True
    ),
    "rows": Way("Number of rows", "How many rows there are"),
    "mean": Way("Mean", "The mean of {of}", "number"),
    "latest": Way("Latest", "The latest value of {of}", "any"),
    "commonest": Way("Most common", "The most common value of {of}", "level"),
    "shares": Way("Shares", "The share of the rows with each value of {of}", "level"),
    "curve": Way("Curve", "The mean of {of} in each {when}", "number", needs_order=True),
}
_NO_NOUN = re.compile(r"( ?(id|no|nr|num|number|nummer|code|key|ref|name|e ?mail|unique|uuid))+$")
_LONG_FORMS = {"cust": "customer", "kunde": "customer", "kunden": "customer", "acct": "account", "": "customer"}


@dataclass(frozen=True)
class Measure:
    """One column of the summary or, for shares and curves, one for each of its `levels`."""

    title: str
    how: str  # one of `WAYS`
    column: str = ""
    times: str = ""  # a column to multiply it by, as a price does a quantity
    levels: tuple[str, ...] = ()
    once_per_order: bool = False  # every line of an order repeats the order's value
    describes: bool = False  # it is shown, but makes no clusters

    def titles(self) -> list[str]:
        return [f"{self.title} {level or '(blank)'}" for level in self.levels] or [self.title]


@dataclass(frozen=True)
class Summary:
    per: str
    measures: tuple[Measure, ...]
    when: str = ""  # the column of dates or periods
    order: str = ""  # the column that tells orders apart; without one, `when` does
    returns: str = ""  # a column that marks returns and cancellations in words
    guest: str = ""  # an ID, such as 0, that the shop gives to everyone it does not know
    currency: Keep | None = None  # of the amounts that count, if the log has several

    @property
    def noun(self) -> str:
        """What one row of it is: CustomerID gives "customer"."""
        return noun_of(self.per)

    @property
    def amount(self) -> Measure | None:
        """What an order is worth. A line where that is negative is a return."""
        return next((each for each in self.measures if each.how == "per-order"), None) or next(
            (each for each in self.measures if each.how == "total" and not each.describes), None
        )

    @property
    def is_of_a_log(self) -> bool:
        return any(each.how in ("recency", "orders") for each in self.measures)

    def columns(self) -> list[str]:
        """Of the log."""
        own = [name for each in self.measures for name in (each.column, each.times)]
        own += [self.currency.column] if self.currency else []
        return list(dict.fromkeys(filter(None, [self.per, self.when, self.order, self.returns, *own])))

    def meaning(self, measure: Measure) -> str:
        of = f"{measure.column} × {measure.times}" if measure.times else measure.column
        order = f"values of {self.order or self.when}"
        text = WAYS[measure.how].meaning.format(of=of, when=self.when, order=order)
        if measure.once_per_order:
            text += ", counted once for each order"
        if (
            measure.how == "total"
            and self.amount
            and (measure.column, measure.times) == (self.amount.column, self.amount.times)
        ):
            text += f". Returns subtract{f', as {self.returns} marks them' if self.returns else ''}"
        return f"{text}."

    def check(self) -> None:
        if unknown := [each.how for each in self.measures if each.how not in WAYS]:
            raise CoveyError(f"There is no measure {unknown[0]!r}. Choose from {listed(list(WAYS), 20, 'or')}.")
        if not self.measures:
            raise CoveyError("A summary needs at least one measure.")
        titles = [self.per, *(title for each in self.measures for title in each.titles())]
        if len(set(titles)) < len(titles) or not all(map(str.strip, titles)):
            raise CoveyError("Each column of the summary needs a name of its own.")
        for each in self.measures:
            way = WAYS[each.how]
            if way.takes and not each.column:
                raise CoveyError(f"“{each.title}” needs a column.")
            if (way.needs_dates or way.needs_order) and not self.when:
                raise CoveyError(f"“{each.title}” needs a column of dates.")
            if each.how in ("orders", "per-order") and not (self.order or self.when):
                raise CoveyError(f"“{each.title}” needs a column of order numbers or dates.")
            if each.how in ("shares", "curve") and not each.levels:
                raise CoveyError(f"“{each.title}” needs its levels.")


def noun_of(column: str) -> str:
    noun = _NO_NOUN.sub("", words_of(column)).strip()
    return _LONG_FORMS.get(noun, noun)
