"""ARFF files, as Weka specifies them."""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import polars as pl

from recla_core.data.notes import note
from recla_core.tables.sheet import ROW, Sheet, rows_per_batch
from recla_core.text import quoted

# A comment, a text in either kind of quotes, a brace, a word, or a quote that is never closed.
_TOKEN = re.compile(
    r"""%.*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}]|[^\0- ,{}%'"][^\0- ,{}%]*|['"]"""
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_ISO_8601 = "yyyy-MM-dd'T'HH:mm:ss"
_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d"},
    **{"D": "%j", "EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S"},
    **{"S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z"},
}
"""Java's pattern letters as strptime's. A run that isn't here means what its one letter does."""

Cell = float | str | dt.datetime | None


class _Attribute(NamedTuple):
    """A column. `zero` is the value that a sparse row leaves out."""

    name: str
    dtype: type[pl.DataType]
    read: Callable[[str], Cell]
    expected: str
    zero: Cell


def arff_sheet(file: Iterable[str]) -> Sheet:
    """Read the header of a file in which bytes that are no text are kept as surrogates."""
    lines, attributes = _tokens(file), list[_Attribute]()
    for number, (keyword, *words) in lines:
        if keyword.lower() == "@data" and attributes:
            break
        if keyword.lower() == "@attribute" and len(words) > 1:
            attributes.append(_attribute(number, *words))
        elif keyword.lower() != "@relation":
            raise ValueError(
                f"The file is damaged, or isn't ARFF: line {number} needs to be @relation, "
                "@attribute with a name and a type, or @data below those."
            )

    def batches(_: int, width: int) -> Iterator[pl.DataFrame]:
        schema = {ROW: pl.Int64} | {str(n): each.dtype for n, each in enumerate(attributes)}
        rows = _rows(lines, attributes)
        while part := list(islice(rows, rows_per_batch(width))):
            yield pl.DataFrame(part, schema, orient="row")

    return Sheet([[each.name for each in attributes]], batches, "line", declared=True)


def _tokens(file: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the words of each line that has any. Commas and spaces part them."""
    for number, line in enumerate(file, 1):
        words = _TOKEN.findall(line)
        if words and words[-1][0] == "%":
            words.pop()
        if "'" in words or '"' in words:
            raise ValueError(f"A quote in line {number} is never closed. Close it, or remove it.")
        if not line.isascii() and _UNDECODED.search("".join(words)):
            raise UnicodeError(f"line {number}")
        if words:
            yield number, words


def _unquoted(word: str) -> str:
    if word[0] not in "'\"":
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


def _attribute(line: int, name: str, kind: str, *rest: str) -> _Attribute:
    name, kind, words = _unquoted(name), kind.lower(), list(map(_unquoted, rest))
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, pl.Float64, float, "a number", 0.0)
    if kind == "string":
        return _Attribute(name, pl.String, str, "text", None)
    if kind == "date":
        return _date_attribute(line, name, words[0] if words else _ISO_8601)
    if kind == "{" and "}" in rest:
        values = words[: rest.index("}")]
        read = dict(zip(values, values, strict=True)).__getitem__
        return _Attribute(name, pl.Categorical, read, f"one of {quoted(values)}", words[0])
    problem = (
        "is relational, so it holds a table in each row. Flatten it in Weka first"
        if kind == "relational"
        else "needs a type: numeric, string, date, or a list of values in braces"
    )
    raise ValueError(f"The attribute {name!r} in line {line} {problem}.")


def _date_attribute(line: int, name: str, pattern: str) -> _Attribute:
    def translate(found: re.Match[str]) -> str:
        if found[2] and found[2] not in _DATE_FIELDS:
            raise ValueError(f"Can't read {found[0]!r} in the date format in line {line}.")
        return _DATE_FIELDS.get(found[0], _DATE_FIELDS[found[2]]) if found[2] else found[1] or "'"

    layout = re.sub(r"'([^']*)'|([A-Za-z])\2*", translate, pattern.replace("%", "%%"))
    # Two-digit years go on as text, to get their century as those of any other file do.
    is_short = "%y" in layout

    @lru_cache(10_000)
    def read(text: str) -> Cell:
        moment = dt.datetime.strptime(text, layout).replace(tzinfo=None)
        return f"{moment:%d %b %y %H:%M:%S.%f}" if is_short else moment

    dtype = pl.String if is_short else pl.Datetime
    return _Attribute(name, dtype, read, f"a date as {pattern}", dt.datetime(1970, 1, 1))


def _rows(
    lines: Iterator[tuple[int, list[str]]], attributes: list[_Attribute]
) -> Iterator[list[Cell]]:
    """Yield the line and the values of each row, whether dense or sparse."""
    zeros = [None if each.dtype == pl.String else each.zero for each in attributes]
    positions, has_weights = {str(n): n for n in range(len(attributes))}, False
    for line, words in lines:
        if len(words) > 3 and (words[-3], words[-1]) == ("{", "}"):
            words, has_weights = words[:-3], True
        cells: Iterable[tuple[int, str]] = enumerate(words)
        if words[0] == "{":
            indices, values = words[1:-1:2], words[2:-1:2]
            if words[-1] != "}" or len(words) % 2 or not positions.keys() >= set(indices):
                raise ValueError(
                    f"The sparse row in line {line} needs pairs of a value's position, from 0 to "
                    f"{len(attributes) - 1}, and the value, all inside braces."
                )
            cells = zip(map(int, indices), values, strict=True)
        elif len(words) != len(attributes):
            raise ValueError(
                f"The header has {len(attributes)} attributes, but line {line} has {len(words)}. "
                "Write a gap as ?, and put quotes around a value with spaces or commas."
            )
        row = zeros.copy()
        for n, word in cells:
            try:
                row[n] = None if word == "?" else attributes[n].read(_unquoted(word))
            except (ValueError, KeyError, re.error):
                raise ValueError(
                    f"The attribute {attributes[n].name!r} must be {attributes[n].expected}, but "
                    f"line {line} has {quoted([_unquoted(word)])}. Correct it, or write ?."
                ) from None
        yield [line, *row]
    if has_weights:
        note("The rows have weights, such as {5}, which are not used.")
