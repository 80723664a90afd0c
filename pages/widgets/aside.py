"""Set rows aside, and bring them back."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey.analysis.way_back import go_back, set_aside
from covey.wording import counted
from pages.server.workspace import Shown
from pages.widgets.actions import act, current_work, once_button


def set_aside_button(label: str, shown: Shown, number: int, rows: Callable[[], np.ndarray], **options: Any) -> None:
    """`rows` marks those to leave out, for the button of the cluster `number`."""
    once_button(label, (shown.result.key, number), lambda: act(set_aside, shown.result, rows()), **options)


def bring_back_button(shown: Shown | None) -> None:
    """It is there even where the rows that are left give no result."""
    aside = current_work().recipe.aside
    if not aside:
        return
    rows = "Rows"
    if shown:
        whole = shown.result.prepared.whole
        rows = counted(len(whole) - len(shown.labels), "row" if len(whole) == whole.whole_rows else "sampled row")
    about = "Your links and names come along. Rows that are set aside stay in every export, with the cluster -2."
    once_button(f"{rows} set aside: go back", aside, lambda: act(go_back), icon=":material/arrow_back:", help=about)
