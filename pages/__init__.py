"""All Streamlit code: a module per page."""
