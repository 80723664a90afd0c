"""Change the links other than by clicking: the list, IDs, files and random draws."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from covey.analysis.describing.rows import ids_of, rows_with_ids
from covey.analysis.pipeline.run import Prepared
from covey.analysis.steering.actions import add_links, name_from_column, relink
from covey.analysis.steering.link_files import naming_columns, read_links
from covey.analysis.work.way_back import waiting_links
from covey.analysis.work.work import Work
from covey.constraints.links import Link, random_links
from covey.errors import CoveyError
from covey.export.links import write_links
from covey.wording import counted, listed
from pages.server.store import workspace
from pages.widgets.actions import act, act_button, attempt, current_work
from pages.widgets.controls import choice, control, editable_table, uploader
from pages.widgets.downloads import download


def add(prepared: Prepared, make: Callable[[], Sequence[Link]], kept: tuple[Link, ...] | None = None) -> None:
    """Links that cannot hold are refused whole, and the result stays."""
    steer(lambda work: add_links(work, prepared, make(), kept))


def steer(action: Callable[..., Work], *arguments: object) -> None:
    """Like `act`, but a refusal is shown beside the chart."""
    try:
        attempt(action, *arguments)
    except CoveyError as error:
        st.session_state.refusal = _situation(), f"Not added. {error}"


def refusal() -> str:
    """Why the last links were refused, for as long as the work and the tool stay as they were."""
    situation, reason = st.session_state.get("refusal", (None, ""))
    if situation == _situation():
        return reason
    st.session_state.pop("refusal", None)
    return ""


def _situation() -> tuple[object, ...]:
    work = current_work()
    return work.source.key, work.recipe, work.skipped, workspace().choices.get("tool")


def listing(prepared: Prepared) -> None:
    links = current_work().recipe.links[::-1]
    if waiting := waiting_links(current_work()):
        st.caption(f"Among the rows set aside: {counted(waiting, 'link')}, kept until you go back.")
    elif not links:
        st.caption("No links yet.")
    if not links:
        return
    ids = iter(ids_of(prepared, [row for link in links for row in link.rows[:2]]))
    rows = []
    for link in links:
        shown = [next(ids) for _ in link.rows[:2]]
        if len(link.rows) > 2:
            shown.append(f"{len(link.rows) - 2:,} more")
        kind = f"Named {link.name}" if link.name else "Together" if link.together else "Apart"
        rows.append((False, kind, listed(shown)))

    def delete(row: int, *_: object) -> None:
        act(lambda work: relink(work, prepared, tuple(link for link in work.recipe.links if link != links[row])))

    config = {"Delete": st.column_config.CheckboxColumn(width=70)}
    editable_table(
        pd.DataFrame(rows, columns=["Delete", "Link", "Rows"]),
        "links",
        ["Delete"],
        delete,
        column_config=config,
        width=640,
    )
    act_button("Delete every link", relink, prepared, ())


def by_id(prepared: Prepared) -> None:
    def link(together: bool) -> None:
        ids = [st.session_state.first_id, st.session_state.second_id]
        add(prepared, lambda: [Link(tuple(rows_with_ids(prepared, ids)), together)])

    kind, examples = "ID" if prepared.column_with("id") else "number", ids_of(prepared, [0, 1])
    with st.form("by id", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(f"First row's {kind}", key="first_id", placeholder=examples[0], width=200)
        st.text_input(f"Second row's {kind}", key="second_id", placeholder=examples[1], width=200)
        st.form_submit_button("Link together", on_click=link, args=(True,))
        st.form_submit_button("Keep apart", on_click=link, args=(False,))


def from_column(prepared: Prepared) -> None:
    columns = naming_columns(prepared)
    if not columns:
        st.caption(
            "If a column holds the group of some rows and is blank in the rest, it can name them. None does here."
        )
        return
    st.caption("The filled cells name their rows, and Covey works out the group of the blank ones.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = choice(st.selectbox, "Partly filled column", "naming column", columns[0], options=columns, width=320)
        st.button("Use its names", on_click=steer, args=(name_from_column, prepared, column))


def files(prepared: Prepared) -> None:
    links = current_work().recipe.links
    st.caption(
        "A CSV of three columns: two row IDs (row numbers, if the table has no ID), and “together” or “apart”. "
        "To name a row, give its ID, the name, and “named”."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        uploader(
            "Add links from a file",
            lambda _, data: add(prepared, lambda: read_links(prepared, data)),
            width=360,
            max_upload_size=5,
        )
        download(
            "Download links",
            prepared.table.name,
            "_links.csv",
            lambda file: write_links(prepared, links, file),
            disabled=not links,
        )


def drawn(prepared: Prepared) -> None:
    space, reference = workspace(), prepared.reference
    assert reference is not None
    count, wrong = sum(link.is_drawn for link in current_work().recipe.links), space.choices.get("wrong", 0)

    def draw(count: int, wrong: int) -> None:
        space.choices["wrong"] = wrong
        own = tuple(link for link in current_work().recipe.links if not link.is_drawn)
        add(prepared, lambda: random_links(reference, count, wrong / 100, current_work().recipe.seed), own)

    st.caption("Let the reference labels answer for you, on random pairs of rows.")
    with st.container(horizontal=True, gap="large"):
        control(st.slider, "Random links", "drawn", count, lambda new: draw(new, wrong), min_value=0, max_value=200)
        control(
            st.slider,
            "Wrong answers",
            "wrong",
            wrong,
            lambda new: draw(count, new),
            min_value=0,
            max_value=50,
            step=5,
            format="%d%%",
        )
