"""The ways in which people write numbers and dates.

Numbers and dates each have two conventions, so a column is read under both. A cell that only one
convention can read is evidence for it; a cell that they read differently is in doubt.
"""

import attrs
import polars as pl

from recla_core.data.categories import PLAIN_MARKS

TIME_OF_DAY = "hh:mm"
SPREADSHEET_ERROR = r"^#(div/0|value|ref|num|null|spill|calc)!$|^#name\?$"

_AMOUNT = (
    r"^(?<open>\()?(?<sign>[-+])? ?(?<currency>\p{Sc})? ?(?<inner_sign>-)?"
    r"(?<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:\.$)?)(?<exponent>e[-+]?\d+)?(?<last_sign>-)?"
    r"(?<unit> ?(?:%|\p{Sc}|°?\p{L}[\p{L}/]{0,11}[23]?))?(?<close>\))?$"
)
_CLOCK = r"(?<hour>\d+):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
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
_SHORT_YEAR = pl.col("date").str.extract(r"^\d\d?-\w+-(\d\d)$").cast(pl.Int32, strict=False)
_LAST_SHORT_YEAR = 2049  # As in RFC 5280, a lone 50 is 1950.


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


def folded(cells: pl.Series) -> pl.Series:
    """Return cells in lower case, with plain digits, spaces, dashes and apostrophes."""
    text = cells.fill_null("").str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    return text.str.replace_many(PLAIN_MARKS)


def read_numbers(text: pl.Series) -> tuple[Readings, pl.Series]:
    """Read folded cells with a decimal point and with a decimal comma; also return their units.

    A percentage is read as a fraction, as a workbook stores it, and a time as hours.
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
        clock = text.str.extract_groups(f"^(?<sign>-?){_CLOCK}$").struct.unnest()
        hours = clock.select(pl.format("{}1", "sign").cast(pl.Float64) * _seconds() / 3600)[:, 0]
        point, comma = point.fill_null(hours), comma.fill_null(hours)
        units = units.zip_with(hours.is_null(), pl.Series([TIME_OF_DAY]))
    return Readings(point, comma), units


def read_dates(text: pl.Series, century: int = 2000) -> Readings:
    """Read folded cells with the day first and with the month first.

    A month is its first day. A time stays as written, whatever its zone, so that its hour is true.
    A year of two digits falls in the hundred years from `century`.
    """
    date = pl.col("date")
    year = century + (_SHORT_YEAR - century) % 100
    parts = _date_parts(text).with_columns(
        date=pl.coalesce(date.str.head(-2) + year.cast(pl.String), date)
    )

    def parse(layout: str) -> pl.Expr:
        return date.str.to_date(layout, strict=False).cast(pl.Datetime("us"))

    def reading(order: str) -> pl.Expr:
        return (
            pl.when(date.str.contains(r"^\d{4}"))
            .then(parse("%Y-%m-%d"))
            .otherwise(pl.coalesce(parse(f"{order}-%Y"), parse("%d-%B-%Y"), parse("%B-%d-%Y")))
        )

    time = pl.duration(microseconds=(1e6 * _seconds()).round().cast(pl.Int64, strict=False))
    time = pl.when(_seconds() <= 24 * 3600).then(time)
    return Readings(*parts.select(day=reading("%d-%m") + time, month=reading("%m-%d") + time))


def short_years(text: pl.Series) -> list[int]:
    """Return, in order, the years that folded dates write with two digits."""
    short = text.filter(~text.str.contains(r"^\d{4}"))
    return _date_parts(short).select(_SHORT_YEAR.drop_nulls().unique().sort())[:, 0].to_list()


def century_of(years: list[int]) -> int:
    """Return the first of the hundred years that keep these short years closest together."""
    following = [*years[1:], years[0] + 100]
    gap, last = max((after - year, year) for year, after in zip(years, following, strict=True))
    return _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - last) % 100 + gap // 2 - 99


def _date_parts(text: pl.Series) -> pl.DataFrame:
    """Split cells into the groups of `_CLOCK`, and a date whose words are joined by dashes."""
    for month, first_day in _FIRST_OF_MONTH.items():
        text = text.str.replace(month, first_day)
    parts = text.str.extract_groups(_MOMENT).struct.unnest()
    shaped = pl.when(pl.col("date").str.contains(_DATE_SHAPE)).then("date")
    words = shaped.str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1").str.replace(r"sept\b", "sep")
    return parts.with_columns(date=words.str.extract_all(r"\d+|[a-z]+").list.join("-"))


def _seconds() -> pl.Expr:
    """Return the seconds since midnight from the groups of `_CLOCK`, if a clock could show them."""
    hour, minute, second = (
        pl.col(name).cast(pl.Float64, strict=False).fill_null(0)
        for name in ("hour", "minute", "second")
    )
    of_day = (hour % 12 + 12 * (pl.col("half") == "pm")).fill_null(hour)
    on_clock = (minute < 60) & (second < 61)
    return pl.when(on_clock).then(3600 * of_day + 60 * minute + second)
