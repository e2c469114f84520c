"""``recla discretize``."""

from pathlib import Path

import click

from recla_core.cli import shared
from recla_core.text import counted


@click.command("discretize", epilog=shared.FORMATS)
@click.argument("file", type=shared.INPUT)
@click.option("--target", required=True, metavar="COL", help="The column to cut into classes.")
@shared.csv_output_option
@click.option(
    "--splitter", metavar="NAME", default="ep", show_default=True, help="As `recla plugins` lists."
)
@click.option(
    "--intervals", type=int, metavar="N", default=10, show_default=True, help="At most this many."
)
@click.option("--numbered", is_flag=True, help="Write 0, 1, 2... and not labels such as (20, 30].")
@shared.reading_options
def command(
    file: Path,
    target: str,
    output: Path | None,
    splitter: str,
    intervals: int,
    numbered: bool,
    reading: dict[str, str],
) -> None:
    """Write a table as CSV with its target as classes, for use in any other tool."""
    shared.check_outputs([output], [file])
    from recla_core import discretize_table

    table, made = discretize_table(file, target, splitter, intervals, numbered=numbered, **reading)
    shared.output_csv(table, output)
    shared.say(f"Cut {target} into {counted(len(made), 'interval')}: {' '.join(made.labels)}", True)
