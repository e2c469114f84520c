"""The one grower and the one walker behind every built-in tree, forest and booster.

numba is imported only when a tree is first grown or walked.
"""

from recla_builtin.trees.growing import Grower, Ranked, Tree, generator
from recla_builtin.trees.shrinking import Shrinker, count_in_nodes
from recla_builtin.trees.voting import VotingTrees
from recla_builtin.trees.walking import Trees

__all__ = [
    "Grower",
    "Ranked",
    "Shrinker",
    "Tree",
    "Trees",
    "VotingTrees",
    "count_in_nodes",
    "generator",
]
