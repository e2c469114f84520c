"""Run every pairing of a splitter and a search, and keep the best estimate."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from recla_core.hooks.components import seeded
from recla_core.hooks.errors import blaming
from recla_core.search.splitting import NamedSplitter, SortedRows
from recla_core.search.study import BudgetSpent, Lane, Study
from recla_core.search.task import Task

FIXED = "fixed"


def run_methods(
    study: Study,
    rows: SortedRows,
    splitters: list[NamedSplitter],
    searches: dict[str, Callable[[Task], Any]],
    counts: list[int] | None,
    seed: int,
) -> None:
    """Fill the study, until the budget is spent. With `counts`, try just those."""
    data, fold_rows = study.experiment.data, []
    if rows.extras["X"] is not None:
        parts = (data.subset(train) for train, _ in study.experiment.splits)
        fold_rows = [SortedRows(part.y, part.weights, part.as_numbers()) for part in parts]
    if rows.y[0] == rows.y[-1]:
        counts = [1]
    with suppress(BudgetSpent):
        if counts:
            tasks = [Task(study, FIXED, each, rows, fold_rows, seed) for each in splitters]
            candidates = (task.candidate(task.split(n)) for task in tasks for n in counts)
            study.evaluate(candidates, Lane(FIXED))
            return
        for splitter in splitters:
            for name, search in searches.items():
                with blaming(f"Search {name!r}", f"splitter {splitter.name!r}"):
                    seeded(search, seed)(Task(study, name, splitter, rows, fold_rows, seed))
