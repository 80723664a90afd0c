"""The evidence for each number of clusters."""
