"""The method picker and its sliders, made from the registry."""

from dataclasses import replace
from typing import Any

import streamlit as st

from covey.analysis.pipeline.run import Prepared
from covey.analysis.work.work import Work
from covey.methods.registry import METHODS
from covey.parameters import Parameter, parameters_of, published_settings
from pages.server.store import workspace
from pages.widgets.actions import act, act_button, current_work
from pages.widgets.controls import control, named, parameter_control


def method_controls(prepared: Prepared) -> None:
    recipe = current_work().recipe
    method = METHODS[recipe.method]
    titles = {name: ": ".join(filter(None, [each.title, each.purpose])) for name, each in METHODS.items()}
    control(st.selectbox, "Method", "method", recipe.method, use_method, **named(titles))
    st.caption(method.summary)
    declared, published = parameters_of(method), published_settings(method)
    for name, each in declared.items():
        if each.has_control and not each.rare:
            _setting_control(name, each, prepared)
    if published:
        is_published = all(
            recipe.settings.get(name, declared[name].default) == value for name, value in published.items()
        )
        about = "Run the method as its paper prints it, without Covey's repairs."
        control(st.toggle, "As published", "published", is_published, _use_published, help=about)
    with st.expander("More"):
        for name, each in declared.items():
            if each.rare:
                _setting_control(name, each, prepared)
        about = "The same seed gives the same result. Try another to see how much is luck."
        seed = recipe.seed
        control(
            st.number_input,
            "Seed",
            "seed",
            seed,
            lambda new: act(Work.edit, seed=new),
            min_value=0,
            max_value=2**31,
            help=about,
        )
        act_button("Reset the settings", lambda work: work.edit(settings={}), disabled=not recipe.settings)


def use_method(method: str) -> None:
    shown = workspace().shown
    is_of_this_table = shown is not None and shown.work.source == current_work().source
    act(Work.use_method, method, shown.result.k if shown and is_of_this_table else None)


def _setting_control(name: str, declared: Parameter, prepared: Prepared) -> None:
    recipe = current_work().recipe
    value = recipe.settings.get(name, declared.default)

    def store(new: Any) -> None:
        act(Work.change_settings, **{name: new})

    if declared.counts_rows:
        rows = int(len(prepared.X) * declared.share_of_rows)
        declared = replace(declared, high=max(declared.low + declared.step, min(declared.high, rows)))
    radii = [float(f"{prepared.radius * 2 ** (step / 6):.2g}") for step in range(-18, 31) if declared.is_distance]
    parameter_control(declared, f"{recipe.method}-{name}", value, store, [0.0, *radii] if radii else None)
    if radii:
        st.session_state.beside_radius = st.container()


def _use_published(wanted: bool) -> None:
    method = METHODS[current_work().recipe.method]
    declared = parameters_of(method)
    settings = {name: value if wanted else declared[name].default for name, value in published_settings(method).items()}
    act(Work.change_settings, **settings)
