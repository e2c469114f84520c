"""The ways in which people write numbers, dates and names.

Numbers and dates each have two conventions, so a column is read under both. A cell that only one
convention can read is evidence for it; a cell that they read differently is in doubt.
"""

import attrs
import polars as pl

GAPS = ["", "-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "none", "null", "#n/a"]
TIME_OF_DAY = "hh:mm"
SPREADSHEET_ERROR = r"^#(div/0|value|ref|num|null|spill|calc)!$|^#name\?$"

_AMOUNT = (
    r"^(?<open>\()?(?<sign>[-+])? ?(?<currency>\p{Sc})? ?(?<inner_sign>-)?"
    r"(?<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?<exponent>e[-+]?\d+)?(?<last_sign>-)?"
    r"(?<unit> ?(?:%|\p{Sc}|°?\p{L}[\p{L}/]{0,11}[23]?))?(?<close>\))?$"
)
_CLOCK = r"(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
_MOMENT = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>.+?)"
    rf"(?:(?:t|,? ){_CLOCK} ?(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?)?$"
)
_FIRST_OF_MONTH = {
    r"^([12]\d{3})[-/](\d\d)$": "${1}-${2}-01",
    r"^(\d\d?)[-/]([12]\d{3})$": "${2}-${1}-01",
    r"^([a-z]{3,9})(?:[- /.,]*([12]\d{3})|(?:-| ?')(\d\d))$": "1 ${1} ${2}${3}",
}
_DATE_SHAPE = (
    r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
    r"|\d\d?(?:st|nd|rd|th|\.)?[- /]?[a-z]{3,9}[- /.,]*(?:\d\d){1,2}"
    r"|[a-z]{3,9}\.?[- ]\d\d?(?:st|nd|rd|th)?[- ,]+\d{4})$"
)


@attrs.frozen
class Readings:
    """A column's values under each convention, with null where that one can't read a cell."""

    first: pl.Series
    second: pl.Series

    @property
    def readable(self) -> pl.Series:
        """Which cells at least one convention reads."""
        return self.first.is_not_null() | self.second.is_not_null()

    @property
    def doubtful(self) -> pl.Series:
        """Which cells the two read differently."""
        return (self.first != self.second).fill_null(False)

    @property
    def evidence(self) -> set[int]:
        """The conventions, 0 and 1, that some cell needs."""
        pairs = enumerate([(self.first, self.second), (self.second, self.first)])
        return {n for n, (own, other) in pairs if (own.is_not_null() & other.is_null()).any()}

    def values(self, convention: int) -> pl.Series:
        """Read the doubtful cells by one convention, and the others in the one way possible."""
        own, other = (self.second, self.first) if convention else (self.first, self.second)
        return own.fill_null(other)


def tidy(cells: pl.Series) -> pl.Series:
    """Remove differences that nobody can see. An empty cell becomes null."""
    text = cells.str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)
    return text.str.strip_chars(" \t\r\n\0\u200b\u3000").replace("", None)


def folded(cells: pl.Series) -> pl.Series:
    """Return cells in lower case, with plain digits, spaces, dashes and apostrophes."""
    text = cells.fill_null("").str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    return text.str.replace_many(list("\u2212\u2013\u2014\u2019\0"), [*"---'", ""])


def loosely(cells: pl.Series) -> pl.Series:
    """Return a key that spellings of one name or category share, such as "Oslo." and "OSLO"."""
    key = folded(cells).str.replace_all(r"\s+", " ").str.strip_prefix("'")
    return key.str.replace(r"^0*(\d+)(?:\.0*)?$|^(.+)\.$", "${1}${2}")


def read_numbers(text: pl.Series) -> tuple[Readings, pl.Series]:
    """Read folded cells with a decimal point and with a decimal comma; also return their units.

    A percentage is read as a fraction, as a workbook stores it, and a time of day as hours.
    """
    parts = text.replace({"true": "1", "false": "0"}).str.extract_groups(_AMOUNT).struct.unnest()
    digits = pl.col("digits")
    signs = pl.concat_str("open", "sign", "inner_sign", "last_sign", ignore_nulls=True)
    sign = signs.replace_strict({"": 1, "+": 1, "-": -1, "(": -1}, default=None)
    balanced = pl.col("open").is_null() == pl.col("close").is_null()
    # Moving the point gives the very number that a workbook stores; dividing by 100 may not.
    power = pl.col("exponent").str.slice(1).cast(pl.Int64, strict=False).fill_null(0)
    is_percentage = pl.col("unit").str.ends_with("%")
    exponent = pl.when(is_percentage).then(pl.format("e{}", power - 2)).otherwise("exponent")

    def reading(mark: str, group: str) -> pl.Expr:
        # Groups of three, or of two and then three as in India.
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+"
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}" * (group == ",")
        fits = digits.str.contains(rf"^(?:\d*|{grouped})(?:[{mark}]\d*)?$")
        plain = digits.str.replace_all(f"[{group}' ]", "").str.replace(mark, ".", literal=True)
        number = pl.concat_str(plain, exponent, ignore_nulls=True).cast(pl.Float64, strict=False)
        grouped_power = pl.col("exponent").is_not_null() & digits.str.contains(group, literal=True)
        return pl.when(fits & balanced & ~grouped_power).then(sign * number)

    unit = pl.concat_str("currency", "unit", ignore_nulls=True)
    point, comma, units = parts.select(point=reading(".", ","), comma=reading(",", "."), unit=unit)
    if text.str.contains(":", literal=True).any():
        clock = text.str.extract_groups(f"^{_CLOCK}$").struct.unnest()
        hours = clock.select(pl.when(pl.col("hour").is_not_null()).then(_seconds() / 3600))[:, 0]
        point, comma = point.fill_null(hours), comma.fill_null(hours)
        units = units.zip_with(hours.is_null(), pl.Series([TIME_OF_DAY]))
    return Readings(point, comma), units


def read_dates(text: pl.Series) -> Readings:
    """Read folded cells with the day first and with the month first.

    A month is its first day. A time stays as written, whatever its zone, so that its hour is true.
    """
    for month, first_day in _FIRST_OF_MONTH.items():
        text = text.str.replace(month, first_day)
    parts = text.str.extract_groups(_MOMENT).struct.unnest()
    shaped = pl.when(pl.col("date").str.contains(_DATE_SHAPE)).then("date")
    words = shaped.str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1").str.replace(r"sept\b", "sep")
    parts = parts.with_columns(date=words.str.extract_all(r"\d+|[a-z]+").list.join("-"))
    date = pl.col("date")

    def parse(layout: str) -> pl.Expr:
        return date.str.to_date(layout, strict=False).cast(pl.Datetime("us"))

    def reading(order: str) -> pl.Expr:
        return (
            pl.when(date.str.contains(r"^\d{4}"))
            .then(parse("%Y-%m-%d"))
            .when(date.str.contains(r"\d{4}$"))
            .then(pl.coalesce(parse(f"{order}-%Y"), parse("%d-%B-%Y"), parse("%B-%d-%Y")))
            .otherwise(pl.coalesce(parse(f"{order}-%y"), parse("%d-%B-%y")))
        )

    time = pl.duration(microseconds=(1e6 * _seconds()).round().cast(pl.Int64))
    return Readings(*parts.select(day=reading("%d-%m") + time, month=reading("%m-%d") + time))


def _seconds() -> pl.Expr:
    """Return the seconds since midnight from the groups of `_CLOCK`, if a clock could show them."""
    hour, minute, second = (
        pl.col(name).cast(pl.Float64, strict=False).fill_null(0)
        for name in ("hour", "minute", "second")
    )
    of_day = (hour % 12 + 12 * (pl.col("half") == "pm")).fill_null(hour)
    on_clock = (hour <= 24) & (minute < 60) & (second < 61)
    return pl.when(on_clock).then(3600 * of_day + 60 * minute + second)
