"""Choose a table: an upload, a sample, the generator or a drawing."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from covey.data.sources.catalogue import SAMPLES, Drawn, File, Generated, Sample
from covey.parameters import parameters_of
from pages.server.store import workspace
from pages.widgets.actions import current_work, offer
from pages.widgets.controls import control, named, parameter_control, uploader

_ROWS = [200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000]
_FIRST_ROWS = 2000


def source_controls() -> None:
    space = workspace()
    source = space.incoming[0] if space.incoming else current_work().source
    about = (
        "CSV, TSV or TXT (gzipped too), Excel, Parquet, SPSS, Stata or a saved project. It stays on Covey's computer."
    )
    uploader("Upload your table", lambda name, data: space.offer(File(name, data)), help=about)
    titles = {name: each.title for name, each in SAMPLES.items()}
    titles |= {"generated": "Generate your own", "drawn": "Draw your own"}

    def picker(picked: str | None) -> None:
        options = named(titles)
        control(st.selectbox, "Or try a sample", "sample", picked, _take_sample, placeholder="Choose one", **options)

    match source:
        case Sample():
            picker(source.sample)
            st.caption(SAMPLES[source.sample].about)
        case Generated():
            picker("generated")
            _generator_controls(source)
        case Drawn():
            picker("drawn")
        case _:
            picker(None)


def _take_sample(name: str | None) -> None:
    if name == "drawn":
        offer(workspace().drawing)
    elif name:
        offer(Generated(_FIRST_ROWS) if name == "generated" else Sample(name))


def _generator_controls(source: Generated) -> None:
    def store(name: str, value: Any) -> None:
        offer(replace(source, **{name: value}))

    declared = parameters_of(source)
    for name, value in ({"shape": source.shape} | source.call()[1]).items():
        show = partial(control, label=declared[name].label, key=name, value=value, store=partial(store, name))
        if name == "rows":
            show(st.select_slider, options=sorted({*_ROWS, value}), format_func="{:,}".format)
        elif name == "random_state":
            show(st.number_input, min_value=0, max_value=2**31)
        elif source.shape != "uniform" or name == "shape":
            parameter_control(declared[name], f"generated-{name}", value, partial(store, name))
