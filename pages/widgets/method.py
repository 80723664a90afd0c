"""The method picker and its sliders, made from the registry."""

from dataclasses import replace
from typing import Any

import streamlit as st

from covey.analysis.run import Prepared
from covey.methods.registry import METHODS
from covey.parameters import Parameter, parameters_of, published_settings
from pages.widgets.controls import control, named, parameter_control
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
            _setting_control(name, each, prepared)
    if published:
        is_published = all(
            space.recipe.settings.get(name, declared[name].default) == value for name, value in published.items()
        )
        about = "Run the method as its paper prints it, without Covey's repairs."
        control(st.toggle, "As published", "published", is_published, _use_published, help=about)
    with st.expander("More"):
        for name, each in declared.items():
            if each.rare:
                _setting_control(name, each, prepared)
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


def _setting_control(name: str, declared: Parameter, prepared: Prepared) -> None:
    recipe = workspace().recipe
    value = recipe.settings.get(name, declared.default)

    def store(new: Any) -> None:
        workspace().change_settings({name: new})

    if declared.counts_rows:
        declared = replace(declared, high=max(declared.low + declared.step, min(declared.high, len(prepared.X))))
    radii = [float(f"{prepared.radius * 2 ** (step / 6):.2g}") for step in range(-18, 31) if declared.is_distance]
    parameter_control(declared, f"{recipe.method}-{name}", value, store, [0.0, *radii] if radii else None)
    if radii:
        st.session_state.beside_radius = st.container()


def _use_published(wanted: bool) -> None:
    method = METHODS[workspace().recipe.method]
    declared = parameters_of(method)
    workspace().change_settings(
        {name: value if wanted else declared[name].default for name, value in published_settings(method).items()}
    )
