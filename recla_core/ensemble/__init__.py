"""`ReclaEnsemble`: several classifiers of the target, and one of the residual, blended."""

from recla_core.ensemble.estimator import ReclaEnsemble

__all__ = ["ReclaEnsemble"]
