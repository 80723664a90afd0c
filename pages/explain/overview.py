"""Which clusters matter: the findings, one sortable table, and its chart."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.describing.findings import chance_in_words
from covey.analysis.describing.overview import Figures, Overview, overview_of
from covey.analysis.describing.stability import Stability
from covey.data.aspects import Compared
from covey.data.names import distinct_names
from covey.figures.overview import overview_figure
from covey.wording import plural
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, plain_table
from pages.widgets.text import safe

type Column = tuple[str, Any, Any]  # a title, the cells, and how they are shown


def overview_section(shown: Shown, findings: list[str], stability: Stability | None) -> None:
    overview, names = overview_of(shown), shown.names()
    if len(overview.numbers) < 2:
        return
    if findings:
        st.info("  \n".join([f"**{safe(findings[0])}**", *map(safe, findings[1:])]))
    titles, cells, configs = zip(*_columns(overview, names), strict=True)
    frame = pd.DataFrame(dict(zip(distinct_names(list(titles)), cells, strict=True)))
    plain_table(frame, column_config=dict(zip(frame.columns, configs, strict=True)), row_height=30)
    notes = [*map(chance_in_words, overview.figures), stability.k_in_words() if stability else ""]
    if not any(each.is_outcome for each in overview.figures):
        notes.append(
            "To compare the clusters by a result, such as churn, give its column the role Outcome on the Data page."
        )
    st.caption(safe(" ".join(notes)))
    by_title = {each.quantity.title: each for each in overview.figures}
    if by_title:
        title = next(iter(by_title))
        if len(by_title) > 1:
            title = choice(
                st.selectbox, "Chart", "charted", title, options=list(by_title), width=260, label_visibility="collapsed"
            )
        chart(overview_figure(shown, overview, names, by_title[title]), "overview")


def _columns(overview: Overview, names: dict[int, str]) -> list[Column]:
    numbers = overview.numbers.tolist()
    columns: list[Column] = [
        (
            "Cluster",
            [f"{each}: {names[each]}" if each >= 0 else names[each] for each in numbers],
            st.column_config.TextColumn(pinned=True),
        ),
        (plural(overview.noun).capitalize(), overview.sizes, st.column_config.NumberColumn(format="localized")),
        ("Share", overview.shares.round(2), _bar()),
    ]
    for each in overview.figures:
        columns += _of_figures(each)
    for quantity, values in overview.typicals:
        about = "The share." if quantity.is_rate else "The median, unless it is marked as a mean."
        columns.append((quantity.title, *_numbers(quantity, values, about)))
    return columns


def _of_figures(figures: Figures) -> list[Column]:
    quantity, show = figures.quantity, figures.quantity.show
    columns: list[Column] = [
        (quantity.title if quantity.is_rate else f"Mean {quantity.title}", *_numbers(quantity, figures.means))
    ]
    if figures.is_outcome:
        intervals = [
            f"{show(low)} to {show(high)}" if show(low) else ""
            for low, high in zip(figures.lows, figures.highs, strict=True)
        ]
        lift = st.column_config.NumberColumn(format="%.1f×", help="The cluster's value over that of all rows.")
        columns += [("95% interval", intervals, st.column_config.TextColumn()), ("Lift", figures.lifts.round(1), lift)]
    if figures.shares is not None and not quantity.is_rate:
        columns.append((f"Share of {quantity.title}", figures.shares.round(2), _bar()))
    return columns


def _bar() -> Any:
    return st.column_config.ProgressColumn(format="percent", step=0.01, min_value=0, max_value=1)


def _numbers(quantity: Compared, values: np.ndarray, about: str | None = None) -> tuple[np.ndarray, Any]:
    """They are rounded here, since the table would only cut digits off."""
    if quantity.notation.unit == "%":
        return values.round(2), st.column_config.NumberColumn(format="percent", step=0.01, help=about)
    size = np.nanmax(np.abs(values), initial=1e-6)
    digits = int(np.clip(2 - np.floor(np.log10(size)), 0, 8)) if np.nansum(values % 1) else 0
    format = "%d" if quantity.notation.is_year else "localized"
    return values.round(digits), st.column_config.NumberColumn(format=format, step=10.0**-digits, help=about)
