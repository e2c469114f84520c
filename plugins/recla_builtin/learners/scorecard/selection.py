"""Choose a card's lines by least squares: add the best, drop the worst, and move their numbers.

A line is a product of factors. Every vector here is multiplied by the root of the rows' weights.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from recla_builtin.learners.scorecard.scales import Target
from recla_builtin.learners.scorecard.variables import Factor, Number, Variable, sides
from recla_core import Bound, Floats, Integers, Ramp

Product = tuple[Factor, ...]

MAX_FACTORS = 3
SPARE_LINES = 0.4  # The share of extra lines to grow, since later ones can replace earlier ones.
MAX_PARENTS = 24  # Only the products with the best extensions stay open to be extended.
MIN_ROWS, MIN_SHARE = 5, 0.01  # That a line must cover. The share is for lines of several factors.
DOUBTED_ROWS = 2  # A line's gain counts for less if it differs from the others in only a few rows.
MIN_NEW_SHARE = 1e-4  # Less of a line's squared length than this is lost in float32's rounding.
RIDGE = 1e-9  # Keeps a Gram matrix invertible if two lines coincide.

# The best of many candidates gains something by luck, and longer lines have more ways to be lucky.
# So each choice must lower the squared error by a cost, in residual variances.
LINE_COST = 1.2  # Times the logarithm of the number of rows.
FACTOR_COST, DISCOUNT = 6, 0.9  # For each further factor, with the share of the gain that counts.
MANY_LINES = 16  # A card of fewer lines pays more for each.
MOVE_COST = 1.5  # For moving a number, which makes it less round.


class Regression:
    """The rows that the search sees, with each factor's values computed once."""

    def __init__(self, X: Floats, target: Target, variables: dict[int, Variable]) -> None:
        self.X, self.target, self.variables = X, target, variables
        self.line_cost = LINE_COST * np.log(len(X))
        self.min_rows = min(MIN_ROWS, 1 + len(X) // 10)
        self._values: dict[Factor, Floats] = {}

    def values(self, factor: Factor) -> Floats:
        """Return a factor's value for each row, from 0 to 1."""
        if factor not in self._values:
            size = abs(factor.stop - factor.start) if isinstance(factor, Ramp) else 1
            self._values[factor] = (factor(self.X) / size).astype(np.float32)
        return self._values[factor]

    def column(self, product: Product) -> Floats:
        """Return the weighted product of some factors."""
        column = self.target.root
        for factor in product:
            column = column * self.values(factor)
        return column

    def design(self, products: Sequence[Product]) -> tuple[Floats, Floats]:
        """Return a row for the constant and for each product, and the target that suits them."""
        design = np.array([self.column(each) for each in [(), *products]])
        return design, self.target.refit(_orthonormal(design))

    def improve(
        self, product: Product, basis: Floats, residuals: Floats, cost: float, kind: type = object
    ) -> Product:
        """Move each factor of a `kind` while that pays, given the rest's orthonormal basis."""
        both = np.vstack([residuals, basis]).astype(np.float32).T
        for index in (i for i, each in enumerate(product) if isinstance(each, kind)):
            others = self.column(product[:index] + product[index + 1 :]).astype(np.float32)
            for _ in range(len(residuals).bit_length() // 2):
                factor = product[index]
                variants = [factor, *self.variables[factor.features[0]].variants(factor)]
                columns = np.array([self.values(each) for each in variants]) * others
                sizes, overlaps = np.einsum("ij,ij->i", columns, columns), np.square(columns @ both)
                new = sizes - overlaps[:, 1:].sum(axis=1)
                counts = np.count_nonzero(columns, axis=1)
                usable = (new > MIN_NEW_SHARE * sizes) & (counts >= self.min_rows)
                gains = overlaps[:, 0] / np.where(usable, new, np.inf)
                best = int(gains.argmax())
                noise = max(residuals @ residuals - gains[best], 0) / len(residuals)
                if gains[best] - gains[0] <= cost * noise + 1e-5 * gains[0]:
                    break
                product = (*product[:index], variants[best], *product[index + 1 :])
        return product


class Candidates:
    """Each of some parent products times each factor: a row for each parent in every table.

    `unexplained` is the squared length of the part of a candidate that the lines so far can't make.
    """

    def __init__(self, regression: Regression, factors: Sequence[Factor]) -> None:
        self.regression, self.factors = regression, factors
        self.values = np.array([regression.values(each) for each in factors]).T
        self.squares, self.covered = np.square(self.values), np.sign(self.values)
        self.is_ramp = np.array([isinstance(each, Ramp) for each in factors])
        self.seen: set[frozenset[Factor]] = set()
        self.parents: list[Product] = []
        self.columns = np.empty((0, len(self.values)), np.float32)
        self.sizes = self.unexplained = self.doubts = self.worth = np.empty((0, len(factors)))

    def update(self, parents: Sequence[Product], basis: Floats) -> None:
        """Take the last vector of the basis out of every candidate, and add parents."""
        new = {frozenset(each): each for each in parents if len(each) < MAX_FACTORS}
        parents = [each for key, each in new.items() if key not in self.seen]
        self.seen.update(new)
        basis, n_rows = basis.astype(np.float32), basis.shape[1]
        columns = np.array([self.regression.column(each) for each in parents], np.float32)
        columns = columns.reshape(-1, n_rows)
        # One product of matrices, since reading `values` is most of the time.
        vectors = np.vstack([self.columns * basis[-1], *(each * basis for each in columns)])
        old, explained = np.split(np.square(vectors @ self.values), [len(self.columns)])
        sizes = np.square(columns) @ self.squares
        explained = explained.reshape(len(parents), len(basis), len(self.factors)).sum(axis=1)
        counts = np.sign(columns) @ self.covered
        self.parents += parents
        self.columns = np.vstack([self.columns, columns])
        self.sizes = np.vstack([self.sizes, sizes])
        self.unexplained = np.vstack([self.unexplained - old, sizes - explained])
        self.doubts = np.vstack([self.doubts, DOUBTED_ROWS * sizes / counts.clip(min=1)])
        self.worth = np.vstack([self.worth, *map(self._worth, parents, counts)])

    def _worth(self, parent: Product, counts: Floats) -> ArrayLike:
        """Return the share of each extension's gain that counts, from the rows that it covers."""
        shares = counts / len(self.values)
        # A lone condition says the same as its opposite, and reads better for the fewer rows.
        allowed = shares >= MIN_SHARE if parent else self.is_ramp | (shares <= 0.6)
        if any(isinstance(each, Ramp) for each in parent):
            allowed &= ~self.is_ramp
        return (allowed & (counts >= self.regression.min_rows)) * float(DISCOUNT ** len(parent))

    def best(self, residuals: Floats, noise: float) -> tuple[Product, float]:
        """Return the candidate that lowers the squared error most, and by how much."""
        usable = self.unexplained > MIN_NEW_SHARE * self.sizes
        overlaps = (self.columns * residuals.astype(np.float32)) @ self.values
        gains = (
            self.worth
            * np.square(overlaps)
            / np.where(usable, self.unexplained + self.doubts, np.inf)
        )
        gains -= FACTOR_COST * noise * np.array([len(each) for each in self.parents])[:, None]
        # Of those that tie but for rounding, the first is the simplest.
        parent, factor = np.unravel_index(
            (gains >= gains.max() - 1e-3 * abs(gains.max())).argmax(), gains.shape
        )
        product = (*self.parents[parent], self.factors[factor])
        self._keep(np.union1d(0, np.argsort(-gains.max(axis=1), kind="stable")[:MAX_PARENTS]))
        return product, float(gains[parent, factor])

    def _keep(self, kept: Integers) -> None:
        self.seen -= {frozenset(each) for i, each in enumerate(self.parents) if i not in kept}
        self.parents, self.columns = [self.parents[index] for index in kept], self.columns[kept]
        self.sizes, self.worth = self.sizes[kept], self.worth[kept]
        self.unexplained, self.doubts = self.unexplained[kept], self.doubts[kept]


def grow(
    regression: Regression, factors: Sequence[Factor], seeds: Sequence[Bound], max_lines: int
) -> list[Product]:
    """Add the best product, again and again, up to some more than `max_lines`.

    `seeds` may be parents from the start, though they explain nothing by themselves.
    """
    basis = _orthonormal(regression.column(())[None])
    candidates = Candidates(regression, factors)
    products: list[Product] = []
    parents: list[Product] = [(), *((seed,) for seed in seeds)]
    z = regression.target.refit(basis)
    while len(products) < (1 + SPARE_LINES) * max_lines:
        candidates.update(parents, basis)
        residuals = _without(basis, z)
        noise = _noise(residuals @ residuals, len(residuals))
        product, gain = candidates.best(residuals, noise)
        # Half the cost, since a line can be worth more once its numbers and neighbours are right.
        if gain <= regression.line_cost / 2 * noise:
            break
        # A threshold moves first, while the rows on its wrong side don't yet look like outliers.
        product = regression.improve(product, basis, residuals, regression.line_cost, Bound)
        for is_last in (False, False, True):
            # Which rows are outliers is known only once the new line is in the fit.
            direction = _without(basis, regression.column(product))
            extended = np.vstack([basis, direction / np.linalg.norm(direction)])
            z = regression.target.refit(extended)
            if is_last:
                break
            moved = regression.improve(product, basis, _without(basis, z), regression.line_cost)
            if moved == product:
                break
            product = moved
        basis = extended
        products.append(product)
        parents = [product, product[-1:], *((side,) for side in sides(product[-1]))]
    return products


def refine(regression: Regression, products: list[Product], max_lines: int) -> list[Product]:
    """Return at most `max_lines` of the products, each tuned, and each earning its place."""
    # Several pieces of one column's effect may be no better than a straight line.
    used = dict.fromkeys(regression.variables[f.features[0]] for each in products for f in each)
    whole = [Ramp(v.feature, *v.ends) for v in used if isinstance(v, Number) and v.has_ramps]
    products = list(dict.fromkeys([*products, *((ramp,) for ramp in whole)]))
    products = _prune(regression, products, max_lines, favoured=whole)
    while True:
        polished = _polish(regression, products)
        products = _prune(regression, polished, max_lines)
        if len(products) >= len(polished) - 1:
            break
    # Alone, a ramp down from the top says the same as one up to the top, which reads better.
    tops = {(ramp.feature, ramp.stop) for ramp in whole}
    return [
        (Ramp(f.feature, f.stop, f.start),)
        if not rest and isinstance(f, Ramp) and (f.feature, f.start) in tops
        else (f, *rest)
        for f, *rest in products
    ]


def _prune(
    regression: Regression, products: list[Product], max_lines: int, favoured: Sequence[Ramp] = ()
) -> list[Product]:
    """Drop the weakest product until the rest pay their cost. A `favoured` ramp costs nothing."""
    design, z = regression.design(products)
    is_favoured = np.array([False, *(len(p) == 1 and p[0] in favoured for p in products)])
    gram, overlaps = design @ design.T + RIDGE * np.eye(len(design)), design @ z
    doubts = DOUBTED_ROWS * gram.diagonal() / np.count_nonzero(design, axis=1).clip(min=1)
    kept = list(range(len(design)))
    while len(kept) > 1:
        inverse = np.linalg.inv(gram[np.ix_(kept, kept)])
        slopes = inverse @ overlaps[kept]
        new = 1 / inverse.diagonal()
        losses = (np.square(slopes * new) / (new + doubts[kept]))[1:]
        # A line that was searched for uses up about two rows.
        noise = _noise(z @ z - slopes @ overlaps[kept], len(z) - 2 * len(kept))
        further = np.array([len(products[each - 1]) - 1 for each in kept[1:]])
        losses = losses * DISCOUNT**further - FACTOR_COST * noise * further
        # As in a test for false discoveries, the fewer lines there are, the surer each must be.
        cost = regression.line_cost + 2 * np.log(max(MANY_LINES / len(losses), 1))
        losses += is_favoured[kept[1:]] * cost * noise
        if len(losses) <= max_lines and losses.min() > cost * noise:
            break
        del kept[1 + losses.argmin()]
    return [products[each - 1] for each in kept[1:]]


def _polish(regression: Regression, products: list[Product]) -> list[Product]:
    design, z = regression.design(products)
    polished = []
    for row, product in enumerate(products, start=1):
        basis = _orthonormal(np.delete(design, row, axis=0))
        polished.append(regression.improve(product, basis, _without(basis, z), MOVE_COST))
        design[row] = regression.column(polished[-1])
    return polished


def _noise(squared_error: float | Floats, n_rows: int) -> float:
    """Return the residual variance, but no less than rounding leaves of a target of size 1."""
    return max(float(squared_error) / max(n_rows, 1), 1e-10)


def _without(basis: Floats, vector: Floats) -> Floats:
    return vector - (basis @ vector) @ basis


def _orthonormal(rows: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.T + RIDGE * np.eye(len(rows)))) @ rows
