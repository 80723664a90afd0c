"""A prepared table on a plane."""
