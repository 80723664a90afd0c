"""Known clusters for new rows, and who moved between them."""
