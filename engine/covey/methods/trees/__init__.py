"""Agglomerative clustering, and trees of merges."""
