"""Equally probable, equal-width and k-means intervals."""

from recla_builtin.splitters.equal import equal_probability, equal_width
from recla_builtin.splitters.kmeans import k_means

# Neither needs a sorted target, which saves `discretize` most of its time on a long one.
for _splitter in (equal_width, k_means):
    vars(_splitter)["any_order"] = True

__all__ = ["equal_probability", "equal_width", "k_means"]
