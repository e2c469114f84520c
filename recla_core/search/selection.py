"""Run every pairing of a splitter and a search, and keep the best estimate."""

from contextlib import suppress

from recla_core.hooks.components import seeded
from recla_core.hooks.contracts import Search
from recla_core.hooks.errors import blaming
from recla_core.search.splitting import NamedSplitter, SortedRows
from recla_core.search.study import BudgetSpent, SearchRecord, Study
from recla_core.search.task import Task

FIXED = "fixed"


def run_methods(
    study: Study,
    rows: SortedRows,
    splitters: list[NamedSplitter],
    searches: dict[str, Search],
    counts: list[int] | None,
    seed: int,
) -> None:
    """Fill the study, until the budget is spent. With `counts`, try just those.

    A splitter that chooses its own count needs no search either.
    """
    data, fold_rows = study.experiment.data, []
    if rows.extras["X"] is not None:
        parts = (data.subset(train) for train, _ in study.experiment.splits)
        fold_rows = [SortedRows(part.y, part.weights, part.as_numbers()) for part in parts]
    if rows.y[0] == rows.y[-1]:
        counts = [1]
    with suppress(BudgetSpent):
        unsearched = [each for each in splitters if counts or not each.takes_count]
        tasks = [Task(study, FIXED, each, rows, fold_rows, seed) for each in unsearched]
        candidates = (task.candidate(task.split(n)) for task in tasks for n in counts or [2])
        study.evaluate(candidates, SearchRecord(FIXED))
        for splitter in (each for each in splitters if each not in unsearched):
            for name, search in searches.items():
                with blaming(f"Search {name!r}", f"splitter {splitter.name!r}"):
                    seeded(search, seed)(Task(study, name, splitter, rows, fold_rows, seed))
