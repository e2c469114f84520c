"""``recla new-plugin``."""

import shlex
from pathlib import Path

import click

from recla_core.cli.shared import say
from recla_core.hooks.specs import KINDS


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), default="splitter", show_default=True)
@click.option(
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for pyproject.toml.  [default: recla-NAME]",
)
def command(name: str, kind: str, output: Path | None) -> None:
    """Write a package with a working component called NAME. It overwrites nothing."""
    from recla_core.scaffold import new_plugin

    files = new_plugin(name, kind, output)
    say("\n".join(f"Wrote {path}" for path in files))
    folder = shlex.quote(str(files[0].parent.absolute()))
    say(f"\nNext, in this environment:\n  pip install -e {folder}\n  recla check {name}")
