"""A regressor's summary in words and tables."""

import math
from collections.abc import Iterator

from recla_core.report.breakdown import falls_short
from recla_core.report.checking import COVERAGE
from recla_core.report.words import (
    Section,
    Summary,
    importances,
    percent,
    source,
    what_matters,
    with_remarks,
)
from recla_core.text import counted, estimates, number

MOST_INTERVALS_LISTED = 16


def opening(summary: Summary) -> list[str]:
    """Say how far off predictions are, how often the range held, and what matters."""
    figures, later = summary.get("held_out") or summary["cross_validated"], summary["backtest"]
    if figures is None:
        return what_matters(summary)
    is_tested = "held_out" in summary and not figures["n_refits"]
    rows = "test rows" if is_tested else "held-out rows" + " from the same period" * bool(later)
    # A fit's own figures are those of its medians.
    medians = "median " * (summary["point"] not in ("median", "interpolated_median"))
    what = medians * ("held_out" not in summary) + f"predictions of {summary['target']}"
    size = figures.get("mean_size", summary["mean_size"])
    error = f"On {rows}, {what} are off by {estimates([figures['mae']])[0]} on average"
    error += f", or {percent(figures['mae'] / size)} of its average size" if size else ""
    held = (
        f"The {COVERAGE:.0%} range around a prediction held the true value for "
        f"{percent(figures['coverage'])} of those rows"
    )
    if later:
        error += (
            f"; in backtests on later dates, {medians}predictions are off by "
            + estimates([later["mae"]])[0]
            + (f" ({percent(later['mae'] / size)})" if size else "")
        )
        held += f", and for {percent(later['coverage'])} in the backtests"
    return [f"{error}.", f"{held}.", *what_matters(summary)]


def sections(summary: Summary) -> Iterator[tuple[str, Section]]:
    """Yield what there is to say, in the order to read it."""
    if summary["backtest"]:
        yield "backtest", _backtest(summary)
    if summary.get("rules"):
        yield "rules", _rules(summary)
    if "importances" in summary:
        yield "importances", importances(summary, "the prediction")
    if "held_out" in summary:
        yield "held_out", _held_out(summary["held_out"])
    for place, division in enumerate(summary.get("breakdown", ())):
        yield f"breakdown {place}", _division(division)
    yield "details", _error(summary)
    if "methods" in summary:
        yield "methods", _methods(summary)
        yield "intervals", _intervals(summary)
    if "members" in summary:
        text = "These classifiers' quantiles are averaged. Scores are from held-out folds."
        yield "members", _weights("Members", text, summary["members"], "crps")
        text = "These predictions are mixed, and the last member classifies what they miss."
        yield "centres", _weights("Centre", text, summary["centres"], "mae")


def _backtest(summary: Summary) -> Section:
    later = summary["backtest"]
    text = (
        f"The backtests trained on earlier rows and predicted later ones, by {later['column']}. "
        f"Their error is the one to expect of a forecast, and a row after "
        f"{later['end']} gets a range that is widened to match; without that, it held for "
        f"{percent(later['coverage_before'])}. No range covers a change that the past never showed."
    )
    is_refitted = summary.get("held_out", {}).get("n_refits")
    usual = summary["held_out" if is_refitted else "cross_validated"]
    kinds = {"Same period": usual, "Later dates (backtests)": later}
    rows = [
        [name, number(each["mae"]), percent(each["coverage"]), number(each["mean_width"])]
        for name, each in kinds.items()
        if each
    ]
    return Section("Predicting the future", text, ["", "MAE", "Range held", "Range's width"], rows)


def _division(division: Summary) -> Section:
    column, groups, rows, remarks = division["column"], division["groups"], [], []
    for group, error in zip(groups, estimates([each["mae"] for each in groups]), strict=True):
        n_rows, size, coverage = group["n_rows"], group["mean_size"], group["coverage"]
        relative = percent(group["mae"] / size) if size else "-"
        rows.append([group["name"], f"{n_rows:,}", error, relative, percent(coverage)])
        remarks.append("falls short" * falls_short(coverage * n_rows, n_rows, COVERAGE))
    text = f"In a marked group, the {COVERAGE:.0%} range held less often than chance explains."
    header = [column or "Prediction", "Rows", "Average error", "Relative", "Range held"]
    title = f"Error by {column or 'size of the prediction'}"
    return with_remarks(title, text, header, rows, remarks)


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
        cuts = "; ".join(number(cut, spread) for cut in summary["cuts"])
        return Section("Chosen intervals", f"{text}, at {cuts}.")
    rows = [
        [each["label"], f"{each['n_rows']:,}", number(each["median"], spread)] for each in intervals
    ]
    return Section("Chosen intervals", f"{text}.", ["Interval", "Rows", "Median"], rows)


def _rules(summary: Summary) -> Section:
    rules, spread = summary["rules"], _spread(summary)
    if summary["rules_kind"] != "tree":
        title = "The scorecard" if summary["rules_kind"] == "scorecard" else "Rules"
        return Section(title, "", verbatim=summary["rules_text"])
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
    text = " ".join(summary["rules_notes"])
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
    return Section("Details: the cross-validated error", text)


def _held_out(figures: Summary) -> Section:
    text = (
        f"{source(figures)} The {figures['stated_coverage']:.0%} prediction intervals cover "
        f"{figures['coverage']:.1%} of them, with a mean width of "
        f"{number(figures['mean_width'])}. MAE is the average error; RMSE weighs large ones more."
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
