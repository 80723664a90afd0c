"""Covering k-means (Zhang et al., 2018): cover the rows with balls, split and merge them, then run Lloyd."""
