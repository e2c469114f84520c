"""Choose a card's lines by least squares: add the best ones, drop the worst, move their numbers."""

from collections.abc import Sequence

import numpy as np

from recla_builtin.learners.scorecard.scales import Scales
from recla_builtin.learners.scorecard.variables import Factor, Variable
from recla_core import Bound, Floats, Ramp

Product = tuple[Factor, ...]

MAX_FACTORS = 3
SPARE_LINES = 0.4
DISCOUNT = 0.85
MIN_ROWS = 5
MIN_SHARE = 0.01
MIN_NEW_SHARE = 1e-4
LINE_COST = 10.0
MOVE_COST = 1.5
HUBER = 2.0
SWEEPS = 1
EARLY = 0
RIDGE = 0.0
SANDWICH = 0


class Regression:
    """Weighted least squares of a target on products of factors, with outliers pulled in."""

    def __init__(self, X: Floats, scales: Scales, variables: dict[int, Variable]):
        self.X, self.variables = X, variables
        self.scales, self.root = scales, scales.root
        self._columns: dict[Factor, Floats] = {}

    def factor(self, factor: Factor) -> Floats:
        """Return a factor's value for each row, from 0 to 1."""
        if factor not in self._columns:
            size = abs(factor.stop - factor.start) if isinstance(factor, Ramp) else 1
            self._columns[factor] = (factor(self.X) / size).astype(np.float32)
        return self._columns[factor]

    def column(self, product: Product) -> Floats:
        """Return the weighted product of some factors."""
        column = self.root
        for factor in product:
            column = column * self.factor(factor)
        return column

    def improve(self, product: Product, basis: Floats, residuals: Floats) -> Product:
        """Move each factor's numbers while that pays, given an orthonormal basis of the rest."""
        for index in range(len(product)):
            others = self.column(product[:index] + product[index + 1 :])
            for _ in range(3):
                factor = product[index]
                variants = [factor, *self.variables[factor.features[0]].variants(factor)]
                columns = np.array([self.factor(each) for each in variants]) * others
                sizes = np.einsum("ij,ij->i", columns, columns)
                new = sizes - np.square(columns @ basis.T).sum(axis=1)
                usable = (new > MIN_NEW_SHARE * sizes) & (np.count_nonzero(columns, 1) >= MIN_ROWS)
                gains = np.square(columns @ residuals) / np.where(usable, new + RIDGE * min(1, 4 * residuals @ residuals / len(residuals)) * sizes / len(residuals), np.inf)
                best = int(gains.argmax())
                noise = (residuals @ residuals - gains[best]) / len(residuals)
                if gains[best] - gains[0] <= MOVE_COST * noise + 1e-9 * gains[0]:
                    break
                product = (*product[:index], variants[best], *product[index + 1 :])
        return product


class Candidates:
    """Each parent product times each factor, with the part of it that the lines so far miss."""

    def __init__(self, regression: Regression, factors: Sequence[Factor]) -> None:
        self.regression, self.factors = regression, factors
        self.values = np.array([regression.factor(each) for each in factors]).T
        self.squares, self.covered = np.square(self.values), np.sign(self.values)
        self.is_ramp = np.array([isinstance(each, Ramp) for each in factors])
        self.parents: list[Product] = []
        self.columns = np.empty((0, len(self.values)), np.float32)
        self.sizes = self.unexplained = self.worth = np.empty((0, len(factors)), np.float32)

    def add_parent(self, parent: Product, basis: Floats) -> None:
        """Let new lines extend this product by one factor."""
        if len(parent) >= MAX_FACTORS or any({*parent} == {*each} for each in self.parents):
            return
        column = self.regression.column(parent).astype(np.float32)
        sizes = np.square(column) @ self.squares
        explained = np.square((basis.astype(np.float32) * column) @ self.values).sum(axis=0)
        least = max(MIN_ROWS, MIN_SHARE * len(column) * bool(parent))
        allowed = np.sign(column) @ self.covered >= least
        if any(isinstance(each, Ramp) for each in parent):
            allowed &= ~self.is_ramp
        self.parents.append(parent)
        self.columns = np.vstack([self.columns, column])
        self.sizes = np.vstack([self.sizes, sizes])
        self.unexplained = np.vstack([self.unexplained, sizes - explained])
        self.worth = np.vstack([self.worth, allowed * DISCOUNT ** len(parent)])

    def explain(self, direction: Floats) -> None:
        """Take a new unit vector of the basis out of every candidate."""
        self.unexplained -= np.square((self.columns * direction.astype(np.float32)) @ self.values)

    def best(self, residuals: Floats) -> tuple[Product, float]:
        """Return the candidate that lowers the squared error most, and by how much."""
        usable = self.unexplained > MIN_NEW_SHARE * self.sizes
        overlaps = (self.columns * residuals.astype(np.float32)) @ self.values
        gains = self.worth * np.square(overlaps) / np.where(usable, self.unexplained + RIDGE * min(1, 4 * float(residuals @ residuals) / len(residuals)) * self.sizes / len(residuals), np.inf)
        # Of those that tie but for rounding, the first is the simplest.
        parent, factor = np.unravel_index((gains >= gains.max() * 0.999).argmax(), gains.shape)
        return (*self.parents[parent], self.factors[factor]), float(gains[parent, factor])


def select(
    regression: Regression, factors: Sequence[Factor], seeds: Sequence[Bound], max_lines: int
) -> list[Product]:
    """Return at most `max_lines` products that each earn their place."""
    products = _grow(regression, factors, seeds, max_lines + round(SPARE_LINES * max_lines))
    products = _prune(regression, products, max_lines)
    for _ in range(SWEEPS):
        products = _prune(regression, _polish(regression, products), max_lines)
    return products


def _grow(
    regression: Regression, factors: Sequence[Factor], seeds: Sequence[Bound], n_lines: int
) -> list[Product]:
    basis = regression.root[None] / np.linalg.norm(regression.root)
    candidates = Candidates(regression, factors)
    for parent in [(), *((seed,) for seed in seeds)]:
        candidates.add_parent(parent, basis)
    products: list[Product] = []
    floor = 1e-10 * len(regression.root)
    while len(products) < n_lines:
        tamed = _without(basis, regression.scales.refit(basis))
        product, gain = candidates.best(tamed)
        if gain <= max(floor, LINE_COST / 2 * (tamed @ tamed) / len(tamed)):
            break
        if EARLY:
            product = regression.improve(product, basis, tamed)
        products.append(product)
        direction = _without(basis, regression.column(product))
        direction /= np.linalg.norm(direction)
        basis = np.vstack([basis, direction])
        candidates.explain(direction)
        last = product[-1]
        if isinstance(last, Ramp):
            sides = [
                Bound((last.feature,), low=last.start),
                Bound((last.feature,), high=last.start),
            ]
        else:
            sides = [
                Bound(last.features, low=last.high)
                if last.low == -np.inf
                else Bound(last.features, high=last.low)
            ]
        for parent in [product, (last,), *((side,) for side in sides[:SIDES])]:
            candidates.add_parent(parent, basis)
    return products


SIDES = 2


def _prune(regression: Regression, products: list[Product], max_lines: int) -> list[Product]:
    design, z = _design(regression, products)
    gram, overlaps = design @ design.T, design @ z
    kept = list(range(len(design)))
    gram += np.diag((gram.diagonal() - gram[0] ** 2 / gram[0, 0]) * RIDGE * min(1, ((z - np.linalg.solve(gram + 1e-9 * np.eye(len(gram)), overlaps) @ design) ** 2).sum() / (z @ z) * 4) / len(z))
    while len(kept) > 1:
        inverse = np.linalg.inv(gram[np.ix_(kept, kept)] + 1e-9 * np.eye(len(kept)))
        slopes = inverse @ overlaps[kept]
        losses = (np.square(slopes) / inverse.diagonal())[1:]
        if SANDWICH:
            sq = np.square(z - slopes @ design[kept])
            dual = np.square(inverse @ design[kept])
            local = (dual @ sq / dual.sum(axis=1))[1:] / max(sq.mean(), 1e-12)
            losses /= (local * SANDWICH + 1 - SANDWICH)
        losses *= [DISCOUNT ** (len(products[each - 1]) - 1) for each in kept[1:]]
        noise = max(z @ z - slopes @ overlaps[kept], 1e-8 * z @ z) / max(len(z) - 2 * len(kept), 1)
        if len(kept) - 1 <= max_lines and losses.min() > LINE_COST * noise:
            break
        del kept[1 + losses.argmin()]
    return [products[each - 1] for each in kept[1:]]


def _polish(regression: Regression, products: list[Product]) -> list[Product]:
    design, z = _design(regression, products)
    polished = list(products)
    for index, product in enumerate(products):
        basis = _orthonormal(np.delete(design, index + 1, axis=0))
        polished[index] = regression.improve(product, basis, _without(basis, z))
        design[index + 1] = regression.column(polished[index])
    return polished


def _design(regression: Regression, products: list[Product]) -> tuple[Floats, Floats]:
    """Return a row for the constant and each product, and the target with outliers pulled in."""
    design = np.array([regression.column(each) for each in [(), *products]])
    basis = _orthonormal(design)
    for _ in range(2):
        z = regression.scales.refit(basis)
    return design, z


def _without(basis: Floats, vector: Floats) -> Floats:
    return vector - (basis @ vector) @ basis


def _orthonormal(rows: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.T + 1e-9 * np.eye(len(rows)))) @ rows
