"""The rules for evaluators."""

import copy
from typing import Any

import numpy as np

from recla_core.arrays import Floats, Integers, read_only
from recla_core.data.dataset import check_dataset
from recla_core.fitting.folds import make_folds
from recla_core.hooks.errors import ComponentError
from recla_core.testing import inputs
from recla_core.testing.runner import Case, Check, NotApplicable, expect, shared_checks


def evaluator_checks(evaluator: Any) -> list[Check]:
    """List the rules. An evaluator that works only with groups gets them in every case."""

    def cases(*targets: Floats, group_size: int | None = None) -> list[Case]:
        made = []
        for sorted_y in targets:
            y = np.random.default_rng(0).permutation(sorted_y)
            groups = None if group_size is None else np.arange(len(y)) % (len(y) // group_size)
            made.append({"X": inputs.features(y), "y": y, "groups": groups})
        return made

    plain, grouped = (cases(inputs.ordinary(120), group_size=size) for size in (None, 4))
    size = 1 if not _works(evaluator, plain) and _works(evaluator, grouped) else None
    targets = {name: cases(*each, group_size=size) for name, each in inputs.targets(120).items()}
    ordinary, few = targets["ordinary"], cases(inputs.ordinary(12), group_size=size)
    scaled = [case | {"X": case["X"] * factor} for case in ordinary for factor in inputs.FACTORS]
    binned = [case | {"y": case["y"].argsort().argsort() // 12} for case in ordinary + grouped]
    losses = [inputs.ordinary(30) * factor for factor in (1, *inputs.FACTORS)]
    races = [
        {"losses": best * share, "best_losses": best}
        for best in (*losses, np.zeros(30), np.ones(1))
        for share in (1, 0.5, 2)
    ]
    return [
        Check("ordinary", "Each fold has training rows and other test rows.", _folds, ordinary),
        Check("ties", "It takes a target with ties.", _folds, targets["ties"]),
        Check("constant", "It takes a constant target.", _folds, targets["constant"]),
        Check("few_rows", "It takes a dozen rows.", _folds, few),
        Check("scales", "It takes tiny and huge values.", _folds, targets["scales"] + scaled),
        Check("groups", "It takes groups.", _takes_groups, binned[1:]),
        Check("count", "get_n_splits gives the number of folds.", _counts, binned[:1]),
        Check("is_beaten", "is_beaten never drops a candidate that is no worse.", _races, races),
        *shared_checks(_split, binned[:1]),
    ]


def _folds(evaluator: Any, X: Floats, y: Floats, groups: Integers | None) -> list[Integers]:
    try:
        splits = make_folds(evaluator, check_dataset(X, y, groups=groups), seed=0)
    except ComponentError as error:
        raise error.__cause__ or error from None
    return [side for split in splits for side in split]


def _split(evaluator: Any, X: Floats, y: Integers, groups: Integers | None) -> list[Integers]:
    """Call the evaluator directly, on a copy as each fit does, with the target's rank in bins."""
    return [side for split in copy.deepcopy(evaluator).split(X, y, groups) for side in split]


def _works(evaluator: Any, cases: list[Case]) -> bool:
    try:
        return all(_folds(evaluator, **case | {"X": case["X"].copy()}) for case in cases)
    except Exception:
        return False


def _takes_groups(evaluator: Any, X: Floats, y: Integers, groups: Integers) -> None:
    for train, test in evaluator.split(X, y, groups):
        if np.isin(groups[test], groups[train]).any():
            raise NotApplicable("It splits groups, so a fit with groups will refuse it.")
    _folds(evaluator, X, y.astype(float), groups)


def _counts(evaluator: Any, X: Floats, y: Integers, groups: Integers | None) -> None:
    said, made = evaluator.get_n_splits(X, y, groups), len([*evaluator.split(X, y, groups)])
    expect(said == made, f"get_n_splits gave {said}, but split made {made} folds.")


def _races(evaluator: Any, losses: Floats, best_losses: Floats) -> None:
    if not hasattr(evaluator, "is_beaten"):
        raise NotApplicable("It has no is_beaten.")
    beaten = evaluator.is_beaten(read_only(losses), read_only(best_losses))
    expect(isinstance(beaten, bool | np.bool_), f"It gave {beaten!r}, not True or False.")
    expect(not beaten or (losses > best_losses).any(), "It gave True, yet no loss is higher.")
