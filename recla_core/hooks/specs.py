"""The hooks. Each takes no arguments and returns a mapping from name to component."""

from collections.abc import Mapping
from typing import NamedTuple

import pluggy

from recla_core.hooks.contracts import Decoder, Evaluator, Learner, Regressor, Search, Splitter

hookspec = pluggy.HookspecMarker("recla")
hookimpl = pluggy.HookimplMarker("recla")
"""Decorator that marks a function as a plugin's implementation of a hook."""


class Kind(NamedTuple):
    """A kind of component: its hook, its contract, and that contract in an error's words."""

    hook: str
    contract: type
    expected: str


KINDS = {
    "splitter": Kind("recla_splitters", Splitter, "a callable (y, n_intervals) -> cuts"),
    "search": Kind("recla_searches", Search, "a callable (task) -> None"),
    "evaluator": Kind(
        "recla_evaluators",
        Evaluator,
        "a number of folds or a scikit-learn cross-validation splitter",
    ),
    "learner": Kind("recla_learners", Learner, "a scikit-learn classifier"),
    "regressor": Kind("recla_regressors", Regressor, "a scikit-learn regressor such as Ridge()"),
    "decoder": Kind(
        "recla_decoders", Decoder, "a callable (probabilities, classes) -> Distribution"
    ),
}
HOOKS = {name: kind.hook for name, kind in KINDS.items()} | {"effort": "recla_efforts"}
"""An effort is no component, but a named choice of them for the ensemble."""


@hookspec
def recla_splitters() -> Mapping[str, Splitter]:
    """Offer ways to cut the target into intervals."""
    raise NotImplementedError


@hookspec
def recla_searches() -> Mapping[str, Search]:
    """Offer ways to propose the next cuts."""
    raise NotImplementedError


@hookspec
def recla_evaluators() -> Mapping[str, Evaluator]:
    """Offer ways to make folds."""
    raise NotImplementedError


@hookspec
def recla_learners() -> Mapping[str, Learner]:
    """Offer classifiers."""
    raise NotImplementedError


@hookspec
def recla_regressors() -> Mapping[str, Regressor]:
    """Offer regressors: for the ensemble's centre, as a baseline, or under a threshold."""
    raise NotImplementedError


@hookspec
def recla_decoders() -> Mapping[str, Decoder]:
    """Offer ways to turn class probabilities into a distribution."""
    raise NotImplementedError


@hookspec
def recla_efforts() -> Mapping[str, Mapping[str, object]]:
    """Offer recipes for `ReclaEnsemble`: each maps its component parameters to their defaults."""
    raise NotImplementedError
