"""One self-contained HTML page about a fitted model."""

import base64
import io
import warnings
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from numpy.typing import ArrayLike

from recla_core import __version__, plots
from recla_core.extras import require
from recla_core.files import FilePath, atomic_write, check_folder
from recla_core.plots.predictions import COVERAGES
from recla_core.report.checking import COVERAGE, Check, check_by_refitting, check_on
from recla_core.report.sections import Section, headline, sections
from recla_core.report.summary import summarize
from recla_core.text import printable

# The browser draws the text, so that any script shows; the salt makes the page repeatable.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "recla", "text.usetex": False}
_ORDER = ("held_out", "error", "rules", "intervals", "methods", "members", "centres")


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
) -> None:
    """Write an HTML page with a model's errors, plots, rules and settings.

    A model flatters itself on its own training rows. So, without test rows, a copy is fitted
    again without one of its evaluator's folds and tried on that fold; on a small table, up to
    five times. The page needs no network and runs no script. This needs the extra ``plot``.

    Parameters
    ----------
    model : fitted ReclaRegressor or ReclaEnsemble
    X, y : array-like
        What it was fitted on.
    path : path
    X_test, y_test : array-like, optional
        Rows that it has never seen. With them, nothing is fitted again.
    sample_weight, groups : array-like of shape (n_rows,), optional
        As given to ``fit``, for fitting again. The page's errors count each row once.
    max_rules : int or None, default=12
    """
    check_extras()
    check_folder(path)
    summary = summarize(model, y, max_rules=max_rules)
    if X_test is None and y_test is None:
        check = check_by_refitting(model, X, y, sample_weight=sample_weight, groups=groups)
    elif X_test is None or y_test is None:
        raise ValueError("Give both X_test and y_test, or neither.")
    else:
        check = check_on(model, y, X_test, y_test)
    said = sections(summary | {"held_out": check.figures()})
    pictures = _pictures(model, y, check)
    parts = [(said[key], pictures.get(key, [])) for key in _ORDER if key in said]
    parts += [(each, []) for each in (_columns(summary), _settings(model))]
    jinja2 = require("jinja2", "plot")
    environment = jinja2.Environment(autoescape=True, finalize=_shown, trim_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.render(
        target=summary["target"], headline=headline(summary), parts=parts, version=__version__
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))


def check_extras() -> None:
    """Say what to install if a report can't be made. Call it before a long fit."""
    for module in ("jinja2", "matplotlib"):
        require(module, "plot")


def _shown(value: Any) -> str:
    return printable(value, keep="\n")


def _pictures(model: Any, y: ArrayLike, check: Check) -> dict[str, list[tuple[str, str]]]:
    """Return each section's pictures, as caption and address."""
    target = model.target_name_
    predicted = plots.PredictionDisplay(
        check.y, check.predictions, check.interval, COVERAGE, target
    )
    calibration = plots.CalibrationDisplay.of_intervals(check.y, check.low, check.high, COVERAGES)
    one_row = plots.DistributionDisplay(
        check.first, check.predictions[0], check.y[0], target=target
    )
    displays: dict[str, dict[str, Any]] = {
        "held_out": {
            "Predicted against actual. A bar that crosses the diagonal covers its row.": predicted,
            "Honest intervals lie on the diagonal, or above it if many rows tie.": calibration,
            "The predicted distribution of the first held-out row.": one_row,
        }
    }
    if hasattr(model, "trials_"):
        cuts = plots.CutsDisplay(y, model.intervals_.cuts, target)
        displays["intervals"] = {"The target's values, and the chosen cuts.": cuts}
        trials = plots.TrialsDisplay.of_model(model)
        displays["methods"] = {"Each candidate's error. The lowest is optimistic.": trials}
    return {
        key: [(caption, _picture(display.plot)) for caption, display in each.items()]
        for key, each in displays.items()
    }


def _picture(plot: Callable[[Any], Any]) -> str:
    """Draw without pyplot, which would keep the figure and might open a window."""
    import matplotlib.style
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(6.2, 4.2), layout="constrained")
        plot(figure.subplots())
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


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
