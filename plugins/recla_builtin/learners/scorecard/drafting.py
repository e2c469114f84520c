"""Learn all of a card that doesn't depend on where the target is cut."""

from collections.abc import Sequence

import attrs
import numpy as np

from recla_builtin.learners.scorecard import points, screening
from recla_builtin.learners.scorecard.scales import Scales
from recla_builtin.learners.scorecard.selection import Product, Regression, select
from recla_builtin.learners.scorecard.variables import Factor, Number, find_variables
from recla_core import Bound, Card, Feature, Floats, Integers, Ramp

MAX_SEARCH_ROWS = 4000
MAX_POINT_ROWS = 50_000


@attrs.frozen(eq=False)
class Spread:
    """How the target, measured in points, lies around each total of a card's table.

    Row i of `misses` holds the quantiles of the target less the total, near ``totals[i]``.
    `boundaries` part the classes.
    """

    totals: Floats
    misses: Floats
    boundaries: Floats

    def table(self) -> Floats:
        """Return the classes' probabilities at each total of the table."""
        below = np.zeros((len(self.totals), len(self.boundaries) + 2))
        below[:, -1] = 1
        for entry, total in enumerate(self.totals):
            below[entry, 1:-1] = self._below(entry, total)
        return below[:, 1:] - below[:, :-1]

    def probabilities(self, positions: Floats) -> Floats:
        """Move the two nearest entries' misses to each position's total, and mix them."""
        totals = np.interp(positions, np.arange(len(self.totals)), self.totals)
        below = np.zeros((len(positions), len(self.boundaries)))
        for entry in range(len(self.totals)):
            shares = 1 - np.abs(positions - entry)
            rows = np.flatnonzero(shares > 0)
            below[rows] += shares[rows, None] * self._below(entry, totals[rows, None])
        return np.diff(below, prepend=0, append=1).clip(min=0)

    def _below(self, entry: int, totals: Floats) -> Floats:
        return np.interp(self.boundaries - totals, self.misses[entry], points.LEVELS, 0, 1)


@attrs.frozen(eq=False)
class Draft:
    """A card without probabilities. `scores` are the training targets in points, sorted."""

    card: Card
    misses: Floats
    scores: Floats

    def spread(self, labels: Integers) -> Spread:
        """Part the classes midway between their neighbouring values."""
        firsts = np.bincount(labels).cumsum()[:-1]
        boundaries = (self.scores[firsts - 1] + self.scores[firsts]) / 2
        return Spread(self.card.totals, self.misses, boundaries)


def draft_card(
    X: Floats, y: Floats, weights: Floats, features: Sequence[Feature], max_lines: int
) -> Draft:
    """Choose the lines, give them points, and make the table."""
    if y.min() == y.max():
        card = Card(0, (), np.zeros(1), np.empty(0))
        return Draft(card, np.zeros((1, len(points.LEVELS))), np.zeros(len(y)))
    rows, shares = screening.sample_rows(y, weights, MAX_SEARCH_ROWS)
    scales = Scales(y, weights, rows, shares)
    columns, paired = screening.screen_columns(X[rows], scales.normal_scores, shares)
    products = _choose_lines(
        screening.dense(X[rows][:, columns]),
        scales,
        [features[index] for index in columns],
        np.isin(columns, paired),
        max_lines,
    )

    rows, shares = screening.sample_rows(y, weights, MAX_POINT_ROWS)
    scale = scales.scores[scales.chosen]
    z, X = scale[scales.places[rows]], screening.dense(X[rows][:, columns])
    terms, worth = points.give_points(X, z, shares, products)
    totals = sum((term(X) for term in terms), np.zeros(len(z)))
    # Start so that the lowest totals lie just above 0.
    start = 10 * int(np.ceil(-totals.min() / 10))
    totals += start
    offset = np.median(worth * z - totals)
    entries = points.choose_entries(
        totals, np.interp((totals + offset) / worth, scale, scales.values), shares
    )
    misses = points.local_quantiles(entries, totals, worth * z - totals, shares)
    renumbered = tuple(
        attrs.evolve(
            term,
            factors=tuple(_renumber(each, columns) for each in term.factors),
            n_rows=round(len(y) * np.mean(term(X) != 0)),
        )
        for term in terms
    )
    card = Card(start, renumbered, entries, np.empty(0))
    return Draft(card, misses, worth * scale[np.sort(scales.places)])


def _choose_lines(
    X: Floats, scales: Scales, features: Sequence[Feature], is_paired: Integers, max_lines: int
) -> list[Product]:
    variables = find_variables(X, features)
    factors = [
        factor
        for each in dict.fromkeys(variables.values())
        for factor in each.factors(scales.normal_scores)
    ]
    seeds = [
        each.middle() if isinstance(each, Number) else Bound((index,), low=0)
        for index, each in variables.items()
        if is_paired[index]
    ]
    return select(Regression(X, scales, variables), factors, seeds, max_lines) if factors else []


def _renumber(factor: Factor, columns: Integers) -> Factor:
    if isinstance(factor, Ramp):
        return attrs.evolve(factor, feature=int(columns[factor.feature]))
    return attrs.evolve(factor, features=tuple(columns[list(factor.features)].tolist()))
