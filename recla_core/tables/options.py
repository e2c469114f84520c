"""What a user can settle about a table file, and how the reader reports what it did."""

import warnings

import attrs

DECIMALS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")

Notation = dict[str, dict[str, str]]
"""For each column, as far as its file showed them: its "unit", and its "decimal" or "dates"."""


class TableWarning(UserWarning):
    """A table was read, but some of it was left out or reinterpreted."""


def note(message: str) -> None:
    """Tell the user what the reader did."""
    warnings.warn(message, TableWarning, stacklevel=2)


@attrs.frozen(kw_only=True)
class Options:
    """The keywords that `read_table` describes."""

    decimal: str | None = None
    dates: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    sheet: str | None = None

    def __attrs_post_init__(self) -> None:
        for name, choices in (("decimal", DECIMALS), ("dates", DATE_ORDERS)):
            if (given := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be {choices[0]!r} or {choices[1]!r}, not {given!r}.")
        if self.separator is not None and len(self.separator) != 1:
            raise ValueError(f"separator must be one character, not {self.separator!r}.")
