"""Three splitters for RECLA: ``optimal``, ``supervised`` and ``bayesian_blocks``."""

from typing import Any

from recla_core import hookimpl


@hookimpl
def recla_splitters() -> dict[str, Any]:
    """Offer exact k-means, merging by the features, and blocks of even density."""
    from recla_optimal.blocks import BayesianBlocks
    from recla_optimal.exact import optimal
    from recla_optimal.supervised import Supervised

    return {"optimal": optimal, "supervised": Supervised(), "bayesian_blocks": BayesianBlocks()}
