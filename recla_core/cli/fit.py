"""``recla fit``."""

import json
import shutil
import textwrap
from pathlib import Path
from typing import Any

import click

from recla_core.cli import shared
from recla_core.cli.shared import say, say_table


@click.command("fit", epilog=shared.FORMATS)
@click.argument("file", type=shared.INPUT)
@click.option("--target", required=True, metavar="COL", help="The column to predict.")
@click.option("-o", "--output", type=shared.OUTPUT, metavar="MODEL", help="Save the model.")
@click.option("--report", type=shared.OUTPUT, metavar="HTML", help="Write a page with plots.")
@click.option("--ensemble", is_flag=True, help="Fit ReclaEnsemble: more accurate, with no rules.")
@click.option("--effort", type=click.Choice(["fast", "default"]), help="Of the ensemble.")
@click.option(
    "--member", "members", metavar="NAME", multiple=True, help="A learner for it. Repeatable."
)
@click.option("--learner", metavar="NAME", help="As `recla plugins` lists.  [default: tree]")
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
@shared.drop_option
@shared.categorical_option
@click.option(
    "--rules",
    type=click.IntRange(0),
    metavar="N",
    default=8,
    help="Show at most this many; 0 is all.  [default: 8]",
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
    drop: tuple[str, ...],
    categorical: tuple[str, ...],
    rules: int,
    as_json: bool,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Fit a model on a table, and print its intervals, rules and error."""
    shared.check_outputs([output, report], [file])
    shared.check_not_tables(output, report)
    from recla_core import save, write_report
    from recla_core.report import page, summarize
    from recla_core.tables.reading import read_for_fit

    if report:
        page.check_extras()
    model = _estimator(**choices)
    X, y, by_row, notation = read_for_fit(
        file, target, groups, drop, categorical, metric=choices["metric"], **reading
    )
    model.fit(X, y, groups=by_row).notation_ = notation
    summary = summarize(model, y, max_rules=rules or None)
    try:  # A file that can't be written mustn't cost the result of a long fit.
        if output:
            save(model, output)
            say(f"Saved the model as {output}.", err=True)
        if report:
            if model.verbose:
                say("Fitting again without some rows, to test the model for the report.", err=True)
            write_report(model, X, y, report, groups=by_row, max_rules=rules or None)
            say(f"Wrote the report to {report}.", err=True)
    finally:
        show(summary, as_json)


def show(summary: dict[str, Any], as_json: bool) -> None:
    """Print what `summarize` returned."""
    from recla_core.report.sections import headline, sections

    if as_json:
        click.echo(json.dumps(summary, indent=2))
        return
    say_paragraph(headline(summary))
    for section in sections(summary).values():
        click.secho(f"\n{section.title}", bold=True)
        say_paragraph(section.text)
        if section.rows:
            say()
            say_table(section.header, section.rows, section.n_left)


def say_paragraph(text: str) -> None:
    """Print text in lines that fit the terminal."""
    width = min(shutil.get_terminal_size().columns, 100)
    for line in text.split("\n"):
        say(textwrap.fill(line, width, break_on_hyphens=False, replace_whitespace=False))


def _estimator(
    ensemble: bool,
    folds: int | None,
    jobs: int | None,
    seed: int,
    progress: bool | None,
    **choices: Any,
) -> Any:
    import recla_core

    given = {name: value for name, value in choices.items() if value not in (None, ())}
    given |= {name: list(value) for name, value in given.items() if isinstance(value, tuple)}
    kind = recla_core.ReclaEnsemble if ensemble else recla_core.ReclaRegressor
    for option in click.get_current_context().command.params:
        if option.name in given.keys() - kind().get_params().keys():
            relation = "is not for" if ensemble else "needs"
            raise click.UsageError(f"{option.opts[-1]} {relation} --ensemble.")
    if {"search", "n_intervals"} <= given.keys():
        raise click.UsageError("--intervals takes the place of a search. Leave out --search.")
    verbose = shared.is_terminal() if progress is None else progress
    model = kind(**given, n_jobs=jobs, random_state=seed, verbose=verbose)
    if folds is None:
        return model
    if (name := given.get("evaluator")) is None:
        return model.set_params(evaluator=folds)
    if not hasattr(recla_core.get("evaluator", name), "n_splits"):
        raise click.UsageError(f"--evaluator {name} has no number of folds. Leave out --folds.")
    return model.set_params(evaluator__n_splits=folds)
