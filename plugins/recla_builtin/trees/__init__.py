"""The one grower and the one walker behind every built-in tree, forest and booster.

numba is imported only when a tree is first grown or walked.
"""

from recla_builtin.trees.growing import Grower, Ranked, Tree, generator
from recla_builtin.trees.shrinking import count_in_nodes, shrunk_frequencies
from recla_builtin.trees.voting import VotingTrees
from recla_builtin.trees.walking import Trees

__all__ = [
    "Grower",
    "Ranked",
    "Tree",
    "Trees",
    "VotingTrees",
    "count_in_nodes",
    "generator",
    "shrunk_frequencies",
]
