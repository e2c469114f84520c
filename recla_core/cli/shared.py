"""What the commands share: options, safe output paths, and text that is safe in a terminal."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recla_core.files import check_folder
from recla_core.text import printable

if TYPE_CHECKING:
    import polars as pl

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
FORMATS = "FILE is CSV or other text (also as .gz), xlsx, xls, ods, Parquet or ARFF."
_TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".data", ".gz", ".parquet", ".pq", ".arff"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
)

_READING: dict[str, dict[str, Any]] = {
    "decimal": {"type": click.Choice(["point", "comma"]), "help": "How to read 1,200 and 1.200."},
    "dates": {
        "type": click.Choice(["day-first", "month-first"]),
        "help": "How to read 01/02/2024.",
    },
    "encoding": {"metavar": "NAME", "help": "Of a text file, such as cp1252.  [default: utf-8]"},
    "separator": {"metavar": "CHAR", "help": "Between a text file's fields.  [default: detected]"},
    "sheet": {"metavar": "NAME", "help": "Of a workbook.  [default: the first with the columns]"},
    "no-header": {"is_flag": True, "help": "The first row is data. Columns are x0, x1 and so on."},
}

drop_option = click.option(
    "--drop", metavar="COL", multiple=True, help="Leave a column out. Repeatable."
)
categorical_option = click.option(
    "--categorical", metavar="COL", multiple=True, help="Read a column as categories. Repeatable."
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    show_default=True,
    help="Seeds the folds and the learner.",
)
jobs_option = click.option(
    "--jobs", type=int, metavar="N", help="Workers; -1 is one for each core."
)
csv_output_option = click.option(
    "-o", "--output", type=OUTPUT, metavar="CSV", help="[default: standard output]"
)
model_output_option = click.option(
    "-o", "--output", type=OUTPUT, metavar="MODEL", help="Save the model."
)
report_option = click.option(
    "--report", type=OUTPUT, metavar="HTML", help="Test the fit, and write a page with plots."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def reading_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `read_table` to a command, which gets those given as ``reading``.

    While the command runs, each warning is one plain line on standard error.
    """

    @wraps(function)
    def command(**arguments: Any) -> None:
        values = {name: arguments.pop(name.replace("-", "_")) for name in _READING}
        values["header"] = False if values.pop("no-header") else None
        given = {name: value for name, value in values.items() if value is not None}
        if given.get("separator") == r"\t":
            given["separator"] = "\t"
        with _warnings_as_notes():
            function(reading=given, **arguments)

    for name, settings in reversed(_READING.items()):
        click.option(f"--{name}", **settings)(command)
    return command


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    shown = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            say(f"Note: {message}", err=True)

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Before any work, refuse an output that can't be written or would replace another file."""
    taken = dict.fromkeys(inputs, "an input")
    for output in filter(None, outputs):
        check_folder(output)
        for other, role in taken.items():
            both_exist = output.exists() and other.exists()
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise ValueError(f"{output} is {role} of this command. Choose another output path.")
        if not os.access(output if output.exists() else output.parent, os.W_OK):
            raise PermissionError(f"There is no permission to write {output}.")
        taken[output] = "another output"


def check_not_tables(*outputs: Path | None) -> None:
    """Refuse a table's name for a model or a report, since the slip could replace data."""
    for output in filter(None, outputs):
        if output.suffix.lower() in _TABLE_SUFFIXES:
            raise ValueError(
                f"{output} is a table's name, and this output is no table. "
                "Choose a name such as model.recla for a model, or report.html for a report."
            )


def is_terminal() -> bool:
    """Say whether someone is watching standard error, and so would like to see progress."""
    return sys.stderr.isatty()


def say(text: object = "", err: bool = False) -> None:
    """Print text with its control characters spelt out, and any that the terminal lacks."""
    echo(printable(text, keep="\n"), err)


def echo(text: str, err: bool = False) -> None:
    """Print text that is safe already, with any character that the terminal lacks spelt out."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=err)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], n_left: int = 1) -> None:
    """Print a table whose cells are never markup. All but `n_left` columns align right.

    A cell that is a list has a line for each item.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        justify: Any = "left" if index < n_left else "right"
        table.add_column(Text(printable(name)), justify=justify, overflow="fold")
    for row in rows:
        cells = (cell if isinstance(cell, list) else [cell] for cell in row)
        table.add_row(*(Text("\n".join(map(printable, lines))) for lines in cells))
    console = Console()
    with console.capture() as captured:
        console.print(table)
    echo("\n".join(map(str.rstrip, captured.get().splitlines())))


def output_csv(table: "pl.DataFrame", output: Path | None) -> None:
    """Write a table to a path, or to standard output."""
    from recla_core.tables import write_csv

    if output is not None and str(output) != "-":
        write_csv(table, output)
        return
    buffer = io.BytesIO()
    write_csv(table, buffer)
    if sys.stdout.isatty():
        say(buffer.getvalue().decode().removesuffix("\n"))
    else:
        click.echo(buffer.getvalue(), nl=False)
