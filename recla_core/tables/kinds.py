"""Decide whether a column of a training table holds numbers, dates or categories."""

import polars as pl

from recla_core.tables.options import note
from recla_core.tables.spelling import (
    GAPS,
    SPREADSHEET_ERROR,
    folded,
    loosely,
    read_dates,
    read_numbers,
    tidy,
)
from recla_core.text import counted, quoted


def stored_kind(cells: pl.Series) -> str | None:
    """Return the kind that a column's own type implies, or None for text."""
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Duration):
        return "number"
    if cells.dtype in (pl.Date, pl.Datetime):
        return "date"
    return None if cells.dtype in (pl.String, pl.Null, pl.Time) else "category"


def plain_numbers(cells: pl.Series) -> pl.Series | None:
    """Return the numbers, if each cell is empty or as a program would write one. This is quick."""
    numbers = cells.cast(pl.Float64, strict=False)
    unread = cells.filter(numbers.is_null())
    return numbers if unread.drop_nulls().is_in(["", "NA", "?"]).all() else None


def infer_kind(cells: pl.Series) -> str:
    """Go by most of the cells, so that a stray word among numbers is reported and not absorbed."""
    if kind := stored_kind(cells):
        return kind
    cells = cells.cast(pl.String)
    if (numbers := plain_numbers(cells)) is not None:
        text, kind = cells.filter(numbers.is_not_null()), "number"
    else:
        text = folded(cells)
        text = text.filter(~text.is_in(GAPS) & ~text.str.contains(SPREADSHEET_ERROR))
        kind = _commonest_kind(text.gather_every(len(text) // 10_000 + 1))
    if kind == "number" and _are_codes(text):
        padded = text.filter(text.str.contains(r"^0\d"))[0]
        note(f"Column {cells.name!r} has codes such as {padded!r}, so it is read as categories.")
        return "category"
    return kind


def _commonest_kind(text: pl.Series) -> str:
    if text.is_empty():
        return "number"
    readings, units = read_numbers(text)
    is_number = readings.readable
    # 5kg and 7kg are amounts, but 5a and 7b are names.
    if units.filter(is_number).n_unique() > 1:
        is_number &= ~units.str.contains(r"^\p{L}")
    if 2 * is_number.sum() >= len(text):
        return "number"
    if text.str.contains(r"\d").any() and 2 * read_dates(text).readable.sum() >= len(text):
        return "date"
    return "category"


def _are_codes(text: pl.Series) -> bool:
    """Digits alone, of one length, some with a zero in front: postcodes, say."""
    lengths = text.str.len_bytes()
    return (
        lengths.min() == lengths.max()
        and text.str.contains(r"^0\d").any()
        and text.str.contains(r"^\d+$").all()
    )


def learn_categories(cells: pl.Series, is_label: bool = False) -> pl.Series:
    """Tidy a column. A spelling that occurs once joins a commoner one that differs only in form.

    Spellings that repeat stay apart, because case can carry meaning, as in the genotypes Aa and AA.
    They get a note, except among labels, which whoever counts the classes must settle.
    """
    text = tidy(cells)
    counts = text.drop_nulls().rename("text").value_counts(name="n")
    counts = counts.with_columns(key=loosely(counts["text"]))
    counts = counts.sort("n", "text", descending=[True, False])
    odd = counts.with_columns(usual=pl.first("text").over("key"), most=pl.max("n").over("key"))
    odd = odd.filter(pl.col("text") != pl.col("usual"), pl.col("most") > 1)
    slips, rivals = odd.filter(pl.col("n") == 1), odd.filter(pl.col("n") > 1)
    if len(slips):
        note(f"Column {cells.name!r}: read {quoted(slips['text'])} as {quoted(slips['usual'])}.")
    if len(rivals) and not is_label:
        note(
            f"Column {cells.name!r} has both {rivals['usual'][0]!r} and {rivals['text'][0]!r}, "
            "which are read as different categories."
        )
    numbers = text.cast(pl.Float64, strict=False).count()
    if 0.1 * text.count() < numbers < text.count():
        note(
            f"Column {cells.name!r} is read as categories, though {counted(numbers, 'cell')} "
            f"of {text.count():,} could be numbers."
        )
    return text.replace(slips["text"], slips["usual"])


def match_categories(cells: pl.Series, known: tuple[str, ...]) -> pl.Series:
    """Spell each cell as the model knows it, where only one of its categories is that close."""
    names = pl.Series(known, dtype=pl.String)
    strange = cells.filter(~cells.is_in(names.implode())).unique()
    if strange.is_empty():
        return cells
    tidied, keys = tidy(strange), loosely(names)
    single = keys.is_unique()
    nearest = loosely(strange).replace_strict(
        keys.filter(single), names.filter(single), default=None, return_dtype=pl.String
    )
    spelt = tidied.zip_with(tidied.is_in(names.implode()).fill_null(True), nearest).fill_null(
        tidied
    )
    return cells.replace(strange, spelt)
