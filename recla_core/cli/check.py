"""``recla check``."""

import click

from recla_core.cli.shared import say
from recla_core.hooks.specs import KINDS
from recla_core.text import counted


@click.command("check")
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), help="[default: each kind that has the name]")
@click.option("--skip", metavar="RULE", multiple=True, help="Leave a rule out. Repeatable.")
def command(name: str, kind: str | None, skip: tuple[str, ...]) -> None:
    """Check that an installed component keeps its contract."""
    from recla_core.testing import run_checks

    n_broken = 0
    for each in [kind] if kind else _kinds_named(name):
        outcomes = run_checks(each, name, skip=skip)
        say(f"The {each} {name!r}")
        for outcome in outcomes:
            text = outcome.detail if outcome.status == "skipped" else outcome.rule
            say(f"  {outcome.status:<8} {outcome.name:<12} {text}")
        for outcome in outcomes:
            if outcome.status == "failed":
                n_broken += 1
                say(f"\n{outcome}")
    if n_broken:
        raise click.ClickException(f"{name!r} breaks {counted(n_broken, 'rule')}.")


def _kinds_named(name: str) -> list[str]:
    from recla_core import installed

    components, failures = installed()
    kinds = {each.kind for each in components if name in (each.name, each.full_name)} & set(KINDS)
    if not kinds:
        broken = "".join(f"\nA plugin failed to load: {failure}" for failure in failures)
        names = ", ".join(sorted({each.name for each in components if each.kind in KINDS}))
        raise LookupError(f"No component is named {name!r}. Installed: {names}.{broken}")
    return [kind for kind in KINDS if kind in kinds]
