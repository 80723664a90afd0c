"""The clusters' rules as one SQL expression. Names and values enter it only as quoted text."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.analysis.describing.profiles import explained_by, profile_rows
from covey.analysis.describing.rows import typed_cells
from covey.analysis.describing.rules import find_rules
from covey.analysis.work.answer import Answer
from covey.data.aspects import Condition
from covey.data.cells.values import as_numbers, type_of
from covey.data.names import free_name
from covey.data.notation import Notation
from covey.data.table import Table

_MOST_COLUMNS = 100
_CUTS = 40
_MOST_LEVELS = 30
_MOST_WORDS = 150
_ROUNDS = 3
_CAUTION = 4.0  # a row that a line gets wrong is lost, and one that it misses may meet a later line
_WORTH_A_LINE = 0.005  # of the rows, put right


class Case(NamedTuple):
    expression: str
    agreement: float  # with the labels, when SQLite runs it
    rows: int  # that it was run on

    def text(self) -> str:
        return (
            f"-- Run in SQLite on {self.rows:,} of the clustered rows, "
            f"this gives {self.agreement:.1%} of them their cluster.\n"
            "-- It expects numbers as numbers, dates as ISO dates, and blanks as NULL.\n"
            f"{self.expression}\n"
        )


def case_of(answer: Answer, names: Mapping[int, str]) -> Case:
    prepared, rows = answer.result.prepared, profile_rows(answer.result.labels)
    rows = rows[answer.labels[rows] >= 0] if answer.result.k else rows
    labels, kinds = answer.labels[rows], prepared.preparation.encoder_.kinds
    strongest = np.argsort(-explained_by(prepared, answer.result.labels), kind="stable")
    columns = [name for place in strongest for name in kinds[place].columns][:_MOST_COLUMNS]
    values = _as_in_a_database(prepared.table, rows, columns)
    conditions = [
        each for name in values for each in _conditions(name, values[name], prepared.table.frame[name].iloc[rows])
    ]
    lines, otherwise = _decision_list(conditions, labels)
    whens = [f"  WHEN {test} THEN {_text(names[number])}\n" for test, number in lines]
    expression = f"CASE\n{''.join(whens)}  ELSE {_text(names[otherwise])}\nEND" if whens else _text(names[otherwise])
    wanted = pd.Series(labels).map(names).str.replace("\0", "")
    return Case(expression, float((_run(expression, values) == wanted).mean()), len(rows))


def _decision_list(conditions: list[Condition], labels: np.ndarray) -> tuple[list[tuple[str, int]], int]:
    """The surest rule goes first. Further rounds add rules for the rows that no earlier one has met."""
    lines: list[tuple[str, int]] = []
    is_left = np.ones(len(labels), bool)
    for _ in range(_ROUNDS * len(np.unique(labels))):
        own = labels[is_left]
        if len(own) == 0 or not np.ptp(own):
            break
        left = (each._replace(rows=each.rows[is_left]) for each in conditions)
        rules = find_rules(left, own, " AND ", caution=_CAUTION)
        hits = {number: (own[rule.rows] == number).sum() for number, rule in rules.items()}
        has_a_line = {number for _, number in lines}
        useful = [each for each in rules if hits[each] > _WORTH_A_LINE * len(labels) * (each in has_a_line)]
        if not useful:
            break
        number = max(useful, key=lambda number: rules[number].precision + rules[number].recall / 10)
        rule = rules[number]
        lines.append((rule.text, number))
        is_left[np.flatnonzero(is_left)[rule.rows]] = False
    return lines, Counter((labels[is_left] if is_left.any() else labels).tolist()).most_common(1)[0][0]


def _as_in_a_database(table: Table, rows: np.ndarray, columns: list[str]) -> pd.DataFrame:
    """SQL takes no notice of case in names, so of two such columns only the first is used."""
    columns = list(
        {name.lower(): name for name in reversed(columns) if type_of(table.frame[name]) != "vector"}.values()
    )[::-1]
    found = typed_cells(table, rows, columns).reindex(range(len(rows)))
    for name in columns:
        values = table.frame[name].iloc[rows].reset_index(drop=True)
        if type_of(values) == "number":
            found[name] = as_numbers(values)
        elif type_of(values) == "date":
            found[name] = values.dt.strftime("%Y-%m-%d")
        else:
            found[name] = found[name].mask(found[name].str.strip() == "")
    return found


def _conditions(name: str, cells: pd.Series, values: pd.Series) -> Iterator[Condition]:
    """`cells` are as the database holds them, and `values` as Covey read them."""
    column, is_known = _name(name), cells.notna().to_numpy()
    if not is_known.all():
        yield Condition(f"{column} IS NULL", False, ~is_known)
    if not is_known.any():
        return
    if type_of(values) in ("number", "date"):
        cuts = np.sort(cells[is_known].to_numpy())[np.linspace(0, is_known.sum() - 1, _CUTS + 2).astype(int)[1:-1]]
        for cut in sorted({each if isinstance(each, str) else Notation().rounded(each) for each in cuts.tolist()}):
            literal = _text(cut) if isinstance(cut, str) else repr(cut).removesuffix(".0")
            yield Condition(f"{column} >= {literal}", False, (cells >= cut).to_numpy())
            yield Condition(f"{column} < {literal}", False, (cells < cut).to_numpy())
    elif type_of(values) == "text":
        lower = cells.fillna("").str.lower()
        for word, _ in Counter(re.findall(r"[a-z]{4,}", " ".join(lower[:2000]))).most_common(_MOST_WORDS):
            yield Condition(f"LOWER({column}) LIKE '%{word}%'", False, lower.str.contains(word, regex=False).to_numpy())
    else:
        codes = pd.factorize(values)[0]
        for code in pd.Series(codes[codes >= 0]).value_counts().index[:_MOST_LEVELS]:
            spellings = cells[(codes == code) & is_known].value_counts().index[:_MOST_LEVELS]
            listing, is_among = ", ".join(map(_text, sorted(spellings))), cells.isin(spellings).to_numpy()
            yield Condition(f"{column} IN ({listing})", False, is_among)
            yield Condition(f"{column} NOT IN ({listing})", False, ~is_among & is_known)


def _run(expression: str, values: pd.DataFrame) -> pd.Series:
    with closing(sqlite3.connect(":memory:")) as database:
        columns = ", ".join([*map(_name, values), _name(free_name("row", list(values)))])
        database.execute(f"CREATE TABLE rows ({columns})")
        cells = values.astype(object).where(values.notna(), None).itertuples(name=None)
        database.executemany(
            f"INSERT INTO rows VALUES ({'?, ' * values.shape[1]}?)", [(*row[1:], row[0]) for row in cells]
        )
        return pd.Series([name for (name,) in database.execute(f"SELECT {expression} FROM rows")])


def _name(name: str) -> str:
    return '"' + name.replace("\0", "").replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"
