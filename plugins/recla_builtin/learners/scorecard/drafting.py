"""Learn all of a card that doesn't depend on where the target is cut."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from recla_builtin.learners.scorecard.points import give_points
from recla_builtin.learners.scorecard.scales import LOGARITHM, Scales, Target
from recla_builtin.learners.scorecard.screening import dense, sample_rows, screen_columns
from recla_builtin.learners.scorecard.selection import Product, Regression, grow, refine
from recla_builtin.learners.scorecard.spread import LEVELS, Spread, choose_entries, local_quantiles
from recla_builtin.learners.scorecard.variables import Factor, find_variables
from recla_core import Card, Feature, Floats, Integers, Ramp, Term

# A card has under a hundred numbers, so samples of these sizes settle each stage.
MAX_GROWING_CELLS, MIN_GROWING_ROWS = 1_200_000, 2000  # A cell is a row times a factor.
MAX_REFINING_ROWS = 5000
MAX_POINT_ROWS = 50_000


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
    X: Any, y: Floats, weights: Floats, features: Sequence[Feature], max_lines: int
) -> Draft:
    """Choose the lines, give them points, and make the table."""
    if y.min() == y.max():
        blank = Card(0, (), np.zeros(1), np.empty(0))
        return Draft(blank, np.zeros((1, len(LEVELS))), np.zeros(len(y)))
    scales = Scales(y, weights)
    columns, products, chosen = _choose_lines(X, scales, weights, features, max_lines)
    rows, weights = sample_rows(y, weights, MAX_POINT_ROWS)
    scale, X = scales.scores[chosen], dense(X[rows][:, columns])
    z = scale[scales.places[rows]]
    terms, worth = give_points(X, z, weights, products)

    totals = sum((term(X) for term in terms), np.zeros(len(z)))
    start = 10 * int(np.ceil(-totals.min() / 10))  # The lowest totals lie just above 0.
    totals += start
    misses = worth * z - totals
    predictions = np.interp((totals + np.median(misses)) / worth, scale, scales.values)
    entries = choose_entries(totals, predictions, weights)
    terms = [_for_whole_table(term, columns, len(y) / len(z)) for term in _by_column(terms, X)]
    card = Card(start, tuple(terms), entries, np.empty(0))
    scores = worth * scale[np.sort(scales.places)]
    return Draft(card, local_quantiles(entries, totals, misses, weights), scores)


def _choose_lines(
    X: Any, scales: Scales, weights: Floats, features: Sequence[Feature], max_lines: int
) -> tuple[Integers, list[Product], int]:
    """Return the columns that were searched, the lines on those, and the scale that they suit."""
    y = scales.values[scales.places]
    rows, row_weights = sample_rows(y, weights, MAX_REFINING_ROWS)
    normal = ndtri((rankdata(y[rows]) - 0.5) / len(rows))
    columns, paired = screen_columns(X[rows], normal, row_weights)
    X = dense(X[rows][:, columns])
    variables = find_variables(X, [features[index] for index in columns])
    factors = [f for each in dict.fromkeys(variables.values()) for f in each.factors(normal)]
    if not factors:
        return columns, [], 0
    seeds = [each.half(index) for index, each in variables.items() if columns[index] in paired]

    n_rows = max(MIN_GROWING_ROWS, MAX_GROWING_CELLS // len(factors))
    few, few_weights = sample_rows(y[rows], row_weights, n_rows)

    def search(with_logarithm: bool) -> tuple[list[Product], Target]:
        target = scales.of_rows(rows[few], few_weights, with_logarithm)
        regression = Regression(dense(X[few]), target, variables)
        products = grow(regression, factors, seeds, max_lines)
        if len(few) < len(rows):
            regression = Regression(X, scales.of_rows(rows, row_weights, with_logarithm), variables)
        return refine(regression, products, max_lines), regression.target

    results = [search(with_logarithm=True)]
    if results[0][1].chosen == LOGARITHM:
        # The first lines often suit the logarithm, and the later ones then can't leave it.
        results.append(search(with_logarithm=False))
    products, target = min(results, key=lambda result: result[1].error)
    return columns, products, target.chosen


def _by_column(terms: list[Term], X: Floats) -> list[Term]:
    """Order the lines for reading: by their first column, the weightiest first, then by length."""
    sizes = np.zeros(X.shape[1])
    terms = [
        attrs.evolve(
            term, factors=tuple(sorted(term.factors, key=lambda f: not isinstance(f, Ramp)))
        )
        for term in terms
    ]
    for term in terms:
        sizes[term.factors[0].features[0]] += term(X).std()

    def place(term: Term) -> tuple[float, int]:
        return -sizes[term.factors[0].features[0]], len(term.factors)

    return sorted(terms, key=place)


def _for_whole_table(term: Term, columns: Integers, rows_per_sampled_row: float) -> Term:
    def renumber(factor: Factor) -> Factor:
        if isinstance(factor, Ramp):
            return attrs.evolve(factor, feature=int(columns[factor.feature]))
        return attrs.evolve(factor, features=tuple(columns[list(factor.features)].tolist()))

    n_rows = round(term.n_rows * rows_per_sampled_row)
    return attrs.evolve(term, factors=tuple(map(renumber, term.factors)), n_rows=n_rows)
