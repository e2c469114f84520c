"""Learn the space and the kernel by gradient descent on blocks of neighbouring rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recla_builtin.regressors.gaussian_process.adam import Adam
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
RATES = dict(scales=0.1, mixing=0.02, bends=0.1, spreads=0.025, trend=0.02, variances=0.1)
"""The size of a step for each of the `Parameters`, in a descent of `USUAL_STEPS`."""
USUAL_STEPS = 300
"""A shorter descent takes longer steps, by the cube root."""
PRECISIONS = dict(scales=1, mixing=8, bends=2, spreads=2, trend=0.4, variances=0.02)
"""Of the priors. Those of the mixing, the spreads and the trend are for each column."""
SMOOTHNESS = 5
"""A curve's change from one piece to the next is held this much tighter than the piece."""


class Parameters(NamedTuple):
    """What is tuned. All start at 0, and the priors pull them back to it."""

    scales: Floats  # (2, columns): logarithms, for each view.
    mixing: Floats  # (2, columns, columns): what each column adds to the others.
    bends: Floats  # (columns, pieces): logarithms of the warps' slopes.
    spreads: Floats  # (columns, 2, pieces): the slopes of the noise and the amplitude.
    trend: Floats  # (columns,): in the smooth view's scales, so that an idle column has none.
    variances: Floats  # (5,): logarithms.


class Problem:
    """The loss on one table, as a function of the `Parameters`."""

    def __init__(self, X: Floats, y: Floats, weights: Floats, scales: Floats) -> None:
        self.X, self.y, self.weights = X, y, weights
        self.pieces, self.first_warp = Pieces.of(X)
        # The smooth view starts at half the scale, so that the two take different jobs.
        self.first_scales = np.outer([1, 0.5], scales)
        self.trust = FEW_ROWS / (FEW_ROWS + len(y))

    def start(self) -> Parameters:
        """Return the parameters at which the descent begins."""
        d, k = self.first_warp.shape
        shapes = [(2, d), (2, d, d), (d, k), (d, 2, k), (d,), FIRST_VARIANCES.shape]
        return Parameters(*(np.zeros(shape) for shape in shapes))

    def space(self, at: Parameters) -> Space:
        """Return the space that the parameters stand for."""
        scales = self.first_scales * np.exp(at.scales)
        slopes = np.concatenate([np.exp(at.bends)[:, None], at.spreads], axis=1)
        variances = FIRST_VARIANCES * np.exp(at.variances)
        return Space(
            self.pieces,
            heights=self.first_warp[:, None] * slopes,
            maps=scales[..., None] * (np.eye(len(at.trend)) + at.mixing),
            trend=scales[1] * at.trend,
            variances=variances[:-1],
            noise=float(variances[-1]),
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
        # The chain rule, back through `follow_curves` and then through `space`.
        by_places, by_means = by.places.reshape(2, len(rows), -1), -by.residuals.ravel()
        by_logs = np.array([by.noises / weights, by.amplitudes]).reshape(2, -1) * [
            noises,
            amplitudes,
        ]
        fullness = np.log([noises / space.noise, amplitudes]) / LOG_LIMIT
        by_curves = np.empty((len(space.trend), 3, len(rows)))
        by_curves[:, 0] = (space.maps @ by_places.mT).sum(axis=0) + np.outer(space.trend, by_means)
        by_curves[:, 1:] = by_logs * (1 - fullness**2)
        by_heights, by_maps, by_trend = (
            by_curves @ ramps.mT,
            warped.T @ by_places,
            by_means @ warped,
        )
        scales = self.first_scales * np.exp(at.scales)
        return by.value, Parameters(
            scales=np.vecdot(by_maps, space.maps) + np.outer([0, 1], by_trend * space.trend),
            mixing=by_maps * scales[..., None],
            bends=by_heights[:, 0] * space.heights[:, 0],
            spreads=by_heights[:, 1:] * self.first_warp[:, None],
            trend=by_trend * scales[1],
            variances=np.append(by.variances * space.variances, by_logs[0].sum()),
        )


def tune(problem: Problem, n_steps: int, random: np.random.RandomState) -> Space:
    """Return the space after `n_steps` of descent."""
    at, haste = problem.start(), np.cbrt(USUAL_STEPS / n_steps)
    optimisers = [Adam(each, haste * RATES[name], n_steps) for name, each in at._asdict().items()]
    for blocks in _draw_blocks(problem, at, n_steps, random):
        gradients, pulls = problem.loss(at, blocks)[1], _pulls_of_prior(at)
        for name, optimiser, gradient, pull in zip(
            at._fields, optimisers, gradients, pulls, strict=True
        ):
            optimiser.descend(len(problem.y) / blocks.size * gradient + PRECISIONS[name] * pull)
    return problem.space(at)


def _draw_blocks(
    problem: Problem, at: Parameters, n_steps: int, random: np.random.RandomState
) -> Iterator[Integers]:
    """Yield each step's blocks: the neighbours of random rows, in the space as it then is."""
    n_rows = len(problem.y)
    n_blocks = min(N_BLOCKS, -(-n_rows // BLOCK_SIZE))
    for done in range(0, n_steps, STEPS_PER_INDEX):
        space = problem.space(at)
        warped = space.locate(problem.X)[0]
        anchors = random.randint(n_rows, size=min(STEPS_PER_INDEX, n_steps - done) * n_blocks)
        yield from chunks(Neighbours(space, warped).nearest(warped[anchors], BLOCK_SIZE), n_blocks)


def _pulls_of_prior(at: Parameters) -> Parameters:
    """Return the gradient of the negative log prior, before its `PRECISIONS`."""
    n_columns = len(at.trend)  # Where the columns' terms add up, each must be smaller.
    return Parameters(
        # Towards each other, with heavy tails so that an idle column can drop out.
        scales=np.tanh(at.scales - at.scales.mean(axis=1, keepdims=True)),
        mixing=n_columns * at.mixing,
        bends=_pull_on_curves(at.bends),
        spreads=n_columns * _pull_on_curves(at.spreads),
        trend=n_columns * at.trend,
        variances=at.variances,
    )


def _pull_on_curves(slopes: Floats) -> Floats:
    changes, pull = SMOOTHNESS * np.diff(slopes), slopes.copy()
    pull[..., 1:] += changes
    pull[..., :-1] -= changes
    return pull
