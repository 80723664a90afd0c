"""RSPCE (Mahmud et al., 2023): estimate the clusters of many random blocks, and merge their cluster balls."""
