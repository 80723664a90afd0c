"""The dashboard's navigation."""

import streamlit as st

from pages import cluster, data, steer
from pages.widgets import server
from pages.widgets.frame import run_page


def main() -> None:
    run_page(
        [
            st.Page(data.page, title="Data", icon=":material/table:", url_path="data", default=True),
            st.Page(cluster.page, title="Cluster", icon=":material/scatter_plot:", url_path="cluster"),
            st.Page(steer.page, title="Steer", icon=":material/link:", url_path="steer"),
        ]
    )


app = st.App(main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
