"""How the reading of a table reports what it did."""

import warnings


class TableWarning(UserWarning):
    """A table was read, but some of it was left out or reinterpreted."""


def note(message: str) -> None:
    """Tell the user what the reader did."""
    warnings.warn(message, TableWarning, stacklevel=2)
