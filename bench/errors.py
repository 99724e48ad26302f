"""The benchmark's one error."""


class BenchError(Exception):
    """Something went wrong, so there is no figure. The text is for the user."""
