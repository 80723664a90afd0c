"""Choose a table: an upload, a sample or the generator."""

from dataclasses import replace
from typing import Any

import streamlit as st

from covey.data.sources import SAMPLES, File, Generated, Sample
from pages.widgets.controls import control, named, uploader
from pages.widgets.store import workspace

_ROWS = [200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000]
_SLIDERS: dict[str, tuple[str, str, Any, Any, Any]] = {
    "columns": ("Columns", "", 1, 50, 1),
    "k": ("Clusters", "", 1, 60, 1),
    "separation": ("Separation", "The least distance between centres, in standard deviations.", 1.0, 12.0, 0.5),
    "imbalance": ("Imbalance", "How many times larger the largest cluster is than the smallest.", 1.0, 20.0, 0.5),
    "noise": ("Noise", "The share of rows that belong to no cluster.", 0.0, 0.5, 0.01),
}


def source_controls() -> None:
    space = workspace()
    source = space.incoming[0] if space.incoming else space.source
    about = "CSV, TSV or TXT (gzipped too), Excel, Parquet or a saved project. It stays on Covey's computer."
    uploader("Upload your table", lambda name, data: space.offer(File(name, data)), help=about)
    titles = {name: each.title for name, each in SAMPLES.items()} | {"generated": "Generate your own"}
    picked = source.sample if isinstance(source, Sample) else "generated" if isinstance(source, Generated) else None
    control(st.selectbox, "Or try a sample", "sample", picked, _take_sample, placeholder="Choose one", **named(titles))
    if isinstance(source, Sample):
        st.caption(SAMPLES[source.sample].about)
    elif isinstance(source, Generated):
        _generator_controls(source)


def _take_sample(name: str | None) -> None:
    if name:
        workspace().offer(Generated() if name == "generated" else Sample(name))


def _generator_controls(source: Generated) -> None:
    def field(widget: Any, name: str, label: str, **options: Any) -> None:
        value = getattr(source, name)
        control(
            widget,
            label,
            f"generated-{name}",
            value,
            lambda new: workspace().offer(replace(source, **{name: new})),
            **options,
        )

    st.caption("Round Gaussian clusters, like DS1 to DS5 of the RSPCE paper.")
    field(st.select_slider, "rows", "Rows", options=_ROWS, format_func="{:,}".format)
    for name, (label, about, low, high, step) in _SLIDERS.items():
        field(st.slider, name, label, help=about or None, min_value=low, max_value=high, step=step)
    field(st.number_input, "random_state", "Seed", min_value=0, max_value=2**31)
