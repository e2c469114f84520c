"""``recla threshold``."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recla_core.cli import shared
from recla_core.cli.shared import say, say_table
from recla_core.text import counted, quoted

if TYPE_CHECKING:
    import polars as pl

N_COLUMNS_SHOWN = 5
COUNTS = ("true_positives", "false_negatives", "false_positives", "true_negatives")


@click.command("threshold", epilog=shared.FORMATS)
@click.argument("file", type=shared.INPUT)
@click.option("--target", metavar="COL", required=True, help="The column of two labels.")
@click.option("--positive", metavar="LABEL", required=True, help="The label that counts as 1.")
@click.option("-o", "--output", type=shared.OUTPUT, metavar="MODEL", help="Save the model.")
@click.option(
    "--threshold",
    metavar="VALUE",
    help="A number, or tune for accuracy, balanced_accuracy or f1.  [default: 0.5]",
)
@click.option(
    "--costs",
    type=(float, float),
    metavar="FP FN",
    help="Tune for the cost of a false positive and of a false negative.",
)
@click.option(
    "--least-recall", type=float, metavar="SHARE", help="Tune for precision at this recall or more."
)
@click.option("--learner", metavar="NAME", help="What gives the scores.  [default: least squares]")
@click.option("--scaling", metavar="NAME", help="For knn: zscore, minmax, robust or none.")
@click.option("--folds", type=click.IntRange(2), metavar="N", help="[default: 5]")
@click.option("--groups", metavar="COL", help="Keep rows with one value of it in one fold.")
@shared.drop_option
@shared.categorical_option
@shared.jobs_option
@shared.seed_option
@shared.json_option
@shared.reading_options
def command(
    file: Path,
    target: str,
    positive: str,
    output: Path | None,
    threshold: str | None,
    costs: tuple[float, float] | None,
    least_recall: float | None,
    learner: str | None,
    scaling: str | None,
    folds: int | None,
    groups: str | None,
    drop: tuple[str, ...],
    categorical: tuple[str, ...],
    jobs: int | None,
    seed: int,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Tell two classes apart by thresholding a regression."""
    from sklearn.base import clone

    from recla_core import ThresholdClassifier, save
    from recla_core.tables.reading import read_for_fit

    shared.check_outputs([output], [file])
    shared.check_not_tables(output)
    rule, regressor = _rule(threshold, costs, least_recall), _regressor(learner, scaling)
    X, cells, by_row, notation = read_for_fit(
        file, target, groups, drop, categorical, labels=True, **reading
    )
    y, label = _labels(cells, positive)
    model = ThresholdClassifier(regressor, rule, label, folds or "cv", jobs, seed)
    curve = model.fit(X, y, groups=by_row).curve_
    model.notation_ = notation
    if curve is None:  # A fixed threshold is judged on held-out rows too, and tuning scores those.
        curve = clone(model).set_params(threshold="accuracy").fit(X, y, groups=by_row).curve_
    summary = {"learner": learner or "least squares", **_summary(model, curve, X, y)}
    if output:  # First, as printing ends the command if a reader such as `head` has gone.
        save(model, output)
        say(f"Saved the model as {output}.", err=True)
    if as_json:
        click.echo(json.dumps(summary, indent=2))
    else:
        _print(summary)


def _rule(threshold: str | None, costs: tuple[float, float] | None, recall: float | None) -> Any:
    """Return the estimator's ``threshold``, checked before the file is read."""
    from recla_core.threshold.objectives import METRICS, Costs, LeastRecall, cannot_tune

    if sum(each is not None for each in (threshold, costs, recall)) > 1:
        raise click.UsageError("Give only one of --threshold, --costs and --least-recall.")
    if costs is not None:
        return Costs(false_positive=costs[0], false_negative=costs[1])
    if recall is not None:
        return LeastRecall(recall)
    if threshold is None:
        return 0.5
    with suppress(ValueError):
        if math.isfinite(float(threshold)):
            return float(threshold)
    name = threshold.lower().replace("-", "_")
    if name not in METRICS:
        raise ValueError(
            f"{cannot_tune(name)} Give a number such as 0.3, {quoted(METRICS)}, "
            "or pass --costs or --least-recall."
        )
    return name


def _regressor(learner: str | None, scaling: str | None) -> Any:
    from recla_core import get

    regressor = None if learner is None else get("learner", learner)
    if scaling is None:
        return regressor
    if regressor is None or not hasattr(regressor, "scaling"):
        raise click.UsageError("--scaling is for a learner with that option: --learner knn.")
    return regressor.set_params(scaling=scaling)


def _labels(cells: "pl.Series", positive: str) -> tuple["pl.Series", Any]:
    """Return the target with one spelling of each class, and the class that the user means."""
    import polars as pl

    from recla_core.tables.kinds import match_categories
    from recla_core.tables.options import note
    from recla_core.tables.spelling import loosely

    cells = cells.cast(pl.String)
    spellings = cells.rename("text").value_counts(name="n")
    known = spellings.sort("n", "text", descending=[True, False])["text"]
    is_usual = loosely(known).is_first_distinct()
    if is_usual.sum() == 2 < len(known):
        others, known = known.filter(~is_usual), known.filter(is_usual)
        usual = match_categories(others, tuple(known))
        note(f"Column {cells.name!r}: read {quoted(others)} as {quoted(usual)}.")
    if len(known) != 2:
        way_out = "Correct any that is misspelt; for a numeric target, use `recla fit`."
        raise ValueError(
            f"Column {cells.name!r} needs two labels, but has {len(known):,}: {quoted(known, 6)}. "
            + (way_out if len(known) > 2 else "Give each row of the other class a label too.")
        )
    cells = match_categories(cells, tuple(known))
    label = match_categories(pl.Series([positive]), tuple(known))[0]
    if label not in known.to_list():
        raise ValueError(
            f"--positive is {positive!r}, but the labels of {cells.name!r} are {quoted(known)}."
        )
    # Whole numbers stay numbers, as they are to any other program that reads the file.
    if known.cast(pl.Int64, strict=False).cast(pl.String).equals(known):
        return cells.cast(pl.Int64), int(label)
    return cells, label


def _summary(model: Any, curve: Any, X: "pl.DataFrame", y: "pl.Series") -> dict[str, Any]:
    from recla_core import Costs, LeastRecall, rank_features
    from recla_core.threshold.objectives import MEASURES, measure

    at, rule, labels = curve.position(model.threshold_), model.threshold, model.classes_.tolist()
    held_out = {name: getattr(curve, name)[at] for name in MEASURES}
    tuned_for = rule if isinstance(rule, str) else None
    if isinstance(rule, Costs):
        tuned_for = f"costs of {rule.false_positive:g} and {rule.false_negative:g}"
        held_out["cost_per_row"] = measure(curve, rule)[1][at]
    elif isinstance(rule, LeastRecall):
        tuned_for = f"a recall of at least {rule.recall:g}"
    summary = {
        "target": y.name,
        "positive": labels[model.positive_index_],
        "negative": labels[1 - model.positive_index_],
        "n_rows": len(y),
        "n_positive": (y == labels[model.positive_index_]).sum(),
        "threshold": model.threshold_,
        "tuned_for": tuned_for,
        "held_out_is_optimistic": tuned_for is not None,
        "held_out": held_out,
        "held_out_counts": {name: round(getattr(curve, name)[at]) for name in COUNTS},
        "baseline_accuracy": curve.accuracy[[0, -1]].max(),
        "correlations": dict(rank_features(X, y, pos_label=model.pos_label_)),
    }
    if hasattr(model, "coef_"):
        slopes = dict(zip(model.coef_names_, model.coef_.tolist(), strict=True))
        summary |= {"intercept": model.intercept_, "coefficients": slopes}
    if hasattr(model, "boundary_"):
        side = "above" if model.coef_[0] > 0 else "below"
        summary["boundary"] = {"column": X.columns[0], side: model.boundary_}
    return summary


def _print(summary: dict[str, Any]) -> None:
    positive, negative, tuned_for = (summary[k] for k in ("positive", "negative", "tuned_for"))
    say(
        f"{summary['target']} is {positive} in {summary['n_positive']:,} of "
        f"{counted(summary['n_rows'], 'row')} ({summary['n_positive'] / summary['n_rows']:.1%})."
    )
    say(
        f"Scores by {summary['learner']}; threshold {summary['threshold']:.4g}"
        + (f", tuned for {tuned_for}." if tuned_for else ".")
    )
    if "boundary" in summary:
        (_, column), (side, value) = summary["boundary"].items()
        say(f"It predicts {positive} where {column} is {side} {value:.6g}.")
    say(
        "\nOn held-out rows" + (" (optimistic, as they chose the threshold):" if tuned_for else ":")
    )
    values = [(name.replace("_", " "), value) for name, value in summary["held_out"].items()]
    values.append(("accuracy of a constant", summary["baseline_accuracy"]))
    say_table(["Metric", "Value"], [(name, f"{value:.4f}") for name, value in values])
    say()
    counts = [f"{summary['held_out_counts'][name]:,}" for name in COUNTS]
    say_table(
        ["Actual", f"Called {positive}", f"Called {negative}"],
        [(positive, *counts[:2]), (negative, *counts[2:])],
    )
    say()
    strongest = list(summary["correlations"].items())[:N_COLUMNS_SHOWN]
    say_table(["Strongest columns", "Correlation"], [(name, f"{r:.3f}") for name, r in strongest])
