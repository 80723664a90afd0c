"""The clustering methods, a module or package each, and their registry."""
