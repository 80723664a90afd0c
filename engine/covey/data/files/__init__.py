"""From a file's bytes to a grid of cells, and the header and rows in that grid."""
