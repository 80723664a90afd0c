"""Auto: one pool of candidate clusterings, a learned scorer, and links as evidence."""
