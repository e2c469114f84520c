"""``recla predict``."""

import re
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared


@click.command("predict", context_settings={"allow_extra_args": True})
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
    help="Add a column for each level, such as 0.1 0.5 0.9.",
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
    quantiles: tuple[str, ...],
    trust: tuple[str, ...],
    reading: dict[str, Any],
    **wanted: Any,
) -> None:
    """Predict for each row of a table, and write CSV.

    MODEL is a saved model. FILE is CSV, TSV, xlsx, Parquet or ARFF, and needs no target.
    """
    shared.check_outputs([output], [model, file])
    wanted["quantiles"] = _levels(quantiles, click.get_current_context().args)
    from recla_core import load, predict_table

    shared.output_csv(predict_table(load(model, trust), file, **wanted, **reading), output)


def _levels(given: tuple[str, ...], extra: list[str]) -> list[float]:
    """Read levels that are split by commas or spaces. click takes all but the first as extra."""
    if extra and not given:
        raise click.UsageError(f"Got the unexpected argument {extra[0]!r}.")
    texts = " ".join([*given, *extra]).replace(",", " ").split()
    if not all(re.fullmatch(r"0?\.\d+|0|1(\.0*)?", text) for text in texts):
        raise click.UsageError(
            f"--quantiles takes levels from 0 to 1 with decimal points, not {[*given, *extra]}."
        )
    return list(map(float, texts))
