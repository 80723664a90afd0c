"""The kinds of column. Each is one module, behind the interface in `base`, with a line in `registry`."""
