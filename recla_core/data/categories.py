"""When two texts are the same category, or the same name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from unicodedata import normalize

FEW_CATEGORIES = 32
GAPS = ["", "-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "none", "null", "#n/a"]
MAYBE_A_VALUE = (
    r"(?i)^\W*(\d|(true|false)\s*$|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec"
    r"|mon|tue|wed|thu|fri|sat|sun).*\d)"
)
"""Text that doesn't match is no number and no date. This spares most columns a closer look."""
PLAIN_MARKS = {"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u2019": "'", "\0": ""}
_TO_PLAIN_MARKS = str.maketrans(PLAIN_MARKS)
_WHOLE_NUMBER_OR_FULL_STOP = re.compile(r"^(?:0(?=\d))*+(\d+)(?:\.0*)?$|^(.+)\.$")


def tidy(text: str) -> str:
    """Remove differences that nobody can see."""
    return normalize("NFC", text).replace("\u00a0", " ").strip(" \t\r\n\0\u200b\u3000")


def loosely(text: str) -> str:
    """Return a key that spellings of one thing share: "Oslo." and "OSLO", or "01" and "1.0"."""
    words = normalize("NFKC", tidy(text)).lower().translate(_TO_PLAIN_MARKS).split()
    key = " ".join(words).removeprefix("'")
    found = _WHOLE_NUMBER_OR_FULL_STOP.match(key)
    return (found[1] or found[2]) if found else key


def learn_categories(counts: Mapping[str, int]) -> tuple[str, ...]:
    """Return the texts that occur at least twice, since nothing can be learnt from the others.

    Spellings that repeat stay apart, because case can carry meaning, as in the genotypes Aa and AA.
    """
    tidied: Counter[str] = Counter()
    for text, n in counts.items():
        tidied[tidy(text)] += n
    return tuple(sorted(text for text, n in tidied.items() if text and n > 1))


def speller(categories: Iterable[str]) -> Callable[[str], str]:
    """Return a function that spells a text as the one category that differs from it only in form.

    A text that is close to none of them, or to several, is only tidied.
    """
    known, alike = set(categories), dict[str, list[str]]()
    for category in known:
        alike.setdefault(loosely(category), []).append(category)

    def spell(text: str) -> str:
        if text in known or (text := tidy(text)) in known or not known:
            return text
        close = alike.get(loosely(text), [])
        return close[0] if len(close) == 1 else text

    return spell
