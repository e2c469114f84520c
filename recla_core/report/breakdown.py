"""Divide held-out rows by the main categories and by the size of the prediction."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import binom
from sklearn.base import is_classifier

from recla_core.explaining.cells import as_cells, cell_text, rows_at
from recla_core.report.checking import Check
from recla_core.text import number

MOST_COLUMNS = 3
MOST_LEVELS = 8
"""Rarer categories share a line. A column of numbers with no more values counts as categories."""
N_SIZES = 5
CHANCE = 0.01
"""A page has a few dozen groups, so at this level most pages have no false mark."""


def breakdown(model: Any, check: Check) -> list[dict[str, Any]]:
    """Return the figures of each group of rows. A "column" of None is the prediction's size."""
    divisions = [*_by_category(model, check), (None, _by_size(check, is_classifier(model)))]
    return [
        {
            "column": column,
            "groups": [{"name": name} | check.answers.figures(rows) for name, rows in groups],
        }
        for column, groups in divisions
        if len(groups) > 1
    ]


def falls_short(successes: float, tries: int, expected: float) -> bool:
    """Say whether chance would seldom give so few successes, at the expected rate."""
    return bool(binom.cdf(round(successes), tries, expected) < CHANCE)


def _by_category(model: Any, check: Check) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    schema, n_found = model.schema_, 0
    cells = as_cells(schema.read(rows_at(check.X, check.positions)))
    cells = cells.tocsc() if sparse.issparse(cells) else cells
    effects = model.mean_effects_ if model.reference_ else np.zeros(len(schema.columns))
    for index in np.argsort(-effects, kind="stable"):
        values = cells[:, [index]].toarray()[:, 0] if sparse.issparse(cells) else cells[:, index]
        kind = schema.columns[index].kind
        if kind != "category" and len({v for v in values.tolist() if v == v}) > MOST_LEVELS:
            continue
        texts = np.array([cell_text(cell, schema, index) for cell in values.tolist()], dtype=object)
        names = [name for name, _ in Counter(texts).most_common(MOST_LEVELS + 1)]
        if len(names) < 2:
            continue
        groups = [(name, texts == name) for name in names]
        if kind != "category":
            groups.sort(
                key=lambda group: np.nan_to_num(np.float64(values[group[1]][0]), nan=np.inf)
            )
        elif len(names) > MOST_LEVELS:
            groups[-1] = ("all others", ~np.isin(texts, names[:-1]))
        yield schema.columns[index].name, groups
        if (n_found := n_found + 1) == MOST_COLUMNS:
            return


def _by_size(check: Check, are_shares: bool) -> list[tuple[str, Any]]:
    predictions = check.answers.predictions
    cuts = np.quantile(predictions, np.arange(1, N_SIZES) / N_SIZES, method="lower")
    bands, spread, groups = cuts.searchsorted(predictions), float(np.ptp(predictions)), []
    for band in np.unique(bands):
        ends = (predictions[bands == band].min(), predictions[bands == band].max())
        texts = (f"{end:.1%}" if are_shares else number(end, spread) for end in ends)
        groups.append((" to ".join(dict.fromkeys(texts)), bands == band))
    return groups
