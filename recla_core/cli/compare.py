"""``recla compare``."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared
from recla_core.cli.options import METAVAR, component, parse
from recla_core.extras import require
from recla_core.files import atomic_write
from recla_core.hooks.components import AUTO, configure
from recla_core.text import counted, quoted

_PICTURES = (".png", ".svg", ".pdf")
_PLURALS = {
    "splitter": "splitters",
    "search": "searches",
    "learner": "learners",
    "decoder": "decoders",
    "evaluator": "evaluators",
}


def _component_options(function: Callable[..., None]) -> Callable[..., None]:
    for kind, plural in reversed(_PLURALS.items()):
        text = f"One of the {plural} to compare. Repeatable."
        click.option(f"--{kind}", plural, metavar=METAVAR, multiple=True, help=text)(function)
    return function


@click.command("compare")
@click.argument("files", nargs=-1, required=True, type=shared.INPUT)
@_component_options
@click.option(
    "--intervals",
    metavar="N[,N...]",
    multiple=True,
    help="Fit with each of these counts, in place of a search. Repeatable.",
)
@click.option(
    "--baseline",
    "baselines",
    metavar=METAVAR,
    multiple=True,
    help="Add a plain regressor: median, least_squares, regression_tree, random_forest, or one "
    "that `recla plugins` lists. Repeatable.",
)
@click.option("--target", metavar="COL", help="The column to predict.  [default: the last]")
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    default=["mae"],
    help="mae, mape, rmse, crps, nll, interval_score, coverage or width. Repeatable; the search "
    "uses the first.  [default: mae]",
)
@click.option(
    "--folds", type=click.IntRange(2), metavar="N", default=5, help="Outer folds.  [default: 5]"
)
@click.option("--csv", type=shared.OUTPUT, help="Write each fold's error.")
@click.option("--markdown", type=shared.OUTPUT, help="Write the report.")
@click.option("--latex", type=shared.OUTPUT, help="Write a LaTeX table for each metric.")
@click.option("--plot", type=shared.OUTPUT, help="Draw the sweep or the ranks, as PNG, SVG or PDF.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep scores in this folder, and resume from it.",
)
@shared.jobs_option
@shared.seed_option
@shared.drop_option
@shared.categorical_option
@shared.reading_options
def command(
    files: tuple[Path, ...],
    intervals: tuple[str, ...],
    baselines: tuple[str, ...],
    metrics: tuple[str, ...],
    target: str | None,
    csv: Path | None,
    markdown: Path | None,
    latex: Path | None,
    plot: Path | None,
    jobs: int | None,
    seed: int,
    drop: tuple[str, ...],
    categorical: tuple[str, ...],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Compare methods on tables, under nested cross-validation.

    Each combination of the components is a method. With none, the splitters are ep, ew and km.
    Give options as in --learner knn,n_neighbors=9. If a method fails, the rest are reported and
    the status is 1.
    """
    shared.check_outputs([csv, markdown, latex, plot], files)
    shared.check_not_tables(markdown, latex)
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise ValueError(f"The name of the plot must end in {', '.join(_PICTURES)}: {plot}")
        require("matplotlib", "plot").use("agg")
    from recla_core.comparison import compare
    from recla_core.comparison.inputs import read_tables

    for kind, plural in _PLURALS.items():
        options[plural] = {text: component(kind, text) for text in options[plural]} or None
    if not any(options[plural] for plural in _PLURALS.values()):
        options["splitters"] = AUTO["splitter"]
    methods = {text: _baseline(text) for text in baselines}
    counts = [click.INT(count) for text in intervals for count in text.split(",")]
    tables = read_tables(
        files, target or -1, metrics, drop=drop, categorical=categorical, **reading
    )
    if not target:
        chosen = quoted(dict.fromkeys(y.name for _, y in tables.values()))
        shared.say(f"The target is the last column: {chosen}. For another, pass --target.", True)
    comparison = compare(
        tables,
        methods,
        intervals=counts or None,
        metric=list(metrics),
        n_jobs=jobs,
        random_state=seed,
        verbose=shared.is_terminal(),
        **options,
    )
    shared.say(comparison.to_markdown().rstrip())
    if comparison.n_reused:
        shared.say(f"Note: {counted(comparison.n_reused, 'score')} came from the cache.", err=True)
    if markdown:
        comparison.to_markdown(markdown)
    if latex:
        comparison.to_latex(latex)
    if csv:
        comparison.to_csv(csv)
    if plot and comparison.ranks:
        with atomic_write(plot) as file:
            comparison.plot().figure_.savefig(file, format=plot.suffix[1:].lower(), dpi=150)
    if n_failed := len(comparison.failures):
        raise click.ClickException(f"{counted(n_failed, 'fit')} failed. See Failures above.")


def _baseline(text: str) -> Any:
    from recla_core.comparison.methods import baseline

    name, options = parse(text)
    return configure(baseline(name), **options)
