"""``recla plugins``."""

import click


@click.command("plugins")
def command() -> None:
    """List the installed components, their packages, and any that failed to load."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from recla_core import installed

    components, failures = installed()
    table = Table("Kind", "Name", "Package", "Version", box=box.SIMPLE_HEAD)
    for each in components:
        table.add_row(each.kind, each.name, each.plugin.distribution, each.plugin.version)
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    for failure in failures:
        console.print(f"Failed to load: {failure}", soft_wrap=True)
