"""Nearest neighbours, their graph, and what is read from it."""
