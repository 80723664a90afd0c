"""The dashboard's navigation."""

import streamlit as st

from pages.server import routes


def main() -> None:
    routes.wait_for_imports()
    from pages import cluster, compare, data, explain, how_many, learn, steer
    from pages.widgets.frame import run_page

    run_page(
        [
            st.Page(data.page, title="Data", icon=":material/table:", url_path="data", default=True),
            st.Page(cluster.page, title="Cluster", icon=":material/scatter_plot:", url_path="cluster"),
            st.Page(how_many.page, title="How many", icon=":material/tag:", url_path="how-many"),
            st.Page(steer.page, title="Steer", icon=":material/link:", url_path="steer"),
            st.Page(compare.page, title="Compare", icon=":material/compare:", url_path="compare"),
            st.Page(explain.page, title="Explain", icon=":material/description:", url_path="explain"),
            st.Page(learn.page, title="Learn", icon=":material/school:", url_path="learn"),
        ]
    )


app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE, lifespan=routes.lifespan)
