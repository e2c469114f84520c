"""A scorecard as a page that a person can work through."""

import attrs
import numpy as np

from recla_core.arrays import Floats, Rows
from recla_core.distributions.marginal import Classes
from recla_core.distributions.points import POINT_RULES
from recla_core.rules.card import Bound, Card, Ramp, Term
from recla_core.rules.conditions import Condition, Wording, spell, subject
from recla_core.rules.page import RANGE_LEVELS, Context, Rules, rounded, wrap
from recla_core.text import printable

SOUND_DIGITS = 13
"""Past these, an interpolated prediction holds only rounding, as in 8.265000000000001."""
EXACT_POWERS = 22
"""The greatest power of ten that a float holds exactly, and so can round by."""


@attrs.frozen
class Rate:
    """What a line counts: each `per` that a column goes from `start` toward `stop`.

    Attributes
    ----------
    column : str
    per : float
        In the column's units, or in days for a date.
    start, stop : float or str
        Numbers, or dates as ISO text. `stop` may lie below `start`.
    part : {"value", "hour"}
    """

    column: str
    per: float
    start: float | str
    stop: float | str
    part: str = "value"

    def __str__(self) -> str:
        name, rises = subject(self.column, self.part), self.stop > self.start  # type: ignore[operator]
        if isinstance(self.start, str):
            days = "day" if self.per == 1 else f"{spell(self.per)} days"
            way, end = ("after", "up to") if rises else ("before", "back to")
            return f"for each {days} of {name} {way} {self.start}, {end} {self.stop}"
        way, end = ("above", "up to") if rises else ("below", "down to")
        start, stop = spell(self.start), spell(self.stop)
        return f"for each {spell(self.per)} of {name} {way} {start}, {end} {stop}"


@attrs.frozen
class Line:
    """A row that meets all `conditions` gets `points`: once, or for each step of `rate`.

    Attributes
    ----------
    points : int
    rate : Rate or None
    conditions : tuple of Condition
    n_rows : int
        The training rows that get points from it.
    """

    points: int
    rate: Rate | None
    conditions: tuple[Condition, ...]
    n_rows: int

    @property
    def text(self) -> str:
        """The line in words, without its points."""
        asked = f"if {' and '.join(map(str, self.conditions))}" if self.conditions else None
        return ", ".join(str(each) for each in (self.rate, asked) if each)

    def __str__(self) -> str:
        return f"{self.points:+} {self.text}"


@attrs.frozen
class Entry:
    """What a total of points predicts.

    Attributes
    ----------
    total, prediction : float
    low, high : float
        The middle 80% of the distribution, stretched to hold `prediction`.
    probabilities : tuple of float
        Of each of the model's ``intervals_``.
    """

    total: float
    prediction: float
    low: float
    high: float
    probabilities: tuple[float, ...] = attrs.field(repr=False)


def _predictions(card: Card, classes: Classes, point: str) -> Floats:
    return rounded(POINT_RULES[point](card.probabilities, classes))


def predict_from_card(card: Card, classes: Classes, point: str, X: Rows) -> Floats:
    """Predict as a reader of the printed card would."""
    predictions = _predictions(card, classes, point)
    points = np.interp(card.positions(X), np.arange(len(predictions)), predictions)
    decimals = SOUND_DIGITS - int(np.log10(np.abs(predictions).max() or 1))
    return points.round(decimals) if 0 <= decimals <= EXACT_POWERS else points


def describe_card(card: Card, context: Context) -> Rules:
    """Put a card into the table's own words."""
    lines = tuple(_line(term, context.wording) for term in card.terms)
    predictions = _predictions(card, context.classes, context.point)
    ranges = rounded(context.calibrated(card.probabilities).quantile(RANGE_LEVELS))
    table = tuple(
        Entry(total, prediction, min(low, prediction), max(high, prediction), tuple(chances))
        for total, prediction, (low, high), chances in zip(
            *(each.tolist() for each in (card.totals, predictions, ranges, card.probabilities)),
            strict=True,
        )
    )
    factors = [factor for term in card.terms for factor in term.factors]
    notes = (
        "Between two totals, interpolate; beyond the table, use its end."
        + " Part of a step earns its share of the points." * any(line.rate for line in lines),
        *context.wording.gap_note(each.features[0] for each in factors),
    )

    def points(X: object) -> Floats:
        return card.points(context.encode(X))

    text = _page(card.start, lines, table, notes, printable(context.target))
    content = {"rows": lines, "start": card.start, "table": table, "notes": notes}
    return Rules(text, kind="scorecard", _evaluate=points, **content)


def _line(term: Term, wording: Wording) -> Line:
    rate = None
    for ramp in term.factors:
        if isinstance(ramp, Ramp):
            feature = wording.features[ramp.feature]
            start, stop = (wording.value(feature, end) for end in (ramp.start, ramp.stop))
            rate = Rate(wording.columns[feature.column].name, term.per, start, stop, feature.kind)
    bounds = [each for each in term.factors if isinstance(each, Bound)]
    return Line(term.points, rate, wording.conditions(bounds), term.n_rows)


def _cell(value: float) -> str:
    return f"{value:,.15g}" if abs(value) >= 10_000 else spell(value)  # Years have no comma.


def _page(
    start: int, lines: tuple[Line, ...], table: tuple[Entry, ...], notes: tuple[str, ...], name: str
) -> str:
    width = 2 + max((len(f"{line.points:+}") for line in lines), default=0)
    listed = [wrap(line.text, f"{line.points:+{width}} ", " " * (width + 3)) for line in lines]
    cells = [("Total", name, "80% range")]
    cells += [
        (_cell(each.total), _cell(each.prediction), f"{_cell(each.low)} to {_cell(each.high)}")
        for each in table
    ]
    first, second, _ = np.char.str_len(cells).max(axis=0)
    blocks = [
        [f"Scorecard for {name}. Start with {start} points{', and add:' if lines else '.'}"],
        listed,
        [f"  {total:>{first}}  {value:>{second}}  {span}" for total, value, span in cells],
        [wrap(note) for note in notes],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)
