"""A summary in words and tables, the same for the terminal and for the page."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from recla_core.text import counted

MOST_INTERVALS_LISTED = 16
Summary = dict[str, Any]


@attrs.frozen
class Section:
    """A heading, a paragraph and a table, whose first `n_left` columns are text.

    A cell is a text, or a list of lines.
    """

    title: str
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str | list[str]]] = ()
    n_left: int = 1


def headline(summary: Summary) -> str:
    """Say what was fitted on what."""
    kinds = Counter(column["kind"] for column in summary["columns"])
    names = {"number": "of numbers", "category": "of categories", "date": "of dates"}
    counts = {kind: f"{n:,}" if len(kinds) > 1 else "all" for kind, n in kinds.items()}
    parts = ", ".join(f"{counts[kind]} {name}" for kind, name in names.items() if kind in kinds)
    return (
        f"Fitted {summary['target']} on {counted(summary['n_rows'], 'row')} and "
        f"{counted(kinds.total(), 'column')} ({parts})."
    )


def sections(summary: Summary) -> dict[str, Section]:
    """Return what there is to say of a model, in the order to read it."""
    return dict(_sections(summary))


def number(value: float | None, near: float = 0.0) -> str:
    """Write four significant digits of `value`, or of `near` if that is smaller."""
    if value is None:
        return "-"
    size = min(filter(None, (abs(value), near)), default=0)
    if not (1e-5 <= size < 1e15 and abs(value) < 1e15):
        return f"{value:.{4 if size == abs(value) else 16}g}"
    text = f"{value:.{max(0, 3 - math.floor(math.log10(size)))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _sections(summary: Summary) -> Iterator[tuple[str, Section]]:
    if "methods" in summary:
        yield "methods", _methods(summary)
        yield "intervals", _intervals(summary)
    if summary.get("rules"):
        yield "rules", _rules(summary)
    if "members" in summary:
        text = "These classifiers' quantiles are averaged. Scores are from held-out folds."
        yield "members", _weights("Members", text, summary["members"], "crps")
        text = "These predictions are mixed, and the last member classifies what they miss."
        yield "centres", _weights("Centre", text, summary["centres"], "mae")
    yield "error", _error(summary)
    if "held_out" in summary:
        yield "held_out", _held_out(summary["held_out"])


def _methods(summary: Summary) -> Section:
    rows = [
        [
            f"{each['splitter']} + {each['search']}" + " (chosen)" * each["chosen"],
            str(each["n_trials"]),
            str(each["n_intervals"] or "-"),
            number(each["optimistic_score"]),
        ]
        for each in summary["methods"]
    ]
    text = f"Each method's best candidate, with the learner {summary['learner']}."
    header = ["Splitter + search", "Trials", "Intervals", f"{_metric(summary)} (optimistic)"]
    return Section("Methods tried", text, header, rows)


def _intervals(summary: Summary) -> Section:
    intervals, spread = summary["intervals"], _spread(summary)
    text = f"{summary['target']} is cut into {counted(len(intervals), 'interval')}"
    if len(intervals) > MOST_INTERVALS_LISTED:
        cuts = ", ".join(each["label"][1:].partition(",")[0] for each in intervals[1:])
        return Section("Chosen intervals", f"{text}, at {cuts}.")
    rows = [
        [each["label"], f"{each['n_rows']:,}", number(each["median"], spread)] for each in intervals
    ]
    return Section("Chosen intervals", f"{text}.", ["Interval", "Rows", "Median"], rows)


def _rules(summary: Summary) -> Section:
    rules, spread = summary["rules"], _spread(summary)
    if isinstance(rules, str):
        return Section("Rules", rules)
    rows: list[list[str | list[str]]] = [
        [
            [f"{'  and' if n else 'if'} {text}" for n, text in enumerate(rule["conditions"])]
            or "always",
            "about " * (not rule["exact"]) + number(rule["prediction"], spread),
            f"{number(rule['low'], spread)} to {number(rule['high'], spread)}",
            f"{rule['n_rows'] or summary['n_rows']:,}",
        ]
        for rule in rules
    ]
    text = "Each range holds about 80% of such rows."
    if not all(rule["exact"] for rule in rules):
        text += " A rule marked 'about' sums up finer ones."
    return Section("Rules", text, ["Rule", "Predict", "Range", "Rows"], rows)


def _weights(title: str, text: str, parts: list[Summary], score: str) -> Section:
    rows = [[each["name"], number(each[score]), f"{each['weight']:.0%}"] for each in parts]
    return Section(title, text, ["Name", score.upper(), "Weight"], rows)


def _error(summary: Summary) -> Section:
    score, baseline = summary["optimistic_score"], summary["baseline_score"]
    text = (
        f"{_metric(summary)} {number(score)} (optimistic), against "
        f"{number(baseline)} for a constant{_gain(score, baseline)}. The same folds chose the "
        "model, so expect a little more error on new rows."
    )
    return Section("Cross-validated error", text)


def _held_out(figures: Summary) -> Section:
    n_rows, n_refits = counted(figures["n_rows"], "row"), figures["n_refits"]
    source = (
        f"On {n_rows}, in {counted(n_refits, 'fold')}. For each fold, the whole fit was repeated "
        "without it."
        if n_refits
        else f"On {n_rows} that neither the search nor the learner saw."
    )
    text = (
        f"{source} The {figures['stated_coverage']:.0%} prediction intervals cover "
        f"{figures['coverage']:.1%} of them, with a mean width of "
        f"{number(figures['mean_width'])}."
    )
    rows = [
        [name, number(figures[f"{prefix}mae"]), number(figures[f"{prefix}rmse"])]
        for name, prefix in (("This model", ""), ("A constant", "baseline_"))
    ]
    return Section("Error on held-out rows", text, ["", "MAE", "RMSE"], rows)


def _gain(score: float, baseline: float) -> str:
    if not 0 < baseline < math.inf:
        return ""
    return f": {1 - score / baseline:.0%} less" if score < 0.995 * baseline else ": no better"


def _metric(summary: Summary) -> str:
    name = summary["metric"]
    return name.upper() if name in ("mae", "mape", "rmse", "crps") else name


def _spread(summary: Summary) -> float:
    """Return how much predictions vary, which decides the digits of values far from zero."""
    return summary["intervals"][-1]["median"] - summary["intervals"][0]["median"]
