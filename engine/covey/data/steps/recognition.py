"""Tell from names and repeats whether a table is a log or a panel, and what its columns hold."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.data.cells.values import WORDS, are_whole, as_numbers, type_of
from covey.data.names import words_of
from covey.data.preparing.roles import is_id_name
from covey.data.steps.keep import Keep
from covey.data.steps.lines import RETURN, VOID, Log

_HOLDER = re.compile(
    r"((billing|loyalty|unique|end|external|crm) )?(customer|cust|client|user|account|acct|member|subscriber"
    r"|shopper|buyer|donor|patient|player|guest|visitor|household|card|cardholder|kunden?|cliente|e ?mail)"
    r"( ?(unique|card))?( ?(id|no|nr|num|number|nummer|code|key|ref|name|e ?mail|uuid|address))?"
)
_NOT_OF_THE_ROW = re.compile(
    r"birth|dob|sign ?up|join|regist|since|first|last|ship|deliver|due|expir|updated|modified|end"
)
_OF_THE_ROW = re.compile(r"order|invoice|purchase|trans|txn|sale|event|visit|bill|paid")
_PERIOD = re.compile(r"(fiscal |calendar )?(year|yr|month|quarter|week|period|wave|season|time|day|round)")
_ORDER = re.compile(
    r"(sales? )?(order|invoice|transaction|trans|txn|receipt|basket|bill|booking|purchase|session|visit|ticket"
    r"|rechnungs?|bestell(ung)?|auftrags?|beleg|facture|commande|factura|pedido)"
    r"( ?(id|no|nr|num|number|nummer|code|key|ref))?"
)
_QUANTITY = re.compile(r"(.* )?(quantity|qty|units|menge)( (ordered|sold|purchased))?|quantityordered")
_PRICE = re.compile(r"(unit|item|product|sale|selling|list)? ?(price|preis)( (each|per unit|usd|eur|gbp))?|priceeach")
_AMOUNT = re.compile(
    r"\b(amount|amt|total|subtotal|revenue|sales|spend|spent|value|paid|payment|turnover|gmv|dollars|betrag|umsatz)\b"
)
_NO_AMOUNT = re.compile(r"discount|tax|vat|shipping|freight|fee|refund|unit|quantity|qty|items|points|lifetime|\bid\b")
_CURRENCY = re.compile(r"((order|invoice|transaction|payment) )?(currency|ccy|währung)( (code|id))?")
_CONVERTED = re.compile(r"\b(usd|eur|gbp|dollars|base|home|converted)\b")
_PLACEHOLDER = re.compile(r"0+|1|9{3,}")
_GUEST_LEAD = 4  # times the lines of the busiest real customer
_ROWS = 50_000
_LOOKED_AT_COLUMNS = 200
_FEWEST_UNITS = 20
_CLEAR_REPEATS = 0.3  # further rows for each customer
_SOME_REPEATS = 0.02
_FEW_BLANKS = 0.05
_FULL_GRID = 0.6  # the share of all pairs of a unit and a period that a panel has


class Repetition(NamedTuple):
    per: str
    is_clear: bool  # enough to do it unasked


def repeated_unit(log: Log) -> Repetition | None:
    """The column that names what a log or a panel is about."""
    table = log.table
    names = [name for name in table.frame.columns[:_LOOKED_AT_COLUMNS] if _may_name_units(table.frame[name], name)]
    if not any(_is_time(table.frame[name], name) for name in table.frame.columns[:_LOOKED_AT_COLUMNS]):
        return None
    holders = [name for name in names if _HOLDER.fullmatch(words_of(name))]
    # A person comes before their account or card, and an ID before a name.
    holders.sort(
        key=lambda name: (bool(re.search("acc|card", words_of(name))), not re.search("id|no|num|key", words_of(name)))
    )
    for name in holders:
        keys = keys_of(log, name)
        count, when = keys.nunique(), time_column(log, name)
        repeats = (keys.count() / max(1, count) - 1) * table.thinning
        if when and repeats >= _SOME_REPEATS and count >= _FEWEST_UNITS // 2:
            is_dated = type_of(table.frame[when]) == "date"
            return Repetition(name, is_dated and repeats >= _CLEAR_REPEATS and count >= _FEWEST_UNITS)
    for name in names[:10]:
        count, when = table.frame[name].nunique(), time_column(log, name)
        if _FEWEST_UNITS // 2 <= count <= len(table) / 2 and when and is_panel(log, name, when):
            return Repetition(name, False)
    return None


def keys_of(log: Log, per: str) -> pd.Series:
    return log.lines().keys(per).to_pandas()


def guest_key(log: Log, per: str) -> str:
    counts = keys_of(log, per).value_counts()
    if len(counts) < _FEWEST_UNITS or counts.iloc[0] < _GUEST_LEAD * counts.iloc[1]:
        return ""
    key = str(counts.index[0]).removesuffix(".0")
    return key if _PLACEHOLDER.fullmatch(key) else ""


def main_currency(log: Log, amounts: list[str]) -> Keep | None:
    """If there are several, and the amounts were not converted to one."""
    frame = log.table.frame
    column = next((name for name in frame if _CURRENCY.fullmatch(words_of(name))), "")
    if not column or frame[column].nunique() < 2 or any(_CONVERTED.search(words_of(name)) for name in amounts):
        return None
    return Keep(column, (str(frame[column].mode().iloc[0]), ""))


def varies_within(log: Log, column: str, by: str) -> float:
    """The share of the rows that differ from the first of their group, among those that are not the first."""
    frame = log.table.frame.iloc[:_ROWS]
    groups, values = pd.factorize(frame[by])[0], pd.factorize(frame[column])[0]
    groups, values = groups[(groups >= 0) & (values >= 0)], values[(groups >= 0) & (values >= 0)]
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return float((values != values[firsts[places]]).sum() / max(1, len(groups) - len(firsts)))


def time_column(log: Log, per: str) -> str:
    """The one that says when each row happened."""
    frame = log.table.frame
    names = [name for name in frame.columns[:_LOOKED_AT_COLUMNS] if name != per and _is_time(frame[name], name)]
    names = [name for name in names if varies_within(log, name, per) > 0]

    def rank(name: str) -> tuple[bool, ...]:
        words = words_of(name)
        is_date, has_blanks = type_of(frame[name]) == "date", bool(frame[name].isna().mean() > _FEW_BLANKS)
        return not is_date, bool(_NOT_OF_THE_ROW.search(words)), has_blanks, not _OF_THE_ROW.search(words)

    return min(names, key=rank, default="")


def is_panel(log: Log, per: str, when: str) -> bool:
    """Whether it has at most one row for each unit and period, and most of those."""
    pairs = log.table.frame[[per, when]].dropna()
    units, periods = pairs.nunique().tolist()
    return (
        periods > 1 and len(pairs) * log.table.thinning >= _FULL_GRID * units * periods and not pairs.duplicated().any()
    )


def order_column(log: Log, per: str) -> str:
    frame = log.table.frame
    names = [name for name in frame if name != per and (_ORDER.fullmatch(words_of(name)) or _is_numbered(frame[name]))]
    names = [name for name in names if _may_name_units(frame[name], name, any_number=True)]
    names = [name for name in names if frame[name].iloc[:_ROWS].nunique() > 5 and varies_within(log, name, per) > 0]
    # A transaction may be one line of an order.
    return min(
        names, key=lambda name: not re.match("(sales? )?order|invoice|basket|receipt", words_of(name)), default=""
    )


def amount_columns(log: Log, order: str) -> tuple[str, str, bool]:
    """A line's amount, or its quantity and price; and whether every line repeats the total of its order."""
    frame = log.table.frame
    numbers = {name: words_of(name) for name in frame if type_of(frame[name]) == "number"}
    quantity, price = quantity_column(log), next((name for name in numbers if _PRICE.fullmatch(numbers[name])), "")
    totals = [name for name, words in numbers.items() if _AMOUNT.search(words) and not _NO_AMOUNT.search(words)]
    totals += [name for name, words in numbers.items() if words in ("line price", "order price", "net", "gross")]
    has_lines = bool(order) and frame[order].iloc[:_ROWS].dropna().duplicated().sum() >= _FEWEST_UNITS
    of_lines = [name for name in totals if not has_lines or varies_within(log, name, order) > 0]
    if of_lines:
        return min(of_lines, key=lambda name: not re.search("total|net|revenue|sales", numbers[name])), "", False
    if quantity and price:
        return quantity, price, False
    return (totals[0], "", True) if totals else (price, "", False)


def quantity_column(log: Log) -> str:
    frame = log.table.frame
    return next(
        (name for name in frame if type_of(frame[name]) == "number" and _QUANTITY.fullmatch(words_of(name))), ""
    )


def returns_column(log: Log) -> str:
    for name in log.table.frame:
        is_a_state = type_of(log.table.frame[name]) == "category" and re.search(
            "type|status|kind|state|event", words_of(name)
        )
        if is_a_state and any(RETURN.fullmatch(level) or VOID.fullmatch(level) for level in log.table.levels(name, 12)):
            return name
    return ""


def _is_numbered(values: pd.Series) -> bool:
    """Like #1001."""
    first = values.iloc[:20].dropna()
    return type_of(values) in WORDS and len(first) > 0 and all(re.fullmatch(r"#\d+", str(each)) for each in first)


def _is_time(values: pd.Series, name: str) -> bool:
    return type_of(values) == "date" or (
        type_of(values) in ("number", *WORDS) and bool(_PERIOD.fullmatch(words_of(name)))
    )


def _may_name_units(values: pd.Series, name: str, any_number: bool = False) -> bool:
    if type_of(values) != "number":
        return type_of(values) in WORDS
    is_named = any_number or is_id_name(name) or bool(_HOLDER.fullmatch(words_of(name)))
    return is_named and are_whole(as_numbers(values.iloc[:_ROWS]))
