"""Compare methods on many tables, under nested cross-validation with shared outer folds."""

from recla_core.comparison.results import Comparison
from recla_core.comparison.running import compare

__all__ = ["Comparison", "compare"]
