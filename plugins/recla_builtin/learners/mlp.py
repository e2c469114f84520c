"""A small neural network with one output for each cut."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.utils import check_random_state

from recla_builtin.learners.ordered import Array, OrderedClassifier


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
    """

    def __init__(
        self,
        hidden_layer_sizes: tuple[int, ...] = (64, 64),
        max_cuts: int = 32,
        epochs: int = 40,
        learning_rate: float = 0.02,
        weight_decay: float = 3.0,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.max_cuts = max_cuts
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state

    def _fit(self, X: Any, labels: Array, weights: Array | None) -> None:
        random = check_random_state(self.random_state)
        self.cuts_ = self._spread_cuts(self.max_cuts)
        inner = X.clip(*np.quantile(X.astype(float), [0.01, 0.99], axis=0))
        self.origin_, spread = inner.mean(axis=0), inner.std(axis=0)
        self.unit_ = np.where(np.ptp(inner, axis=0) > 0, spread, 1.0)
        inputs, below = self._inputs(X), (labels[:, None] <= self.cuts_).astype(np.float32)
        counts = np.ones(len(X), np.float32) if weights is None else weights.astype(np.float32)

        sizes = [X.shape[1], *self.hidden_layer_sizes, len(self.cuts_) + 1]
        # One flat array behind all the layers makes each step of Adam a few calls.
        flat, layers = _allocate(sizes)
        gradient, gradients = _allocate(sizes)
        for layer in layers[:-1]:
            layer[:] = random.normal(size=layer.shape) / np.sqrt(len(layer))
        mean, square = np.zeros_like(flat), np.zeros_like(flat)
        size = int(np.clip(len(X) // 12, 32, 256))
        n_batches = -(-len(X) // size)
        n_steps = max(self.epochs * n_batches, 5 * self.epochs)
        decay = self.weight_decay * (400 / max(len(X), 200)) ** 0.8
        shares = self.shares_upto_[self.cuts_]
        variance, unexplained = float(np.mean(shares * (1 - shares))) + 1e-9, 1.0
        for step in range(n_steps):
            if step % n_batches == 0:
                batches = np.array_split(random.permutation(len(X)), n_batches)
            rows = batches[step % n_batches]
            answers, trace = self._forward(layers, inputs[rows])
            misses = answers - below[rows]
            errors = misses * counts[rows, None]
            _backward(layers, gradients, trace, errors)
            unexplained += 0.1 * (min(1, float(np.mean(misses * errors)) / variance) - unexplained)
            mean += 0.1 * (gradient - mean)
            square += 0.02 * (gradient * gradient + 1e-12 - square)
            done = (step + 1) / (n_steps + 1)
            rate = self.learning_rate * min(10 * done, (1 - done) / 0.9)
            flat /= 1 + rate * decay * unexplained**1.5
            flat -= rate * mean / np.sqrt(square)
        self.layers_ = [layer.astype(float) for layer in layers]

    def _probabilities(self, X: Any) -> Array:
        return self._between_cuts(self._forward(self.layers_, self._inputs(X))[0], self.cuts_)

    def _inputs(self, X: Array) -> Array:
        """Standardise, and draw far values in."""
        return (2 * np.arcsinh((X - self.origin_) / self.unit_ / 2)).astype(np.float32)

    def _forward(self, layers: list[Array], signal: Array) -> tuple[Array, list[Any]]:
        """Return the probability below each cut, and each layer's input with its slope."""
        trace: list[Any] = [(signal, None)]
        for layer in layers[:-1]:
            total = signal @ layer[:-1] + layer[-1]
            gate = _sigmoid(total)
            signal = total * gate
            trace.append((signal, gate + signal * (1 - gate)))
        outputs = signal @ layers[-1][:-1] + layers[-1][-1]
        prior = logit(self.shares_upto_[self.cuts_].clip(1e-6, 1 - 1e-6)).astype(signal.dtype)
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
