"""What a user can settle about a table file."""

import attrs

from recla_core.data.conventions import DATE_ORDERS, DECIMALS


@attrs.frozen(kw_only=True)
class Options:
    """The keywords that `read_table` describes."""

    header: bool | None = None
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
        if not isinstance(self.header, bool | None):
            raise ValueError(f"header must be True, False or None, not {self.header!r}.")
