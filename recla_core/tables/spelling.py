"""The ways in which people write numbers, dates and names.

Numbers and dates each have two conventions, so a column is read under both. A cell that only one
convention can read is evidence for it; a cell that they read differently is in doubt.
"""

import attrs
import polars as pl

GAPS = ["", "-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "none", "null", "#n/a"]
SPREADSHEET_ERROR = r"^#(div/0|value|ref|num|null|spill|calc)!$|^#name\?$"

_AMOUNT = (
    r"^(?<open>\()?(?<sign>[-+])? ?(?<currency>\p{Sc})? ?(?<inner_sign>-)?"
    r"(?<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?<exponent>e[-+]?\d+)?(?<last_sign>-)?"
    r"(?<unit> ?(?:%|\p{Sc}|°?\p{L}[\p{L}/]{0,11}[23]?))?(?<close>\))?$"
)
_MOMENT = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>.+?)"
    r"(?:(?:t|,? )(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?<east>[-+])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?)?$"
)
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
    """Read folded cells with a decimal point and with a decimal comma; also return their units."""
    parts = text.replace({"true": "1", "false": "0"}).str.extract_groups(_AMOUNT).struct.unnest()
    digits = pl.col("digits")
    signs = pl.concat_str("open", "sign", "inner_sign", "last_sign", ignore_nulls=True)
    sign = signs.replace_strict({"": 1, "+": 1, "-": -1, "(": -1}, default=None)
    balanced = pl.col("open").is_null() == pl.col("close").is_null()

    def reading(mark: str, group: str) -> pl.Expr:
        # Groups of three, or of two and then three as in India.
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+"
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}" * (group == ",")
        fits = digits.str.contains(rf"^(?:\d*|{grouped})(?:[{mark}]\d*)?$")
        plain = digits.str.replace_all(f"[{group}' ]", "").str.replace(mark, ".", literal=True)
        number = pl.concat_str(plain, "exponent", ignore_nulls=True).cast(pl.Float64, strict=False)
        grouped_power = pl.col("exponent").is_not_null() & digits.str.contains(group, literal=True)
        return pl.when(fits & balanced & ~grouped_power).then(sign * number)

    unit = pl.concat_str("currency", "unit", ignore_nulls=True)
    point, comma, units = parts.select(point=reading(".", ","), comma=reading(",", "."), unit=unit)
    return Readings(point, comma), units


def read_dates(text: pl.Series) -> Readings:
    """Read folded cells with the day first and with the month first, as moments in UTC."""
    parts = text.str.extract_groups(_MOMENT).struct.unnest()
    shaped = pl.when(pl.col("date").str.contains(_DATE_SHAPE)).then("date")
    words = shaped.str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1").str.replace(r"sept\b", "sep")
    parts = parts.with_columns(date=words.str.extract_all(r"\d+|[a-z]+").list.join("-"))
    date = pl.col("date")

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)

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

    afternoon = 12 * (pl.col("half") == "pm")
    hour = (number("hour") % 12 + afternoon).fill_null(number("hour"))
    east = pl.when(pl.col("east") == "-").then(-1).otherwise(1)
    minutes = (
        60 * hour + number("minute") - east * (60 * number("zone_hour") + number("zone_minute"))
    )
    on_clock = (number("hour") <= 24) & (number("minute") < 60) & (number("second") < 61)
    microseconds = pl.when(on_clock).then(1e6 * (60 * minutes + number("second"))).round()
    time = pl.duration(microseconds=microseconds.cast(pl.Int64))
    return Readings(*parts.select(day=reading("%d-%m") + time, month=reading("%m-%d") + time))
