"""Set rows aside, and bring them back."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey.analysis.work.way_back import go_back, set_aside
from covey.wording import counted
from pages.server.workspace import Shown
from pages.widgets.actions import act, current_work, once_button
from pages.widgets.text import safe


def set_aside_button(label: str, shown: Shown, number: int, rows: Callable[[], np.ndarray], **options: Any) -> None:
    """`rows` marks those to leave out, for the button of the cluster `number`."""
    once_button(label, (shown.result.key, number), lambda: act(set_aside, shown.result, rows()), **options)


def bring_back_button(shown: Shown | None) -> None:
    """It is there even where the rows that are left give no result."""
    work = current_work()
    aside, keep = work.recipe.aside, work.recipe.keep
    if not aside:
        return
    rows = "Rows"
    if shown:
        whole = shown.result.prepared.whole
        rows = counted(len(whole) - len(shown.labels), whole.noun if len(whole) == whole.whole_rows else "sampled row")
    about = "Your links and names come along. Rows that are set aside stay in every export, with the cluster -2."
    if keep and (not work.way_back or work.way_back[-1].keep != keep):
        about = f"{safe(keep[-1].in_words())}. {about}"
        rows = "Rows" if rows.startswith("0 ") else rows
    once_button(
        f"{safe(rows)} set aside: go back",
        (aside, keep),
        lambda: act(go_back),
        icon=":material/arrow_back:",
        help=about,
    )
