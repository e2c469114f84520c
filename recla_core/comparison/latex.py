"""A comparison as LaTeX tables, in the style of the package booktabs."""

from typing import TYPE_CHECKING

from recla_core.comparison.cells import Markup, caption, error_cells, lists_methods_downward
from recla_core.text import printable

if TYPE_CHECKING:
    from recla_core.comparison.results import Comparison

_ESCAPES = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    # At the start of a row, LaTeX would take these as arguments of the rule or line break before.
    | {sign: f"{{{sign}}}" for sign in "[]*("}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_LATEX = Markup(
    text=lambda value: printable(value).translate(_ESCAPES),
    bold=r"\textbf{{{}}}",
    spread=r"{} $\pm$ {}",
    number=lambda text: text.replace("-", "$-$"),
)


def as_latex(comparison: "Comparison") -> str:
    """Return a table for each metric."""
    tables = (_table(comparison[metric]) for metric in comparison.metrics)
    return "% Needs \\usepackage{booktabs}.\n" + "\n\n".join(tables) + "\n"


def _table(comparison: "Comparison") -> str:
    methods, ranks = comparison.methods, comparison.ranks
    grid = [
        ["", *map(_LATEX.text, methods)],
        *([_LATEX.text(table), *row] for table, row in error_cells(comparison, _LATEX).items()),
        ["Average rank", *(f"{ranks[name]:.2f}" if name in ranks else "" for name in methods)],
    ]
    if is_turned := lists_methods_downward(comparison):
        grid = [*map(list, zip(*grid, strict=True))]
    grid[0][0] = "Method" if is_turned else "Table"
    header, *rows = (" & ".join(cells) + r" \\" for cells in grid)
    if not is_turned:
        rows.insert(-1, r"\midrule")
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption(comparison, _LATEX)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(grid[0]) - 1)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)
