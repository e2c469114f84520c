"""``recla compare``."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared
from recla_core.extras import require
from recla_core.files import atomic_write
from recla_core.text import counted, quoted

_BASELINES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "median": ("dummy", "DummyRegressor", {"strategy": "median"}),
    "least_squares": ("linear_model", "LinearRegression", {}),
    "regression_tree": ("tree", "DecisionTreeRegressor", {"min_samples_leaf": 5}),
    "random_forest": ("ensemble", "RandomForestRegressor", {}),
}
_PICTURES = (".png", ".svg", ".pdf")


def _component_option(kind: str, plural: str) -> Any:
    text = f"A {kind} to compare. Repeatable."
    return click.option(f"--{kind}", plural, metavar="NAME", multiple=True, help=text)


@click.command("compare")
@click.argument("files", nargs=-1, required=True, type=shared.INPUT)
@_component_option("splitter", "splitters")
@_component_option("search", "searches")
@_component_option("learner", "learners")
@click.option(
    "--baseline",
    "baselines",
    type=click.Choice(list(_BASELINES)),
    multiple=True,
    help="Add a plain regressor. Repeatable.",
)
@click.option("--target", metavar="COL", help="The column to predict.  [default: the last]")
@click.option(
    "--metric", type=click.Choice(["mae", "mape", "rmse", "crps"]), default="mae", show_default=True
)
@click.option(
    "--folds", type=click.IntRange(2), metavar="N", default=5, help="Outer folds.  [default: 5]"
)
@click.option("--csv", type=shared.OUTPUT, help="Write each fold's error.")
@click.option("--markdown", type=shared.OUTPUT, help="Write the report.")
@click.option("--plot", type=shared.OUTPUT, help="Draw the ranks, as PNG, SVG or PDF.")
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
    baselines: tuple[str, ...],
    target: str | None,
    csv: Path | None,
    markdown: Path | None,
    plot: Path | None,
    jobs: int | None,
    seed: int,
    drop: tuple[str, ...],
    categorical: tuple[str, ...],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Compare methods on tables, under nested cross-validation.

    Each combination of the splitters, searches and learners is a method. With none, the
    splitters are ep, ew and km. If a method fails, the rest are reported and the status is 1.
    """
    shared.check_outputs([csv, markdown, plot], files)
    shared.check_not_tables(markdown)
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise ValueError(f"The name of the plot must end in {', '.join(_PICTURES)}: {plot}")
        require("matplotlib", "plot").use("agg")
    from recla_core.comparison import compare
    from recla_core.comparison.inputs import read_tables
    from recla_core.hooks.components import AUTO

    kinds = ("splitters", "searches", "learners")
    options |= {kind: [*dict.fromkeys(options[kind])] or None for kind in kinds}
    if not any(options[kind] for kind in kinds):
        options["splitters"] = AUTO["splitter"]
    reading |= {"drop": drop, "categorical": categorical, "metric": options["metric"]}
    tables = read_tables(files, target or -1, **reading)
    if not target:
        chosen = quoted(dict.fromkeys(y.name for _, y in tables.values()))
        shared.say(f"The target is the last column: {chosen}. For another, pass --target.", True)
    comparison = compare(
        tables,
        {name: _baseline(name) for name in baselines},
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
    if csv:
        comparison.to_csv(csv)
    if plot and comparison.ranks:
        with atomic_write(plot) as file:
            comparison.plot().figure_.savefig(file, format=plot.suffix[1:].lower(), dpi=150)
    if n_failed := len(comparison.failures):
        raise click.ClickException(f"{counted(n_failed, 'fit')} failed. See Failures above.")


def _baseline(name: str) -> Any:
    module, regressor, options = _BASELINES[name]
    return getattr(import_module(f"sklearn.{module}"), regressor)(**options)
