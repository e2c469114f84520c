"""``recla predict``."""

from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared


def _levels(context: Any, option: Any, texts: tuple[str, ...]) -> list[float]:
    parts = [part for text in texts for part in text.replace(",", " ").split()]
    return [click.FloatRange(0, 1).convert(part, option, context) for part in parts]


@click.command("predict")
@click.argument("model", type=shared.INPUT)
@click.argument("file", type=shared.INPUT)
@shared.csv_output_option
@click.option(
    "--coverage",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Add an interval, such as 0.9, as the columns lower and upper.",
)
@click.option(
    "--quantiles",
    metavar="LEVELS",
    multiple=True,
    callback=_levels,
    help="Add a column for each level, such as 0.1,0.5,0.9.",
)
@click.option("--keep", metavar="COL", multiple=True, help="Copy a column of FILE. Repeatable.")
@click.option(
    "--trust",
    metavar="TYPE",
    multiple=True,
    help="Accept a type in MODEL, such as a plugin's learner. Repeatable.",
)
@shared.reading_options
def command(
    model: Path,
    file: Path,
    output: Path | None,
    trust: tuple[str, ...],
    reading: dict[str, str],
    **wanted: Any,
) -> None:
    """Predict for each row of a table, and write CSV.

    MODEL is a saved model. FILE is CSV, TSV, xlsx, Parquet or ARFF, and needs no target.
    """
    shared.check_outputs([output], [model, file])
    from recla_core import load, predict_table

    shared.output_csv(predict_table(load(model, trust), file, **wanted, **reading), output)
