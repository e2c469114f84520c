"""Conformance checks: one call for each kind of component, made for a plugin's tests.

Examples
--------
>>> check_splitter("ep")
"""

from collections.abc import Collection
from typing import Any

from recla_core.hooks.components import label, resolve, seeded
from recla_core.testing.decoders import decoder_checks
from recla_core.testing.evaluators import evaluator_checks
from recla_core.testing.learners import learner_checks
from recla_core.testing.regressors import regressor_checks
from recla_core.testing.runner import ConformanceError, Outcome, run_each
from recla_core.testing.searches import search_checks
from recla_core.testing.splitters import splitter_checks

__all__ = [
    "ConformanceError",
    "Outcome",
    "check_decoder",
    "check_evaluator",
    "check_learner",
    "check_regressor",
    "check_search",
    "check_splitter",
    "run_checks",
]

_CHECKS = {
    "splitter": splitter_checks,
    "search": search_checks,
    "evaluator": evaluator_checks,
    "learner": learner_checks,
    "regressor": regressor_checks,
    "decoder": decoder_checks,
}


def check_splitter(splitter: Any, *, skip: Collection[str] = ()) -> None:
    """Check that a splitter keeps its contract.

    Parameters
    ----------
    splitter : str or callable
    skip : collection of str, optional
        Names of rules that it breaks on purpose.

    Raises
    ------
    ConformanceError
        With each broken rule and the input that shows it.
    """
    _check("splitter", splitter, skip)


def check_search(search: Any, *, skip: Collection[str] = ()) -> None:
    """Check that a search keeps its contract. See `check_splitter`."""
    _check("search", search, skip)


def check_evaluator(evaluator: Any, *, skip: Collection[str] = ()) -> None:
    """Check that an evaluator keeps its contract. See `check_splitter`."""
    _check("evaluator", evaluator, skip)


def check_learner(learner: Any, *, skip: Collection[str] = ()) -> None:
    """Check that a learner keeps its contract. See `check_splitter`."""
    _check("learner", learner, skip)


def check_regressor(regressor: Any, *, skip: Collection[str] = ()) -> None:
    """Check that a regressor keeps its contract. See `check_splitter`."""
    _check("regressor", regressor, skip)


def check_decoder(decoder: Any, *, skip: Collection[str] = ()) -> None:
    """Check that a decoder keeps its contract. See `check_splitter`."""
    _check("decoder", decoder, skip)


def run_checks(kind: str, component: Any, *, skip: Collection[str] = ()) -> list[Outcome]:
    """Try a component on every rule of its kind, without raising for a broken one.

    Parameters
    ----------
    kind : {"splitter", "search", "evaluator", "learner", "regressor", "decoder"}
    component : str or object
    skip : collection of str, optional
        Names of rules to leave out.

    Returns
    -------
    list of Outcome
    """
    if kind not in _CHECKS:
        raise LookupError(f"{kind!r} is not a kind of component. Use {', '.join(_CHECKS)}.")
    subject = seeded(resolve(kind, component), 0)
    checks = _CHECKS[kind](subject)
    names, skipped = [each.name for each in checks], {skip} if isinstance(skip, str) else set(skip)
    if unknown := skipped.difference(names):
        raise LookupError(f"No {kind} rule is named {min(unknown)!r}. Use {', '.join(names)}.")
    return run_each(checks, subject, skipped)


def _check(kind: str, component: Any, skip: Collection[str]) -> None:
    broken = [each for each in run_checks(kind, component, skip=skip) if each.status == "failed"]
    if broken:
        title = f"The {kind} {label(kind, component)!r} breaks its contract."
        raise ConformanceError("\n\n".join([title, *map(str, broken)]))
