"""The one error that Covey raises for bad input."""


class CoveyError(ValueError):
    """Bad input, with a message that a user can act on."""
