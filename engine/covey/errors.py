"""The one error that Covey raises for bad input."""


class CoveyError(ValueError):
    """Bad input, with a message that a user can act on.

    Examples
    --------
    >>> try:
    ...     covey.make_shapes(rows=0)
    ... except covey.CoveyError:
    ...     print("Refused")
    Refused
    """
