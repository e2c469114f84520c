"""Decide whether a column holds numbers, dates or categories, be it from a file or a frame."""

from collections.abc import Iterable

import polars as pl

from recla_core.data.categories import FEW_CATEGORIES, GAPS, MAYBE_A_VALUE, speller
from recla_core.data.notes import note
from recla_core.data.spelling import SPREADSHEET_ERROR, folded, read_dates, read_numbers
from recla_core.text import counted, quoted

STRAY_SHARE = 0.1
"""Up to this share of a column's cells could be mistakes. More are a habit."""
_SAMPLE_SIZE = 10_000


def stored_kind(cells: pl.Series) -> str | None:
    """Return the kind that a column's own type implies, or None for text."""
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Duration):
        return "number"
    if cells.dtype in (pl.Date, pl.Datetime):
        return "date"
    return None if cells.dtype in (pl.String, pl.Null, pl.Time) else "category"


def as_text(cells: pl.Series) -> pl.Series:
    """Return a column as text, with a stored 2.0 as "2"."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        raise TypeError(f"Column {cells.name!r} holds {cells.dtype} values. Leave it out: --drop.")
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.dt.to_string() if cells.dtype == pl.Duration else cells.cast(pl.String)


def plain_numbers(cells: pl.Series) -> pl.Series | None:
    """Return the numbers, if each cell is empty or as a program would write one. This is quick."""
    numbers = cells.cast(pl.Float64, strict=False)
    unread = cells.filter(numbers.is_null())
    return numbers if unread.drop_nulls().is_in(["", "NA", "?"]).all() else None


def is_gap(text: pl.Series) -> pl.Series:
    """Say which folded cells stand for no number or date."""
    return text.is_in(GAPS) | text.str.contains(SPREADSHEET_ERROR)


def infer_kind(cells: pl.Series) -> str:
    """Go by most of the cells, so that a stray word among numbers is reported and not absorbed."""
    if kind := stored_kind(cells):
        return kind
    cells = cells.cast(pl.String)
    if (numbers := plain_numbers(cells)) is not None:
        return "category" if _are_padded_codes(cells.filter(numbers.is_not_null())) else "number"
    cells = cells.filter(~cells.is_in(GAPS))
    cells = cells.gather_every(len(cells) // _SAMPLE_SIZE + 1)
    text = folded(cells := cells.filter(~is_gap(folded(cells))))
    if text.is_empty():
        return "number"
    if _most(text.str.contains(MAYBE_A_VALUE)):
        readings, units = read_numbers(text)
        # 5kg and 7kg are amounts, and so are 1.5k and 2m, but 5a and 7b are names.
        named = units.filter(readings.readable & (units != "")).n_unique() > 1
        named &= _are_levels(text) or not text.str.contains(r"\d[.,]\d").any()
        is_bare = readings.readable & ~units.str.contains(r"^\p{L}")
        if _most(is_bare if named else readings.readable):
            are_codes = _are_codes(cells.str.strip_chars(), is_bare, readings.readable)
            return "category" if are_codes else "number"
        if _most(read_dates(text).readable):
            return "date"
    if (n_numbers := text.str.contains(r"^-?[\d.]+$").sum()) > STRAY_SHARE * len(text):
        note(
            f"Column {cells.name!r} is read as categories, though "
            f"{counted(int(n_numbers), 'cell')} of {len(text):,} could be numbers."
        )
    return "category"


def _most(cells: pl.Series) -> bool:
    return 2 * cells.sum() >= len(cells)


def _are_levels(text: pl.Series) -> bool:
    """Say whether there are so few values, and so often repeated, that each can be learnt."""
    return text.n_unique() <= min(FEW_CATEGORIES, len(text) // 2)


def _are_codes(text: pl.Series, is_bare: pl.Series, readable: pl.Series) -> bool:
    """Say whether the other cells among numbers are too regular to be mistakes.

    They are levels such as 1, 2 and 3+, or codes such as 3301 and PC 17.
    """
    numbers, others = text.filter(is_bare), text.filter(~is_bare)
    if _are_padded_codes(numbers):
        return True
    if len(others) < 2 or numbers.is_empty() or not numbers.str.contains(r"^-?[\d.]+$").all():
        return False
    codes = text.filter(~readable & text.str.contains(r"\d"))
    is_habit = len(codes) > STRAY_SHARE * len(text) and numbers.str.contains(r"^\d+$").all()
    if are_codes := is_habit or _are_levels(text):
        note(
            f"Column {text.name!r} has {counted(len(others), 'cell')} such as "
            f"{quoted(others[:1])} among its numbers, so it is read as categories."
        )
    return are_codes


def _are_padded_codes(text: pl.Series) -> bool:
    """Digits alone, of one length, some with a zero in front: postcodes, say."""
    lengths = text.str.len_bytes()
    if lengths.min() != lengths.max() or not text.str.contains(r"^\d+$").all():
        return False
    if len(padded := text.filter(text.str.contains(r"^0\d"))):
        note(f"Column {text.name!r} has codes such as {padded[0]!r}, so it is read as categories.")
    return len(padded) > 0


def match_categories(cells: pl.Series, known: Iterable[str]) -> pl.Series:
    """Spell each cell as `speller` does. An empty one becomes null."""
    return spelt_categories(cells, known).cast(pl.String)


def spelt_categories(cells: pl.Series, known: Iterable[str]) -> pl.Series:
    """Do as `match_categories` does, but return an Enum, which is quicker to read again."""
    texts = cells.drop_nulls().unique(maintain_order=True)
    spelt = pl.Series(cells.name, list(map(speller(known), texts)), pl.String).replace("", None)
    levels = spelt.cast(pl.Enum(spelt.drop_nulls().unique(maintain_order=True)))
    return levels.gather(cells.cast(pl.Enum(texts)).to_physical())
