"""The paths that Covey adds to Streamlit's. Behind a reverse proxy, they start with its sub-path."""

import streamlit as st

BASE_PATH = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
PLOTLY_PATH = f"{BASE_PATH}/covey/plotly.min.js"
EXPORT_PATH = f"{BASE_PATH}/covey/export/"
