"""Widgets whose value lives in the workspace, so that it survives a change of page and a refresh."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from covey.parameters import Parameter
from pages.server.store import workspace


def control(
    widget: Callable[..., Any], label: str, key: str, value: Any, store: Callable[[Any], object], **options: Any
) -> Any:
    """Show `value`, and pass the user's changes to `store`."""
    sent = st.session_state.setdefault("sent_controls", set())
    if key not in sent or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
        sent.add(key)
    widget(label, key=key, on_change=lambda: store(st.session_state[key]), **options)
    return value


def stop_page() -> NoReturn:
    """After `st.stop` the browser forgets the controls that were not drawn, but Streamlit would not send them again."""
    st.session_state.sent_controls = set()
    st.stop()


def choice(widget: Callable[..., Any], label: str, key: str, default: Any, **options: Any) -> Any:
    """A control that changes only the view. It returns to its default if its value is no longer on offer."""
    choices = workspace().choices
    value = choices.get(key, default)
    if "options" in options and not isinstance(value, list) and value not in options["options"]:
        value = default
    return control(widget, label, key, value, lambda new: choices.update({key: new}), **options)


def parameter_control(
    declared: Parameter, key: str, value: Any, store: Callable[[Any], object], stops: list[float] | None = None
) -> None:
    """The widget that suits a declared setting. `stops` replace a slider's even steps."""

    def show(widget: Any, value: Any, **options: Any) -> None:
        def take(new: Any) -> None:
            store(tuple(new) if isinstance(new, list) else new)

        control(widget, declared.label, key, value, take, help=declared.help or None, **options)

    def title(each: Any) -> str:
        return declared.options.get(each) or (each == 0 and declared.zero) or f"{each:g}"

    number = int if isinstance(declared.default, int) else float
    low, high, step = number(declared.low), number(declared.high), number(declared.step)
    if isinstance(declared.default, bool):
        show(st.toggle, value)
    elif isinstance(declared.default, tuple):
        show(st.pills, list(value), selection_mode="multi", **named(declared.options))
    elif declared.options and not declared.or_number:
        show(st.selectbox, value, **named(declared.options))
    elif declared.options or declared.zero:
        stops = stops or [round(low + count * step, 6) for count in range(round((high - low) / step) + 1)]
        numbers = sorted({*stops, value} - declared.options.keys())
        show(st.select_slider, value, options=[*declared.options, *numbers], format_func=title)
    else:
        show(st.slider, number(min(value, high)), min_value=low, max_value=high, step=step, format="%g")


def named(titles: Mapping[Any, str]) -> dict[str, Any]:
    """The options of a picker whose values have titles."""
    return {"options": list(titles), "format_func": titles.get}


def lazy_tabs(key: str, tabs: Mapping[str, Callable[[], object]]) -> None:
    """Only the open tab is computed."""
    choices, titles = workspace().choices, list(tabs)
    place = f"{key}: {titles}"
    start = choices[key] if choices.get(key) in titles else titles[0]
    if place not in st.session_state:
        st.session_state[place] = start
    containers = st.tabs(titles, key=place, on_change=lambda: choices.update({key: st.session_state[place]}))
    for container, draw in zip(containers, tabs.values(), strict=True):
        if container.open:
            with container:
                draw()


def editable_table(
    frame: pd.DataFrame, key: str, editable: Sequence[str], store: Callable[[int, str, Any], object], **options: Any
) -> None:
    """Each edit goes to `store` as a row, a column and a value. `frame` must then show it."""
    rounds = st.session_state.setdefault("edit_rounds", {})
    widget_key = f"{key}-{rounds.get(key, 0)}"

    def apply() -> None:
        rounds[key] = rounds.get(key, 0) + 1  # a fresh editor forgets its edits, so they cannot reach another table
        for row, changes in st.session_state[widget_key]["edited_rows"].items():
            for column, value in changes.items():
                store(int(row), column, value)

    fixed = [name for name in frame.columns if name not in editable]
    st.data_editor(frame, key=widget_key, on_change=apply, disabled=fixed, hide_index=True, placeholder="", **options)


def plain_table(frame: pd.DataFrame, **options: Any) -> None:
    st.dataframe(frame, hide_index=True, placeholder="", height="content" if len(frame) <= 16 else 560, **options)


def uploader(label: str, take: Callable[[str, bytes], object], **options: Any) -> None:
    """Passes on a file's name and content. A new key after each upload lets Streamlit drop its own copy."""
    key = f"{label}-{st.session_state.setdefault('uploads', 0)}"

    def receive() -> None:
        if upload := st.session_state[key]:
            st.session_state.uploads += 1
            take(upload.name, upload.getvalue())

    st.file_uploader(label, key=key, on_change=receive, **options)
