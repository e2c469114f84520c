"""The parts of a summary in words that all estimators share."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs

from recla_core.text import counted, estimates, shorten

MOST_COLUMNS_LISTED = 10
MOST_COLUMNS_NAMED = 3
Summary = dict[str, Any]


@attrs.frozen
class Section:
    """A heading, a paragraph and a table, whose first `n_left` columns are text.

    A cell is a text, or a list of lines. `verbatim` text is laid out already, and `marked` holds
    the positions of the rows that need attention.
    """

    title: str
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str | list[str]]] = ()
    n_left: int = 1
    verbatim: str = ""
    marked: Sequence[int] = ()


def with_remarks(
    title: str, text: str, header: list[str], rows: list[list[str]], remarks: list[str]
) -> Section:
    """Return a table in which the rows that have a remark are marked, and end with it."""
    marked = [place for place, remark in enumerate(remarks) if remark]
    if not marked:
        return Section(title, "", header, rows)
    extended = [[*row, remark] for row, remark in zip(rows, remarks, strict=True)]
    return Section(title, text, [*header, ""], extended, marked=marked)


def percent(share: float | None) -> str:
    """Write a share, with a decimal where it would otherwise look like none or all."""
    if share is None:
        return "-"
    return f"{share:.0%}" if 0.0995 <= share <= 0.99 or not 0 < share < 1 else f"{share:.1%}"


def headline(summary: Summary) -> str:
    """Say what was fitted on what."""
    kinds = Counter(column["kind"] for column in summary["columns"])
    names = {"number": "of numbers", "category": "of categories", "date": "of dates"}
    counts = {kind: f"{n:,}" if len(kinds) > 1 else "all" for kind, n in kinds.items()}
    parts = ", ".join(f"{counts[kind]} {name}" for kind, name in names.items() if kind in kinds)
    return (
        f"Fitted {summary['target']} on {counted(summary['n_rows'], 'row')} and "
        f"{counted(kinds.total(), 'column')} ({parts})."
    )


def what_matters(summary: Summary) -> list[str]:
    """Return the sentence that names the strongest columns, if the model knows them."""
    if "importances" not in summary:
        return []
    strongest = summary["importances"][:MOST_COLUMNS_NAMED]
    # A column with a tenth of the first one's effect doesn't belong in the same breath.
    names = [shorten(e["column"]) for e in strongest if e["share"] > strongest[0]["share"] / 10]
    if not names:
        return ["No column matters: the model predicts the same for every row."]
    followers = f", followed by {' and '.join(names[1:])}" * (len(names) > 1)
    return [f"The column that matters most is {names[0]}{followers}."]


def importances(summary: Summary, what: str) -> Section:
    """List the strongest columns, and how far each moves `what`."""
    used = [each for each in summary["importances"] if each["share"]]
    shown = used[:MOST_COLUMNS_LISTED]
    effects = estimates([each["mean_effect"] for each in shown])
    rows = [
        [each["column"], f"{each['share']:.0%}", effect]
        for each, effect in zip(shown, effects, strict=True)
    ]
    text = (
        f"A column's effect is how far it moves {what} from a typical row's, up or down, on "
        "average. It shows what the model relies on, which need not be a cause."
    )
    if n_idle := len(summary["importances"]) - len(used):
        text += f" It found no use for {counted(n_idle, 'column')}."
    return Section("What matters", text, ["Column", "Share", "Effect"], rows)


def source(figures: Summary) -> str:
    """Say which rows some held-out figures come from."""
    n_rows = counted(figures["n_rows"], "row")
    if not figures["n_refits"]:
        return f"On {n_rows} that the model never saw."
    folds = counted(figures["n_refits"], "fold")
    return f"On {n_rows}, in {folds}. For each fold, the whole fit was repeated without it."
