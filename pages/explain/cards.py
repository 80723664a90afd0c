"""A card per cluster."""

from hashlib import sha256

import numpy as np
import streamlit as st

from covey.analysis.describing.explanation import Explanation, members_of
from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.rows import row_cells
from covey.analysis.describing.stability import Stability
from covey.analysis.work.work import Work
from covey.export.html import BAR_NOTE, outcomes_in_words, traits_table
from covey.figures.style import colour_of
from covey.wording import counted, listed, share
from pages.server.workspace import Shown
from pages.widgets.actions import act
from pages.widgets.aside import set_aside_button
from pages.widgets.controls import choice, control, plain_table
from pages.widgets.text import safe

_PER_PAGE = 12
_MOST_MEMBERS, _TYPICAL_ROWS = 20, 5


def cards(shown: Shown, explanation: Explanation, stability: Stability | None) -> None:
    order, names = np.argsort(shown.numbers).tolist(), shown.names()
    st.caption(f"Click a name to change it. {BAR_NOTE}")
    if noise := int((shown.labels < 0).sum()):
        set_aside_button(f"Set aside the {counted(noise, 'row')} of noise", shown, -1, lambda: shown.labels < 0)
    if len(order) > _PER_PAGE:
        starts = {"options": list(range(0, len(order), _PER_PAGE)), "format_func": lambda start: f"From number {start}"}
        order = order[choice(st.selectbox, "Clusters", "cards from", 0, width=200, **starts) :][:_PER_PAGE]
    for start in range(0, len(order), 2):
        for column, cluster in zip(st.columns(2), order[start : start + 2], strict=False):
            with column, st.container(border=True, height="stretch", gap="xsmall"):
                _card(shown, explanation, cluster, names, stability)


def _card(
    shown: Shown, explanation: Explanation, cluster: int, names: dict[int, str], stability: Stability | None
) -> None:
    number, size = int(shown.numbers[cluster]), shown.result.sizes[cluster]

    def rename(name: str) -> None:
        act(Work.rename, shown, number, name)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        colour = colour_of(shown.numbering.colours[cluster])
        st.html(f'<span class="covey-badge" style="background: {colour}">{number}</span>', width="content")
        options = {"label_visibility": "collapsed", "max_chars": 120, "icon": ":material/edit:"}
        key = f"name-{number}-{sha256(shown.result.key.encode()).hexdigest()[:16]}"  # typing reaches no other rows
        control(st.text_input, f"Name of cluster {number}", key, names[number][:120], rename, **options)
    holds, overview = "Checking stability…" if stability is None else stability.in_words(cluster), overview_of(shown)
    about = "Stability is the mean Jaccard similarity with the best match, over ten runs on random subsets."
    st.markdown(
        f"**{safe(counted(size, overview.noun))}** ({share(size / overview.sizes.sum())}) · {holds}", help=about
    )
    if outcomes := outcomes_in_words(overview, number):
        st.markdown(f"**{safe(outcomes)}**")
    if lines := explanation.highlights[cluster]:
        st.html(traits_table(lines, colour))
    else:
        st.markdown(
            "Near the average on every column."
            if shown.result.k > 1
            else "There is no other cluster to compare it with."
        )
    if members := members_of(shown.result, cluster):
        st.markdown(f"**Members:** {safe(listed(members, _MOST_MEMBERS))}.")
    rule = explanation.rules.get(cluster)
    if rule and shown.result.k > 1:
        st.caption(f"**Rule:** {safe(rule.text)}. {rule.in_words()}")
        if rule.warning:
            st.warning(safe(rule.warning))
    with st.container(horizontal=True, gap="xsmall"):
        typical = st.popover("All members" if members else "Typical rows", key=f"typical-{number}", on_change="rerun")
        if typical.open:
            with typical:
                rows = explanation.typical[cluster][: None if members else _TYPICAL_ROWS]
                plain_table(row_cells(shown.result.prepared, rows, 60), width=700)
        is_all = size >= len(shown.labels) - 1
        set_aside_button("Cluster it again", shown, number, lambda: shown.labels != number, disabled=size < 4 or is_all)
        set_aside_button("Set aside", shown, number, lambda: shown.labels == number, disabled=is_all)
