"""Learn the space and the kernel by gradient descent on blocks of neighbouring rows."""

from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np

from recla_builtin.regressors.gaussian_process.loss import block_loss
from recla_builtin.regressors.gaussian_process.neighbours import Neighbours
from recla_builtin.regressors.gaussian_process.space import LOG_LIMIT, Pieces, Space, chunks
from recla_core import Floats, Integers

BLOCK_SIZE, N_BLOCKS = 48, 12
"""Many small blocks teach more in a given time than a few large ones."""
STEPS_PER_INDEX = 25
"""Steps between searches for neighbours, which change as the space does."""
FEW_ROWS = 1000
"""At this many rows, the likelihood and the leave-one-out error count the same."""
FIRST_VARIANCES = np.array([0.1, 0.4, 0.6, 0.1, 0.1])
"""The kernel's and the noise's, for a standardised target."""


class Parameters(NamedTuple):
    """What is tuned. All start at 0, and the priors pull them back to it."""

    scales: Floats  # (2, columns): logarithms, for each view.
    mixing: Floats  # (2, columns, columns): what each column adds to the others.
    bends: Floats  # (columns, pieces): logarithms of the warps' slopes.
    spreads: Floats  # (columns, 2, pieces): the curves of the noise and the amplitude.
    trend: Floats  # (columns,)
    variances: Floats  # (5,): logarithms.


RATES = dict(scales=0.1, mixing=0.02, bends=0.1, spreads=0.025, trend=0.01, variances=0.1)
PRIOR = dict(
    scales=1.0,
    mixing=8.0,
    bends=2.0,
    bends2=10.0,
    spreads=1.0,
    spreads2=10.0,
    trend=10.0,
    variances=0.02,
    quick=100,
    power=0.3,
)


class Problem:
    """The loss on one table, as a function of the `Parameters`."""

    def __init__(self, X: Floats, y: Floats, weights: Floats, scales: Floats) -> None:
        self.columns = np.flatnonzero(scales)
        self.X, self.y, self.weights = X[:, self.columns], y, weights
        self.pieces, self.first_warp = Pieces.of(self.X)
        # The smooth view starts at half the scale, so that the two take different jobs.
        self.first_scales = np.outer([1, 0.5], scales[self.columns])
        self.trust = FEW_ROWS / (FEW_ROWS + len(y))

    def start(self) -> Parameters:
        """Return the parameters at which the descent begins."""
        d, k = self.first_warp.shape
        return Parameters(*map(np.zeros, [(2, d), (2, d, d), (d, k), (d, 2, k), d, 5]))

    def space(self, at: Parameters) -> Space:
        """Return the space that the parameters stand for."""
        slopes = np.concatenate([np.exp(at.bends)[:, None], at.spreads], axis=1)
        heights = self.first_warp[:, None] * slopes
        maps = self._scales(at) * (np.eye(len(self.columns)) + at.mixing)
        variances = FIRST_VARIANCES * np.exp(at.variances)
        return Space(
            self.columns, self.pieces, heights, maps, at.trend, variances[:-1], float(variances[-1])
        )

    def loss(
        self, at: Parameters, blocks: Integers, dtype: type = np.float32
    ) -> tuple[float, Parameters]:
        """Return the loss on some blocks of rows, and its gradient."""
        space, rows, weights = self.space(at), blocks.ravel(), self.weights[blocks]
        ramps = self.pieces.ramps(self.X[rows])
        warped, noises, amplitudes = space.follow_curves(ramps)
        by = block_loss(
            space.places(warped.reshape(*blocks.shape, -1)),
            space.variances,
            (self.y[rows] - warped @ space.trend).reshape(blocks.shape),
            noises.reshape(blocks.shape) / weights,
            amplitudes.reshape(blocks.shape),
            weights,
            self.trust,
            dtype,
        )
        by_places, by_residuals = by.places.reshape(2, len(rows), -1), by.residuals.ravel()
        by_logs = np.array(
            [(by.noises / weights).ravel() * noises, by.amplitudes.ravel() * amplitudes]
        )
        by_curves = np.empty((len(self.columns), 3, len(rows)))
        by_curves[:, 0] = (space.maps @ by_places.mT).sum(axis=0) - np.outer(
            space.trend, by_residuals
        )
        by_curves[:, 1:] = by_logs * (
            1 - (np.log([noises / space.noise, amplitudes]) / LOG_LIMIT) ** 2
        )
        by_heights, by_maps = by_curves @ ramps.mT, warped.T @ by_places
        return by.value, Parameters(
            scales=(by_maps * space.maps).sum(axis=2),
            mixing=by_maps * self._scales(at),
            bends=by_heights[:, 0] * space.heights[:, 0],
            spreads=by_heights[:, 1:] * self.first_warp[:, None],
            trend=-by_residuals @ warped,
            variances=np.append(by.variances * space.variances, by_logs[0].sum()),
        )

    def _scales(self, at: Parameters) -> Floats:
        return (self.first_scales * np.exp(at.scales))[..., None]


def prior_gradient(at: Parameters) -> Parameters:
    """Return the gradient of the negative log prior.

    Where the columns' terms add up, each is held tighter the more columns there are.
    """
    d = len(at.trend)
    P = PRIOR
    return Parameters(
        # Heavy tails, so that an idle column can drop out.
        scales=P["scales"] * np.tanh(at.scales - at.scales.mean(axis=1, keepdims=True)),
        mixing=P["mixing"] * d * at.mixing,
        bends=P["bends"] * at.bends + P["bends2"] * _roughness(at.bends),
        spreads=d * (P["spreads"] * at.spreads + P["spreads2"] * _roughness(at.spreads)),
        trend=P["trend"] * at.trend,
        variances=P["variances"] * at.variances,
    )


def _roughness(slopes: Floats) -> Floats:
    """Return the gradient of half the sum of squared changes from piece to piece."""
    changes, gradient = np.diff(slopes), np.zeros_like(slopes)
    gradient[..., 1:] += changes
    gradient[..., :-1] -= changes
    return gradient


class Adam:
    """Steps of a steady size for one array, which shrink to nothing in the second half."""

    def __init__(self, values: Floats, rate: float, n_steps: int, floor: float = 0) -> None:
        self.floor = floor
        self.values, self.rate, self.n_steps, self.step = values, rate, n_steps, 0
        self.mean, self.square = np.zeros_like(values), np.zeros_like(values)

    def descend(self, gradient: Floats) -> None:
        """Change the values in place."""
        rate = self.rate * min(1, 2 * (1 - self.step / self.n_steps))
        self.step += 1
        self.mean += (gradient - self.mean) / min(self.step, PRIOR.get("mem", 4))
        self.square += (gradient**2 - self.square) / min(self.step, 20)
        self.values -= (
            rate * self.mean / np.sqrt(self.square + self.floor * self.square.mean() + 1e-8)
        )


def tune(problem: Problem, n_steps: int, random: np.random.RandomState) -> Space:
    """Return the space after `n_steps` of descent."""
    at = problem.start()
    haste = (PRIOR["quick"] * 3 / n_steps) ** PRIOR["power"]
    optimisers = [
        Adam(values, haste * RATES[name], n_steps) for name, values in at._asdict().items()
    ]
    for blocks in _draw_blocks(problem, at, n_steps, random):
        gradients = zip(optimisers, problem.loss(at, blocks)[1], prior_gradient(at), strict=True)
        for optimiser, of_blocks, of_prior in gradients:
            optimiser.descend(of_blocks * (len(problem.y) / blocks.size) + of_prior)
    return problem.space(at)


def _draw_blocks(
    problem: Problem, at: Parameters, n_steps: int, random: np.random.RandomState
) -> Iterator[Integers]:
    """Yield each step's blocks: the neighbours of random rows, in the space as it then is."""
    n_rows = len(problem.y)
    n_blocks = min(N_BLOCKS, -(-n_rows // BLOCK_SIZE))
    for done in range(0, n_steps, STEPS_PER_INDEX):
        space = problem.space(at)
        warped = attrs.evolve(space, columns=np.arange(len(space.columns))).locate(problem.X)[0]
        anchors = random.randint(n_rows, size=min(STEPS_PER_INDEX, n_steps - done) * n_blocks)
        yield from chunks(Neighbours(space, warped).nearest(warped[anchors], BLOCK_SIZE), n_blocks)
