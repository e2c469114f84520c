"""The rules for splitters."""

from typing import Any

import numpy as np

from recla_core.arrays import Floats, Integers
from recla_core.distributions.intervals import MAX_INTERVALS, occupied
from recla_core.search.splitting import NamedSplitter
from recla_core.testing import inputs
from recla_core.testing.runner import (
    Case,
    Check,
    NotApplicable,
    expect,
    expect_same,
    shared_checks,
    show,
)


def splitter_checks(splitter: Any) -> list[Check]:
    """List the rules, with inputs that have the keywords that the splitter names."""
    called = NamedSplitter("", splitter)
    keywords = called.keywords
    counts = [{"n_intervals": n} for n in (3, 2, 7)] if called.takes_count else [{}]

    def cases(*targets: Floats, weighted: bool = False) -> list[Case]:
        made = []
        for y in targets:
            extras = {"X": inputs.features(y), "sample_weight": None}
            if weighted:
                extras["sample_weight"] = inputs.weights(len(y))
            named = {name: value for name, value in extras.items() if name in keywords}
            made += [{"y": y, **count, **named} for count in counts]
        return made

    targets = {name: cases(*each) for name, each in inputs.targets(20).items()}
    ordinary = targets["ordinary"] + cases(inputs.ordinary(500))
    few = cases(np.array([1.0, 2.0]), np.array([1.0, 2.0, 50.0]))
    weighted = cases(inputs.ordinary(20), weighted=True)
    mixed = ordinary + targets["ties"] + weighted
    most = "n_intervals" if called.takes_count else MAX_INTERVALS
    # A splitter that chooses its count may well find that twenty values need no cut.
    divisible = ordinary if called.takes_count else ordinary[-1:]
    return [
        Check("ordinary", f"It cuts a target into 2 to {most} intervals.", _divides, divisible),
        Check("ties", "It gives finite cuts for a target with ties.", _cut, targets["ties"]),
        Check(
            "constant", "It gives finite cuts or none for a constant.", _cut, targets["constant"]
        ),
        Check("few_rows", "It takes fewer values than intervals.", _cut, few),
        Check("signs", "It takes zeros and negative values.", _cut, targets["signs"]),
        Check("scales", "It takes tiny and huge values.", _cut, targets["scales"]),
        Check("units", "The target's unit doesn't change the classes.", _ignores_units, ordinary),
        Check("weights", "A whole-number weight acts as repeating the row.", _weighs, weighted),
        Check("any_order", "With any_order, a shuffled y gives the same cuts.", _shuffles, mixed),
        *shared_checks(_cut, weighted),
    ]


def _cut(splitter: Any, y: Floats, n_intervals: int = MAX_INTERVALS, **keywords: Any) -> Floats:
    values = np.sort(y)
    answer = NamedSplitter("", splitter).raw_cuts(y, n_intervals, **keywords)
    cuts = np.asarray(answer, dtype=float)
    expect(
        cuts.ndim == 1 and np.isfinite(cuts).all(),
        f"It gave {show(answer)}, which is not a flat list of finite numbers.",
    )
    count = len(occupied(cuts, values))
    expect(
        count <= n_intervals,
        f"The cuts {show(cuts)} make {count} intervals. Return just the inner cuts, "
        f"at most {n_intervals - 1}.",
    )
    return cuts


def _classes(splitter: Any, y: Floats, **case: Any) -> Integers:
    return occupied(_cut(splitter, y.copy(), **case), y).assign(y)


def _divides(splitter: Any, y: Floats, **case: Any) -> None:
    cuts = _cut(splitter, y.copy(), **case)
    expect(len(occupied(cuts, y)) > 1, f"The cuts {show(cuts)} leave all values in one interval.")


def _ignores_units(splitter: Any, y: Floats, **case: Any) -> None:
    sizes = np.bincount(_classes(splitter, y, **case))
    for factor in inputs.FACTORS:
        scaled = np.bincount(_classes(splitter, y * factor, **case))
        expect(
            np.array_equal(sizes, scaled),
            f"The intervals hold {show(sizes)} values, but {show(scaled)} when y is multiplied "
            f"by {factor:.3g}. Look for rounding, a fixed tolerance or an added constant.",
        )


def _weighs(splitter: Any, y: Floats, **case: Any) -> None:
    if "sample_weight" not in case:
        raise NotApplicable("It doesn't name sample_weight.")
    rows = np.arange(len(y)).repeat(case["sample_weight"].astype(int))
    repeated: Case = {**case, "sample_weight": None} | (
        {"X": case["X"][rows]} if "X" in case else {}
    )
    expect_same(
        _cut(splitter, y.copy(), **case), _cut(splitter, y[rows], **repeated), "with repeated rows"
    )


def _shuffles(splitter: Any, y: Floats, **case: Any) -> None:
    if not getattr(splitter, "any_order", False):
        raise NotApplicable("It doesn't declare any_order.")
    rows = np.random.default_rng(0).permutation(len(y))
    shuffled: Case = {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in case.items()}
    expect_same(
        _cut(splitter, y.copy(), **case), _cut(splitter, y[rows], **shuffled), "with shuffled rows"
    )
