"""Find the row that names the columns, and the columns that a user names."""

import re
from collections.abc import Callable, Sequence

from recla_core.data.categories import GAPS, loosely, tidy
from recla_core.text import quoted

_NO_HEADER = "If the file has no header, pass --no-header, or header=False in Python."
_ROWS_COMPARED = 10
_NUMBER = re.compile(r"[-+]?[\d.,]*\d\.?(e[-+]?\d+)?", re.IGNORECASE)
_KEYS: tuple[Callable[[str], str], ...] = (
    str,
    tidy,
    loosely,
    lambda name: re.sub(r"[\s_-]", "", loosely(name)),
)


def matches(wanted: Sequence[str], names: Sequence[str]) -> list[list[int]]:
    """For each wanted name, list the positions of the names that match it most closely."""
    found: list[list[int]] = [[] for _ in wanted]
    for key in _KEYS:
        if all(found):
            break
        taken, positions = {n for each in found for n in each}, dict[str, list[int]]()
        for position, name in enumerate(names):
            if name and position not in taken:
                positions.setdefault(key(name), []).append(position)
        found = [old or positions.get(key(n), []) for old, n in zip(found, wanted, strict=True)]
    return found


def distinct_names(row: Sequence[str]) -> list[str]:
    """Tidy a header, and call a second x "x.1" as pandas does. A column with no name has ""."""
    names = list(map(tidy, row))
    taken, repeats = set(names), dict[str, int]()
    for position, name in enumerate(names):
        while name in repeats and names[position] in taken:
            repeats[name] += 1
            names[position] = f"{name}.{repeats[name]}"
        if name:
            repeats.setdefault(name, 0)
    return names


def is_word(cell: str) -> bool:
    """Say whether a cell has letters, and is neither a number nor a gap."""
    return not _is_number(cell) and any(map(str.isalpha, cell)) and loosely(cell) not in GAPS


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def find_header(head: list[list[str]], wanted: Sequence[str]) -> int | None:
    """Return the first row that names all of `wanted` and isn't a title above a wider table."""
    filled = [[n + 1 for n, cell in enumerate(row) if cell.strip()] for row in head]
    # Where the names prove a header, it may leave columns unnamed, so only its reach counts.
    widths = [max(each, default=0) if wanted else len(each) for each in filled]
    title = None
    for index, row in enumerate(head):
        may_name = any(map(is_word, row)) or not any(map(is_word, wanted))
        if filled[index] and may_name and all(matches(wanted, distinct_names(row))):
            widest = max(widths[index : index + _ROWS_COMPARED])
            if widths[index] >= max(min(2, widest), widest - 1):
                return index
            title = index if title is None else title
    return title


def refuse_data_as_header(path: object, rows: list[list[str]]) -> None:
    """Refuse a first row that is like the others: with no word above numbers, and no new text."""
    is_like_data = False
    for name, *cells in zip(*filter(any, rows[:_ROWS_COMPARED]), strict=False):
        if is_word(name) and any(map(_is_number, cells)) and not any(map(is_word, cells)):
            return
        is_like_data |= _is_number(name) or (name != "" and name in cells)
    if is_like_data:
        raise ValueError(
            f"{path} starts with {quoted(rows[0], 6)}, which looks like data. {_NO_HEADER} "
            "If those are the names, give the target by its name."
        )


def no_header(path: object, head: list[list[str]], wanted: Sequence[str]) -> Exception:
    """Explain why no row is the header, from the row that comes closest."""
    if not (rows := [distinct_names(row) for row in head if any(map(str.strip, row))]):
        return ValueError(f"{path} is empty.")
    rows = [row for row in rows if any(map(is_word, row))] or rows[:1]
    best = max(rows, key=lambda row: (sum(map(bool, matches(wanted, row))), sum(map(is_word, row))))
    missing = [name for name, at in zip(wanted, matches(wanted, best), strict=True) if not at]
    unsplit = any(mark in cell for cell in best for mark in ",;\t|")
    return LookupError(
        f"{path} has no column named {quoted(missing)}. "
        f"Its columns seem to be {quoted(filter(None, best), 30)}."
        + " If those are split wrongly, pass --separator." * unsplit
        + f" {_NO_HEADER}" * (len(missing) == len(wanted))
    )
