"""One self-contained HTML page about a fitted model."""

from importlib.resources import files
from typing import Any

from numpy.typing import ArrayLike

from recla_core import __version__
from recla_core.extras import require
from recla_core.files import FilePath, atomic_write, check_folder
from recla_core.report.checking import check_by_refitting, check_on
from recla_core.report.pictures import pictures
from recla_core.report.sections import opening, sections
from recla_core.report.summary import check_arguments, describe
from recla_core.report.words import Section, headline
from recla_core.text import printable


def write_report(
    model: Any,
    X: Any,
    y: ArrayLike,
    path: FilePath,
    *,
    X_test: Any = None,
    y_test: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    max_rules: int | None = 12,
) -> dict[str, Any]:
    """Write an HTML page that says how good a model is, where it is weak, and what it goes by.

    A model flatters itself on its own training rows. So, without test rows, a copy is fitted
    again without one of its evaluator's folds and tried on that fold; on a small table, up to
    five times. The page needs no network and runs no script. This needs the extra ``plot``.

    Parameters
    ----------
    model : fitted ReclaRegressor, ReclaEnsemble or ThresholdClassifier
    X, y : array-like
        What it was fitted on.
    path : path
    X_test, y_test : array-like, optional
        Rows that it has never seen. With them, nothing is fitted again.
    sample_weight, groups : array-like of shape (n_rows,), optional
        As given to ``fit``, for fitting again. The page's errors count each row once.
    max_rules : int or None, default=12
        Of a tree. A scorecard is never shortened.

    Returns
    -------
    dict
        The page's figures, as `summarize` gives them.
    """
    check_extras()
    check_folder(path)
    check_arguments(model, X_test, y_test)
    if y_test is None:
        check = check_by_refitting(model, X, y, sample_weight=sample_weight, groups=groups)
    else:
        check = check_on(model, y, X_test, y_test)
    summary = describe(model, y, check, max_rules)
    drawn = pictures(model, y, check)
    parts = [(key, section, drawn.get(key, [])) for key, section in sections(summary).items()]
    parts += [("columns", _columns(summary), []), ("settings", _settings(model), [])]
    jinja2 = require("jinja2", "plot")
    environment = jinja2.Environment(autoescape=True, finalize=_shown, trim_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.render(
        target=summary["target"],
        headline=headline(summary),
        opening=opening(summary),
        parts=parts,
        version=__version__,
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))
    return summary


def check_extras() -> None:
    """Say what to install if a report can't be made. Call it before a long fit."""
    for module in ("jinja2", "matplotlib"):
        require(module, "plot")


def _shown(value: Any) -> str:
    return printable(value, keep="\n")


def _columns(summary: dict[str, Any]) -> Section:
    names: dict[str, list[str]] = {}
    for column in summary["columns"]:
        names.setdefault(column["kind"], []).append(column["name"])
    rows = [[kind, ", ".join(each)] for kind, each in names.items()]
    return Section("Columns", "", ["Read as", "Columns"], rows, n_left=2)


def _settings(model: Any) -> Section:
    rows = [
        [name, getattr(value, "__name__", None) or repr(value)]
        for name, value in model.get_params(deep=False).items()
        if name not in ("verbose", "n_jobs")
    ]
    return Section("Settings", type(model).__name__, ["Parameter", "Value"], rows, n_left=2)
