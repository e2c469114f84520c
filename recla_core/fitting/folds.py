"""Ask an evaluator for the folds that every candidate of a fit shares."""

from typing import Any

import numpy as np

from recla_core.arrays import Integers
from recla_core.data.dataset import Dataset
from recla_core.hooks.components import accepted, configure, label, resolve, seeded
from recla_core.hooks.contracts import Evaluator, SamplingEvaluator, implements
from recla_core.hooks.errors import blaming

Split = tuple[Integers, Integers]


def make_folds(choice: Any, data: Dataset, seed: int, bins: Integers | None = None) -> list[Split]:
    """Return the training and test positions of each fold. `bins` is the evaluator's y."""
    evaluator = seeded(resolve("evaluator", choice), seed)
    if bins is None:
        # Rank bins of ten rows or more, so that stratified splitters work on a continuous target.
        n_bins = int(np.clip(len(data) // 10, 1, 10))
        bins = np.empty(len(data), dtype=np.intp)
        bins[np.argsort(data.y, kind="stable")] = np.arange(len(data)) * n_bins // len(data)
    timing = {"time": data.times} if takes_time(evaluator) else {}
    with blaming(
        f"Evaluator {label('evaluator', choice if isinstance(choice, str) else evaluator)!r}"
    ):
        splits = [
            _check(np.asarray(train), np.asarray(test), data)
            for train, test in evaluator.split(data.rows, bins, data.groups, **timing)
        ]
        if not splits:
            raise ValueError("It made no folds.")
    return splits if data.copies is None else _keep_together(splits, data.copies)


def takes_time(evaluator: Evaluator) -> bool:
    """Say whether an evaluator asks for each row's time."""
    return "time" in accepted(evaluator.split)


def _keep_together(splits: list[Split], first_copies: Integers) -> list[Split]:
    """Put each copy of a row on the side of the fold where the first one is."""
    moved = [
        tuple(np.flatnonzero(np.isin(first_copies, side, kind="table")) for side in split)
        for split in splits
    ]
    return [(train, test) for train, test in moved if len(train) and len(test)] or splits


def with_max_rows(choice: Any, max_rows: int | None) -> Any:
    """Change the size of the sample that an evaluator takes, unless it was given as an object."""
    evaluator = resolve("evaluator", choice)
    if evaluator is choice or not implements(evaluator, SamplingEvaluator):
        return choice
    return configure(evaluator, max_rows=max_rows)


def count_held_out(splits: list[Split], data: Dataset) -> tuple[int, int]:
    """Count the distinct held-out rows, and the groups that they come from."""
    rows = np.unique(np.concatenate([test for _, test in splits]))
    return len(rows), len(np.unique(data.units[rows]))


def _check(train: Integers, test: Integers, data: Dataset) -> Split:
    for side in (train, test):
        if (
            side.dtype.kind not in "iu"
            or not side.size
            or side.min() < 0
            or side.max() >= len(data)
        ):
            raise ValueError(
                f"Each side of a fold must hold positions among the {len(data)} rows "
                "(rows of weight 0 are left out first)."
            )
    units = np.arange(len(data)) if data.groups is None else data.groups
    if np.isin(units[test], units[train], kind="table").any():
        raise ValueError(
            "A fold has the same row on both sides."
            if data.groups is None
            else "A fold has one group on both sides, so errors and intervals would be too small. "
            "Use evaluator='cv' or a group splitter such as GroupKFold."
        )
    return train, test
