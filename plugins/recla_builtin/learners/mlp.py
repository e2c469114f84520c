"""A small neural network with one output for each cut."""

from itertools import pairwise
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.utils import check_random_state

from recla_builtin.learners.ordered import Array, OrderedClassifier
from recla_core import Scaler, soft_labels

SMOOTHING_OF = {"hard": None, "two_hot": "two_hot", "gaussian": "gaussian"}
SOFTNESS = 2.0  # Inputs are nearly linear to this many standard deviations, then logarithmic.
BATCHES_PER_EPOCH = 12  # The aim, within BATCH_SIZES.
BATCH_SIZES = (32, 256)  # A smaller batch is mostly numpy's overhead; a larger one gains no speed.
LEAST_STEPS_PER_EPOCH = 5  # A table of one or two batches needs as many steps as a larger one.
WARM_UP = 0.1  # The share of steps over which the rate rises, until Adam's averages have settled.
NEW_GRADIENT, NEW_SQUARE = 0.1, 0.02  # Adam's 1 - beta. Squares adapt fast, as training is short.
NEW_FIT = 0.1  # How fast the estimate of the unexplained share follows the batches.
DECAY_ROWS, FEWEST_ROWS = 400, 200  # weight_decay is stated for the first, and levels off below.
DECAY_BY_ROWS = 0.8  # A fixed prior would give 1; a little less keeps some decay on long tables.
DECAY_BY_NOISE = 1.5  # Above 1, so that a target with no noise is left almost free.
TINY = 1e-6  # Keeps logits finite and divisors above zero, in float32.


class OrdinalNetwork(OrderedClassifier):
    """A multilayer perceptron that learns ``y <= cut`` for many cuts at once.

    The cuts share one more output, which shifts them all, so that the network learns where the
    target lies before it learns the shape around it. It trains with Adam on a falling rate.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int, default=(64, 64)
    max_cuts : int, default=32
        With more classes than this allows, those between two cuts share by their frequencies.
    epochs : int, default=40
        Passes over the rows.
    learning_rate : float, default=0.02
        The highest rate.
    weight_decay : float, default=3.0
        The decay for 400 rows of pure noise. It falls with more rows, and as the network explains
        more of the labels, so that one setting suits noisy and exact targets.
    random_state : int, RandomState or None, default=None
    labels : {"hard", "two_hot", "gaussian"}, default="two_hot"
        What it learns for a row: its class, or weights on the classes around its target, as in
        `soft_labels`. Labels are hard unless `fit` gets ``target`` and ``cuts``.
    """

    def __init__(
        self,
        hidden_layer_sizes: tuple[int, ...] = (64, 64),
        max_cuts: int = 32,
        epochs: int = 40,
        learning_rate: float = 0.02,
        weight_decay: float = 3.0,
        random_state: Any = None,
        labels: str = "two_hot",
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.max_cuts = max_cuts
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state
        self.labels = labels

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        class_values: ArrayLike | None = None,
        target: ArrayLike | None = None,
        cuts: ArrayLike | None = None,
    ) -> Self:
        """Learn as any ordered classifier does, from soft labels if the last two are given.

        Parameters
        ----------
        X, y, sample_weight, class_values
            The rows, their classes and weights, and the number that each class stands for.
        target : array-like of shape (n_rows,), optional
            The numbers that the classes were made from.
        cuts : array-like of shape (n_classes - 1,), optional
            Where they were cut.

        Returns
        -------
        self
        """
        if self.labels not in SMOOTHING_OF:
            raise ValueError(
                f"labels must be one of {', '.join(SMOOTHING_OF)}, not {self.labels!r}."
            )
        X, classes, weights = self._read_classes(X, y, sample_weight, class_values)
        if len(self.classes_) == 1:
            return self
        self.cuts_ = self._spread_cuts(self.max_cuts)
        self.scaler_ = attrs.evolve(Scaler.fit(X, "winsorized"), knee=0.0, softness=SOFTNESS)
        below = classes[:, None] <= self.cuts_
        if target is not None and cuts is not None and self.labels != "hard":
            kept = slice(None) if sample_weight is None else np.asarray(sample_weight) > 0
            below = self._soften(np.asarray(target, float)[kept], np.asarray(cuts, float), weights)
        self._train(self._inputs(X), below.astype(np.float32), weights)
        return self

    def _soften(self, target: Array, cuts: Array, weights: Array | None) -> Array:
        """Return each row's share below each of the cuts that the network learns."""
        if len(cuts) != len(self.classes_) - 1:
            raise ValueError(f"{len(self.classes_)} classes can't come from {len(cuts)} cuts.")
        cuts, weights = cuts[self.cuts_], np.ones(len(target)) if weights is None else weights
        parts = cuts.searchsorted(target)
        means = np.bincount(parts, weights * target) / np.bincount(parts, weights)
        limits = np.r_[target.min(), cuts, target.max()]
        return soft_labels(target, limits, SMOOTHING_OF[self.labels], means)[:, :-1].cumsum(axis=1)

    def _train(self, X: Array, below: Array, weights: Array | None) -> None:
        random = check_random_state(self.random_state)
        counts = np.ones(len(X), np.float32) if weights is None else weights.astype(np.float32)

        sizes = [X.shape[1], *self.hidden_layer_sizes, len(self.cuts_) + 1]
        # One flat array behind all the layers makes each step of Adam a few calls.
        flat, layers = _allocate(sizes)
        gradient, gradients = _allocate(sizes)
        for layer in layers[:-1]:
            layer[:] = random.normal(size=layer.shape) / np.sqrt(len(layer))
        mean, square = np.zeros_like(flat), np.zeros_like(flat)
        size = int(np.clip(len(X) // BATCHES_PER_EPOCH, *BATCH_SIZES))
        n_batches = -(-len(X) // size)
        n_steps = self.epochs * max(n_batches, LEAST_STEPS_PER_EPOCH)
        decay = self.weight_decay * (DECAY_ROWS / max(len(X), FEWEST_ROWS)) ** DECAY_BY_ROWS
        shares = self.shares_upto_[self.cuts_]
        variance, unexplained = float(np.mean(shares * (1 - shares))) + TINY, 1.0
        for step in range(n_steps):
            if step % n_batches == 0:
                batches = np.array_split(random.permutation(len(X)), n_batches)
            rows = batches[step % n_batches]
            answers, trace = self._forward(layers, X[rows])
            misses = answers - below[rows]
            errors = misses * counts[rows, None]
            _backward(layers, gradients, trace, errors)
            in_batch = min(1, float(np.mean(misses * errors)) / variance)
            unexplained += NEW_FIT * (in_batch - unexplained)
            mean += NEW_GRADIENT * (gradient - mean)
            square += NEW_SQUARE * (gradient * gradient + TINY**2 - square)
            done = (step + 1) / (n_steps + 1)
            rate = self.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            flat /= 1 + rate * decay * unexplained**DECAY_BY_NOISE
            flat -= rate * mean / np.sqrt(square)
        self.layers_ = [layer.astype(float) for layer in layers]

    def _input_checks(self) -> dict[str, Any]:
        return {**super()._input_checks(), "dtype": np.float64}

    def _probabilities(self, X: Any) -> Array:
        return self._between_cuts(self._forward(self.layers_, self._inputs(X))[0], self.cuts_)

    def _inputs(self, X: Array) -> Array:
        return self.scaler_.transform(X).astype(np.float32)

    def _forward(self, layers: list[Array], signal: Array) -> tuple[Array, list[Any]]:
        """Return the probability below each cut, and each layer's input with its slope."""
        trace: list[Any] = [(signal, None)]
        for layer in layers[:-1]:
            total = signal @ layer[:-1] + layer[-1]
            gate = _sigmoid(total)
            signal = total * gate
            trace.append((signal, gate + signal * (1 - gate)))
        outputs = signal @ layers[-1][:-1] + layers[-1][-1]
        prior = logit(self.shares_upto_[self.cuts_].clip(TINY, 1 - TINY)).astype(signal.dtype)
        return _sigmoid(outputs[:, 1:] + outputs[:, :1] + prior), trace


def _allocate(sizes: list[int]) -> tuple[Array, list[Array]]:
    """Return zeros, and a view of them for each layer, whose last row is its bias."""
    shapes = [(n_in + 1, n_out) for n_in, n_out in pairwise(sizes)]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    flat = np.zeros(ends[-1], np.float32)
    parts = np.split(flat, ends[:-1])
    return flat, [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def _backward(layers: list[Array], gradients: list[Array], trace: list[Any], errors: Array) -> None:
    """Write the gradient of the log loss into `gradients`."""
    errors = np.hstack([errors.sum(axis=1, keepdims=True), errors])
    for layer, gradient, (signal, slope) in zip(
        layers[::-1], gradients[::-1], trace[::-1], strict=True
    ):
        gradient[:-1], gradient[-1] = signal.T @ errors, errors.sum(axis=0)
        if slope is not None:
            errors = errors @ layer[:-1].T * slope


def _sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * x)  # Several times as fast as scipy's, in float32.
