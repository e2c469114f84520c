"""``recla predict``."""

import re
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared


class _Predict(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Give --quantiles all the numbers that follow it, where click would give it one."""
        joined = [""]
        for each in args:
            if re.match("--quantiles(=|$)", joined[-1]) and re.fullmatch(r"[\d.,%]+", each):
                joined[-1] += f" {each}" if "=" in joined[-1] else f"={each}"
            else:
                joined.append(each)
        return super().parse_args(ctx, joined[1:])


@click.command("predict", cls=_Predict, epilog=shared.FORMATS)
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
@click.option("--mean", is_flag=True, help="Add the expected value, which adds up to a total.")
@click.option(
    "--above", type=float, metavar="X", multiple=True, help="Add the chance of more. Repeatable."
)
@click.option(
    "--below", type=float, metavar="X", multiple=True, help="Add the chance of less. Repeatable."
)
@click.option("--explain", is_flag=True, help="Add the main reasons for each prediction.")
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

    MODEL is a saved model, and FILE needs no target.
    """
    shared.check_outputs([output], [model, file])
    wanted["quantiles"] = _levels(" ".join(quantiles))
    from recla_core import load, predict_table

    shared.output_csv(predict_table(load(model, trust), file, **wanted, **reading), output)


def _levels(given: str) -> list[float]:
    """Read levels that are split by commas or spaces."""
    texts = given.replace(",", " ").split()
    if not all(re.fullmatch(r"0?\.\d+|0|1(\.0*)?", text) for text in texts):
        raise click.UsageError(
            f"--quantiles takes levels from 0 to 1 with decimal points, not {given!r}."
        )
    return list(map(float, texts))
