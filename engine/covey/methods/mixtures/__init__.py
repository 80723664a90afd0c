"""Gaussian mixtures: the estimator, and the quick fits that searches use."""
