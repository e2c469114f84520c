"""Show users' text as it is, wherever some characters would act as commands."""

import math
import re
from collections.abc import Iterable, Sequence

# Control characters, and those that reverse the direction of the text after them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object, keep: str = "") -> str:
    """Spell out control characters, but for those in `keep`."""
    return _ACTIVE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], str(text))


def shorten(text: str, width: int = 60) -> str:
    """Cut a text to at most `width` characters."""
    return text if len(text) <= width else f"{text[: width - 3]}..."


def quoted(texts: Iterable[object], most: int = 12) -> str:
    """List the first few texts in quotes, for a message."""
    shown = [repr(shorten(str(text))) for text in texts]
    return ", ".join(shown[:most]) + f" and {len(shown) - most:,} more" * (len(shown) > most)


def counted(n: int, noun: str) -> str:
    """Return such as "1 row" or "1,200 rows"."""
    return f"{n:,} {noun}{'s' * (n != 1)}"


def number(value: float | None, near: float = 0.0, signed: bool = False) -> str:
    """Write four significant digits of `value`, or of `near` if that is smaller."""
    if value is None:
        return "-"
    sign, size = "+" * signed, min(filter(None, (abs(value), near)), default=0)
    if not (1e-5 <= size < 1e15 and abs(value) < 1e15):
        return f"{value + 0:{sign}.{4 if size == abs(value) else 16}g}"
    text = f"{value:{sign},.{max(0, 3 - math.floor(math.log10(size)))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def estimates(values: Sequence[float], signed: bool = False) -> list[str]:
    """Write numbers that are read together with the same decimals: three digits of the largest."""
    sign, largest = "+" * signed, max(map(abs, values), default=0)
    if not 1e-5 <= largest < 1e15:
        return [f"{value:{sign}.3g}" for value in values]
    decimals = 2 - math.floor(math.log10(largest))
    return [f"{round(value, decimals):{sign},.{max(0, decimals)}f}" for value in values]
