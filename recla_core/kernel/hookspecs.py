"""The four hooks. Each takes no arguments and returns a mapping from name to component."""

from collections.abc import Callable, Mapping
from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("recla")
hookimpl = pluggy.HookimplMarker("recla")
"""Decorator that marks a function as a plugin's implementation of a hook."""

HOOKS = {
    "splitter": "recla_splitters",
    "search": "recla_searches",
    "evaluator": "recla_evaluators",
    "learner": "recla_learners",
}


@hookspec
def recla_splitters() -> Mapping[str, Callable[..., Any]]:
    """Offer callables ``(y, n_intervals) -> cuts``."""
    raise NotImplementedError


@hookspec
def recla_searches() -> Mapping[str, Callable[..., None]]:
    """Offer callables ``(task) -> None`` that propose cuts to the task."""
    raise NotImplementedError


@hookspec
def recla_evaluators() -> Mapping[str, Any]:
    """Offer scikit-learn cross-validation splitters."""
    raise NotImplementedError


@hookspec
def recla_learners() -> Mapping[str, Any]:
    """Offer scikit-learn classifiers."""
    raise NotImplementedError
