"""The method picker and its sliders, made from the registry."""

from typing import Any

import streamlit as st

from covey.analysis.run import Prepared
from covey.methods.parameters import Parameter, parameters_of, published_settings
from covey.methods.registry import METHODS
from pages.widgets.controls import control, named
from pages.widgets.store import workspace


def method_controls(prepared: Prepared) -> None:
    space = workspace()
    method = METHODS[space.recipe.method]
    titles = {name: each.title for name, each in METHODS.items()}
    control(st.selectbox, "Method", "method", space.recipe.method, space.use_method, **named(titles))
    st.caption(method.summary)
    declared, published = parameters_of(method), published_settings(method)
    for name, each in declared.items():
        if not each.rare:
            setting_control(name, each, prepared)
    if published:
        is_published = all(
            space.recipe.settings.get(name, declared[name].default) == value for name, value in published.items()
        )
        about = "Run the method as its paper prints it, without Covey's repairs."
        control(st.toggle, "As published", "published", is_published, _use_published, help=about)
    with st.expander("More"):
        for name, each in declared.items():
            if each.rare:
                setting_control(name, each, prepared)
        about = "The same seed gives the same result. Try another to see how much is luck."
        seed = space.recipe.seed
        control(
            st.number_input,
            "Seed",
            "seed",
            seed,
            lambda new: space.edit(seed=new),
            min_value=0,
            max_value=2**31,
            help=about,
        )
        st.button("Reset the settings", on_click=lambda: space.edit(settings={}), disabled=not space.recipe.settings)


def setting_control(name: str, declared: Parameter, prepared: Prepared) -> None:
    space = workspace()
    value = space.recipe.settings.get(name, declared.default)

    def show(widget: Any, value: Any, **options: Any) -> None:
        def store(new: Any) -> None:
            workspace().change_settings({name: tuple(new) if isinstance(new, list) else new})

        control(widget, declared.label, f"{space.recipe.method}-{name}", value, store, help=declared.help, **options)

    def title(each: Any) -> str:
        return declared.options.get(each) or (each == 0 and declared.zero) or f"{each:g}"

    number = int if isinstance(declared.default, int) else float
    high = (
        max(declared.low + declared.step, min(declared.high, len(prepared.X)))
        if declared.counts_rows
        else declared.high
    )
    if isinstance(value, bool):
        show(st.toggle, value)
    elif isinstance(value, tuple):
        show(st.pills, list(value), selection_mode="multi", **named(declared.options))
    elif declared.options and not declared.or_number:
        show(st.selectbox, value, **named(declared.options))
    elif declared.is_distance:
        radii = {float(f"{prepared.radius * 2 ** (step / 6):.2g}") for step in range(-18, 31)}
        show(st.select_slider, value, options=sorted({0.0, value, *radii}), format_func=title)
        st.session_state.beside_radius = st.container()
    elif declared.options or declared.zero:
        steps = [
            number(round(declared.low + step * declared.step, 6))
            for step in range(round((high - declared.low) / declared.step) + 1)
        ]
        show(
            st.select_slider, value, options=list(dict.fromkeys([*declared.options, *steps, value])), format_func=title
        )
    else:
        show(
            st.slider,
            number(min(value, high)),
            min_value=number(declared.low),
            max_value=number(high),
            step=number(declared.step),
        )


def _use_published(wanted: bool) -> None:
    method = METHODS[workspace().recipe.method]
    declared = parameters_of(method)
    workspace().change_settings(
        {name: value if wanted else declared[name].default for name, value in published_settings(method).items()}
    )
