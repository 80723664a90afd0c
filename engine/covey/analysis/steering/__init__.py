"""Links and named rows: changing them, importing them, and saying what they did."""
