"""Settle whether 1,200 has a decimal comma, and whether 01/02/2024 has its day first."""

from collections import defaultdict

import attrs

from recla_core.data.notes import note

DECIMALS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")

Notation = dict[str, dict[str, str]]
"""For each column, what its cells showed of how they are written.

That is its "unit", its "decimal" mark, the order of its "dates", the first year of the "century"
for years of two digits, the word that stands for a "gap", and its file's "width" if that had no
header.
"""


@attrs.define
class Convention:
    """What a table has shown so far of how it writes numbers, or dates."""

    option: str
    names: tuple[str, str]
    given: str | None
    at_fit: Notation
    evidence: dict[str, set[int]] = attrs.field(factory=lambda: defaultdict(set))
    applied: dict[str, int] = attrs.field(factory=dict)

    def in_file(self) -> set[int]:
        """Return the conventions that some cell of the file needs."""
        return set().union(*self.evidence.values())

    def learnt(self, column: str) -> int | None:
        """Return the convention that a column had when the model was fitted."""
        name = self.at_fit.get(column, {}).get(self.option)
        return self.names.index(name) if name else None

    def choose(self, column: str, default: int | None) -> int | None:
        """Go by the user, else the column, the file or the fit. None means that none settles it."""
        if self.given:
            return self.names.index(self.given)
        shown = self.evidence[column] or self.in_file()
        if (learnt := self.learnt(column)) is not None and not self.evidence[column]:
            # A column that is written as it was at the fit is no sign of a change.
            shown = {n for name, own in self.evidence.items() for n in own - {self.learnt(name)}}
            if not shown and learnt != default and column not in self.applied:
                note(f"Column {column!r}: took --{self.option} {self.names[learnt]} from the fit.")
            default = learnt
        if not shown:
            return default
        return next(iter(shown)) if len(shown) == 1 else None

    def settled(self) -> dict[str, str]:
        """Name the convention of each column seen, and under "" that of the others."""
        overall = {self.names.index(self.given)} if self.given else self.in_file()
        shown = {"": overall} | {name: own for name, own in self.evidence.items() if own}
        shown |= {name: {choice} for name, choice in self.applied.items()}
        return {name: self.names[min(own)] for name, own in shown.items() if len(own) == 1}
