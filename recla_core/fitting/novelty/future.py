"""Backtests: train on earlier rows and test on later ones, to see how errors grow with time."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.columns import SECONDS_PER_DAY
from recla_core.data.dataset import Dataset
from recla_core.fitting.held_out import figures
from recla_core.fitting.novelty.widening import Refit, half_widths, joined, learn_error
from recla_core.text import quoted

ORIGINS = (0.4, 0.55, 0.7, 0.85)
"""The shares of the rows that the backtests train on. Four quick fits cost about one full one."""
TESTED_SHARE = 0.3
"""Each is tested on the next rows, so that the horizons are like those of ordinary use."""
HEAD_START = 0.3
"""The error grows in step with the horizon, from that of this share of the training period."""
OTHER_WAY = 0.25
"""A drift can turn, so the side that the past spared gets this share of the other's error."""
MARGIN = 1.6
"""Four backtests show only a few drifts, and the next is often larger than all of them. Where they
show none, this multiplies nothing. All three numbers come from tests/benchmarks/future.py."""


def find_time(data: Dataset, choice: object) -> int | None:
    """Return the position of the column that the parameter ``time`` stands for."""
    columns = data.schema.columns
    if choice is None:
        return None
    if choice == "auto":
        # Of a birth and a sale, or an order and its delivery, the later is the row's own time.
        dates = [index for index, column in enumerate(columns) if column.kind == "date"]
        return max(dates, key=lambda index: np.nanmedian(data.rows[:, index]), default=None)
    names = [column.name for column in columns]
    if str(choice) not in names:
        raise ValueError(f"time is {choice!r}, but the columns are {quoted(names)}.")
    if columns[index := names.index(str(choice))].kind == "category":
        raise ValueError(f"The time column {choice!r} must hold dates or numbers, such as years.")
    return index


def times_in(rows: Rows, position: int) -> Floats:
    """Return one column of rows as the schema reads them."""
    return rows[:, [position]].toarray().ravel() if sparse.issparse(rows) else rows[:, position]


@attrs.frozen(eq=False)
class Backtest:
    """What tests on later rows showed of a model that was trained on earlier ones.

    Attributes
    ----------
    column : str
        The time column.
    n_origins : int
        The number of backtests.
    figures : dict
        Over their test rows: ``n_rows``, the ``mae`` and ``rmse`` of the median, the ``coverage``
        and ``mean_width`` of the widened 90% interval, and its ``coverage_before`` widening.
    """

    column: str
    n_origins: int
    figures: dict[str, float]
    position: int = attrs.field(repr=False)
    is_date: bool = attrs.field(repr=False)
    period: tuple[float, float] = attrs.field(repr=False)
    usual_width: float = attrs.field(repr=False)
    growth: Floats = attrs.field(repr=False)

    @classmethod
    def run(cls, data: Dataset, position: int, refit: Refit) -> "Backtest | None":
        """Backtest, unless there are too few rows or times for that."""
        times = times_in(data.rows, position)
        tests = [(times[a].max(), test) for a, b in _splits(times) if (test := refit(a, b))]
        if not tests:
            return None
        rows, bands = joined([test for _, test in tests])
        y, weights = data.y[rows], take(data.weights, rows)
        period, own = (float(np.nanmin(times)), float(np.nanmax(times))), half_widths(bands)
        horizons = np.concatenate([times[test.rows] - last for last, test in tests])
        usual = float(own.sum(axis=1).mean())
        shape = _shape(horizons / np.ptp(period), own, usual)

        def learn(part: Any) -> Floats:
            sizes = learn_error(bands[part], y[part], take(weights, part), shape[part])
            return MARGIN * np.maximum(sizes, OTHER_WAY * sizes[::-1])

        # Each backtest is widened by what the others showed, so that its coverage is a fair test.
        origins = np.arange(len(tests)).repeat([len(test.rows) for _, test in tests])
        by_others = [learn((origins != n) | (len(tests) == 1)) for n in range(len(tests))]
        growth = learn(slice(None))
        reach = np.hypot(own, shape[:, None] * np.array(by_others)[origins])
        widened = bands + np.insert((reach - own) * [-1, 1], 1, 0, axis=1)
        before = {"coverage_before": figures(bands, y, weights)["coverage"]}
        found, column = figures(widened, y, weights) | before, data.schema.columns[position]
        is_date = column.kind == "date"
        return cls(column.name, len(tests), found, position, is_date, period, usual, growth)

    @property
    def end(self) -> str:
        """The latest time among the training rows, as text."""
        if not self.is_date:
            return f"{self.period[1]:.15g}"
        moment = np.datetime64(round(self.period[1] * SECONDS_PER_DAY), "s")
        return str(moment).removesuffix("T00:00:00").replace("T", " ")

    def errors(self, rows: Rows, own: Floats) -> Floats:
        """Return the further half-widths of rows whose own are given: none within the period."""
        horizons = (times_in(rows, self.position) - self.period[1]) / np.ptp(self.period)
        shape = np.where(horizons > 0, _shape(horizons, own, self.usual_width), 0)
        return shape[:, None] * self.growth


def _splits(times: Floats) -> list[tuple[Integers, Integers]]:
    """Return earlier and later positions. The rows of one time stay together."""
    known = np.sort(times[~np.isnan(times)])
    distinct = np.unique(known)
    if len(distinct) < 2:
        return []
    splits = {}
    for share in ORIGINS:
        last = min(known[int(share * len(known))], distinct[-2])
        later = known[known > last]
        stop = later[: max(1, int(TESTED_SHARE * len(known)))][-1]
        splits[last] = (
            np.flatnonzero(times <= last),
            np.flatnonzero((last < times) & (times <= stop)),
        )
    return list(splits.values())


def _shape(horizons: Floats, own: Floats, usual_width: float) -> Floats:
    """Drift is taken to be half the same for all rows, and half in step with their own spread."""
    spreads = own.sum(axis=1) / usual_width if usual_width else 1
    return (HEAD_START + horizons) * (1 + spreads) / 2
