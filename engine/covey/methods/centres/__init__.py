"""k-means, its relatives, and the parts that they share."""
