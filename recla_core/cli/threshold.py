"""``recla threshold``."""

import math
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recla_core.cli import shared
from recla_core.cli.results import check_results, deliver
from recla_core.text import quoted

if TYPE_CHECKING:
    import polars as pl


@click.command("threshold", epilog=shared.FORMATS)
@click.argument("file", type=shared.INPUT)
@click.option("--target", metavar="COL", required=True, help="The column of two labels.")
@click.option("--positive", metavar="LABEL", required=True, help="The label that counts as 1.")
@shared.model_output_option
@shared.report_option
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
@click.option(
    "--learner", metavar="NAME", help="A learner or a regressor.  [default: least squares]"
)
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
    report: Path | None,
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
    check_results(file, output, report)
    from recla_core import ThresholdClassifier, rank_features, summarize
    from recla_core.tables.reading import read_for_fit

    rule, regressor = _rule(threshold, costs, least_recall), _regressor(learner, scaling)
    X, cells, by_row, notation = read_for_fit(
        file, target, groups, drop, categorical, labels=True, **reading
    )
    y, label = _labels(cells, positive)
    model = ThresholdClassifier(regressor, rule, label, folds or "cv", jobs, seed)
    model.fit(X, y, groups=by_row).notation_ = notation
    summary = summarize(model, y) | {"correlations": dict(rank_features(X, y, pos_label=label))}
    deliver(model, summary, output, report, as_json, X, y, groups=by_row)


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
    from recla_core.cli.options import component
    from recla_core.hooks.components import configure, resolve
    from recla_core.threshold.scoring import REGRESSOR_KINDS

    regressor = None if learner is None else component(REGRESSOR_KINDS, learner)
    if scaling is None:
        return regressor
    if regressor is None or not hasattr(
        regressor := resolve(REGRESSOR_KINDS, regressor), "scaling"
    ):
        raise click.UsageError("--scaling is for a learner with that option: --learner knn.")
    return configure(regressor, scaling=scaling)


def _labels(cells: "pl.Series", positive: str) -> tuple["pl.Series", Any]:
    """Return the target with one spelling of each class, and the class that the user means."""
    import polars as pl

    from recla_core.data.categories import loosely
    from recla_core.data.kinds import match_categories
    from recla_core.data.notes import note

    cells = cells.cast(pl.String)
    spellings = cells.rename("text").value_counts(name="n")
    known = spellings.sort("n", "text", descending=[True, False])["text"]
    is_usual = pl.Series(list(map(loosely, known))).is_first_distinct()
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
