"""What the commands that fit do with a model: save it, report on it, and print its summary."""

import json
import shutil
import textwrap
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared
from recla_core.cli.shared import say, say_table
from recla_core.text import printable


def check_results(file: Path, output: Path | None, report: Path | None) -> None:
    """Before a long fit, refuse a model or a report that couldn't be written."""
    shared.check_outputs([output, report], [file])
    shared.check_not_tables(output, report)
    if report:
        from recla_core.report.page import check_extras

        check_extras()


def deliver(
    model: Any,
    summary: dict[str, Any],
    output: Path | None,
    report: Path | None,
    as_json: bool,
    *data: Any,
    **for_report: Any,
) -> None:
    """Write the files first, as printing ends the command if a reader such as `head` has gone."""
    from recla_core import save, write_report

    try:  # A file that can't be written mustn't cost the result of a long fit.
        if output:
            save(model, output)
            say(f"Saved the model as {output}.", err=True)
        if report:
            if shared.is_terminal():
                say("Fitting again without some rows, to test the model for the report.", err=True)
            X, y = data
            summary |= write_report(model, X, y, report, **for_report)
            say(f"Wrote the report to {report}.", err=True)
    finally:
        show(summary, as_json)


def show(summary: dict[str, Any], as_json: bool) -> None:
    """Print what `summarize` returned."""
    from recla_core.report.sections import opening, sections
    from recla_core.report.words import headline

    if as_json:
        click.echo(json.dumps(summary, indent=2))
        return
    say_paragraph(f"{headline(summary)}\n\n{' '.join(opening(summary))}")
    for section in sections(summary).values():
        if section.title:
            shared.echo(click.style(f"\n{printable(section.title)}", bold=True))
        if section.text:
            say_paragraph(section.text)
        if section.verbatim:
            say(section.verbatim)
        if section.rows:
            say()
            say_table(section.header, section.rows, section.n_left)


def say_paragraph(text: str) -> None:
    """Print text in lines that fit the terminal."""
    width = min(shutil.get_terminal_size().columns, 100)
    for line in text.split("\n"):
        say(textwrap.fill(line, width, break_on_hyphens=False, replace_whitespace=False))
