"""The arguments that the public scores share, as `help()` describes them."""

ARGUMENTS = {
    "X": ("array of shape (rows, columns)", "The prepared rows."),
    "labels": ("array of int", "Each row's cluster, with -1 for noise."),
    "reference": ("array", "Each row's known class."),
    "sample_size": ("int, optional", "Score only this many random rows."),
    "random_state": ("int or None", "The seed of that sample."),
}
