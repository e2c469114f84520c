"""Two splitters for RECLA: ``optimal`` and ``supervised``."""

from typing import Any

from recla_core import hookimpl


@hookimpl
def recla_splitters() -> dict[str, Any]:
    """Offer exact k-means, and merging by the features."""
    from recla_optimal.exact import optimal
    from recla_optimal.supervised import Supervised

    return {"optimal": optimal, "supervised": Supervised()}
