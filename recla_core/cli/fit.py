"""``recla fit``."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared
from recla_core.cli.results import check_results, deliver
from recla_core.text import quoted

_ENSEMBLE_POINTS = {"mae": "median", "rmse": "mean", "crps": "median"}


@click.command("fit", epilog=shared.FORMATS)
@click.argument("file", type=shared.INPUT)
@click.option("--target", required=True, metavar="COL", help="The column to predict.")
@shared.model_output_option
@shared.report_option
@click.option("--ensemble", is_flag=True, help="Fit ReclaEnsemble: more accurate, with no rules.")
@click.option("--effort", type=click.Choice(["fast", "default"]), help="Of the ensemble.")
@click.option(
    "--member", "members", metavar="NAME", multiple=True, help="A learner for it. Repeatable."
)
@click.option(
    "--centre", "centres", metavar="NAME", multiple=True, help="A regressor for it. Repeatable."
)
@click.option("--learner", metavar="NAME", help="As `recla plugins` lists.  [default: scorecard]")
@click.option("--decoder", metavar="NAME", help="What makes distributions.  [default: empirical]")
@click.option("--splitter", metavar="NAME", multiple=True, help="Repeatable.  [default: ep ew km]")
@click.option("--search", metavar="NAME", multiple=True, help="Repeatable.  [default: vni ini]")
@click.option(
    "--intervals",
    "n_intervals",
    type=int,
    metavar="N",
    multiple=True,
    help="Try just this count, with no search. Repeatable.",
)
@click.option("--evaluator", metavar="NAME", help="What makes the folds.  [default: cv]")
@click.option("--folds", type=click.IntRange(2), metavar="N", help="[default: 5]")
@click.option("--metric", metavar="NAME", help="mae, mape, rmse or crps.  [default: mae]")
@click.option("--max-trials", type=click.IntRange(1), metavar="N", help="Stop the search there.")
@click.option("--max-seconds", type=float, metavar="S", help="Start no trial after this time.")
@click.option("--groups", metavar="COL", help="Keep rows with one value of it in one fold.")
@click.option("--time", metavar="COL", help="Backtest by this column.  [default: a date column]")
@click.option("--no-time", is_flag=True, help="Run no backtests, even if there are dates.")
@shared.drop_option
@shared.categorical_option
@click.option(
    "--rules",
    type=click.IntRange(0),
    metavar="N",
    default=8,
    help="Of a tree, at most; 0 is all.  [default: 8]",
)
@shared.jobs_option
@shared.seed_option
@click.option("--progress/--no-progress", default=None, help="[default: shown at a terminal]")
@shared.json_option
@shared.reading_options
def command(
    file: Path,
    target: str,
    output: Path | None,
    report: Path | None,
    groups: str | None,
    time: str | None,
    no_time: bool,
    drop: tuple[str, ...],
    categorical: tuple[str, ...],
    rules: int,
    as_json: bool,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Fit a model on a table, and print its error, its rules and what matters.

    A component's options follow its name, as in --learner knn,n_neighbors=9.
    """
    if time is not None and no_time:
        raise click.UsageError("Give only one of --time and --no-time.")
    check_results(file, output, report)
    from recla_core import summarize
    from recla_core.tables.reading import read_for_fit

    model = _estimator(**choices)
    X, y, by_row, notation = read_for_fit(
        file, target, groups, drop, categorical, metric=choices["metric"], **reading
    )
    if time is not None or no_time:
        model.set_params(time=None if time is None else _column_named(time, X.columns))
    model.fit(X, y, groups=by_row).notation_ = notation
    summary = summarize(model, y, max_rules=rules or None)
    deliver(model, summary, output, report, as_json, X, y, groups=by_row, max_rules=rules or None)


def _column_named(name: str, columns: list[str]) -> str:
    """Match a name as the other options do. The fit refuses one that matches no column."""
    from recla_core.tables.header import matches

    [found] = matches([name], columns)
    return columns[found[0]] if found else name


def _estimator(
    ensemble: bool,
    folds: int | None,
    jobs: int | None,
    seed: int,
    progress: bool | None,
    **choices: Any,
) -> Any:
    import recla_core
    from recla_core.cli.options import component
    from recla_core.hooks.components import resolve

    given = {name: value for name, value in choices.items() if value not in (None, ())}
    if ensemble and "metric" in given:
        if (metric := given.pop("metric")) not in _ENSEMBLE_POINTS:
            raise click.UsageError(f"--ensemble takes --metric {quoted(_ENSEMBLE_POINTS)}.")
        given["point"] = _ENSEMBLE_POINTS[metric]
    kind = recla_core.ReclaEnsemble if ensemble else recla_core.ReclaRegressor
    for option in click.get_current_context().command.params:
        if option.name in given.keys() - kind().get_params().keys():
            relation = "is not for" if ensemble else "needs"
            raise click.UsageError(f"{option.opts[-1]} {relation} --ensemble.")
    if {"search", "n_intervals"} <= given.keys():
        raise click.UsageError("--intervals takes the place of a search. Leave out --search.")
    if ensemble and "splitter" in given:
        given["splitter"], *more = given["splitter"]
        if more:
            raise click.UsageError("--ensemble takes one --splitter.")
    for name, value in given.items():
        kinds = kind.component_kinds.get(name)
        read = partial(component, kinds) if kinds else lambda each: each
        given[name] = list(map(read, value)) if isinstance(value, tuple) else read(value)
    verbose = shared.is_terminal() if progress is None else progress
    model = kind(**given, n_jobs=jobs, random_state=seed, verbose=verbose)
    if folds is None:
        return model
    if "evaluator" not in given:
        return model.set_params(evaluator=folds)
    if not hasattr(resolve("evaluator", given["evaluator"]), "n_splits"):
        raise click.UsageError(
            f"--evaluator {choices['evaluator']} has no number of folds. Leave out --folds."
        )
    return model.set_params(evaluator__n_splits=folds)
