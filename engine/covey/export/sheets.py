"""The sheets that follow the rows in a workbook: the overview, the profiles and the settings."""

from collections.abc import Mapping

import pandas as pd

from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.profiles import profile_frame, profiles_of
from covey.analysis.judging.comparisons import describe
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.work.answer import Answer
from covey.data.preparing.roles import ROLES
from covey.export.workbook import Sheet
from covey.wording import plural

_PERCENT, _AMOUNT = "0.0%", "#,##0.00"
_MOST_COLUMNS = 1000


def sheets_of(answer: Answer) -> list[Sheet]:
    names = answer.names()
    return [_overview(answer, names), _profiles(answer, names), _settings(answer)]


def _overview(answer: Answer, names: Mapping[int, str]) -> Sheet:
    overview = overview_of(answer)
    frame = overview.frame(names).reset_index()
    rates = tuple(f"{each.quantity.title}, 95%" for each in overview.figures if each.quantity.is_rate)

    def pattern(row: int, column: int) -> str:
        title = frame.columns[column]
        if title == "share" or title.endswith((", rate", ", share of total")) or title.startswith(rates):
            return _PERCENT
        return "#,##0" if title in ("cluster", "rows") else _AMOUNT

    return Sheet("Overview", frame, pattern)


def _profiles(answer: Answer, names: Mapping[int, str]) -> Sheet:
    frame = profile_frame(profiles_of(answer.result), answer.numbers)
    frame = frame.rename(columns=lambda each: "All rows" if each == "all" else f"{each}: {names[each]}").reset_index()
    is_share = (frame["statistic"] == "share").tolist()
    return Sheet("Profiles", frame, lambda row, column: _PERCENT if is_share[row] else _AMOUNT)


def _settings(answer: Answer) -> Sheet:
    result, prepared = answer.result, answer.result.prepared
    rows: list[tuple[str, object]] = [
        ("File", prepared.file.name),
        ("Rows in the file", prepared.file.whole_rows),
        (f"Clustered {plural(prepared.whole.noun)}", len(prepared.table)),
        ("Clusters", result.k),
        ("Verdict", verdict_of(result).in_words()),
        ("Method", describe(result.recipe)),
        ("Seed", result.recipe.seed),
        *(("Preparation", note) for note in prepared.notes()),
    ]
    if summary := prepared.units.summary:
        rows += [(f"Summary: {each.title}", summary.meaning(each)) for each in summary.measures]
    roles = list(prepared.preparation.roles_.items())[:_MOST_COLUMNS]
    rows += [(f"Column: {name}", f"{ROLES[each.role]}. {each.reason}.") for name, each in roles]
    return Sheet("Settings", pd.DataFrame(rows, columns=["Setting", "Value"]))
