"""A search for RECLA that moves the cuts themselves: ``optuna``."""

from typing import Any

from recla_core import hookimpl


@hookimpl
def recla_searches() -> dict[str, Any]:
    """Offer the search."""
    # Not at the top, so that asking for another plugin's splitter never waits for Optuna.
    from recla_optuna.search import MoveCuts

    return {"optuna": MoveCuts()}
