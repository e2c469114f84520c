"""A Gaussian process in a learnt space.

`space` maps rows to that space, `kernel` says how alike two rows are there, `loss` and `tuning`
learn both from small blocks of rows, and `posterior` predicts.
"""

from recla_builtin.regressors.gaussian_process.estimator import GaussianProcess

__all__ = ["GaussianProcess"]
