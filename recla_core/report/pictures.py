"""The report's plots, as images that sit inside the page."""

import base64
import io
import warnings
from typing import Any

from numpy.typing import ArrayLike

from recla_core import plots
from recla_core.explaining.cells import rows_at
from recla_core.plots.explaining import explained_name
from recla_core.plots.predictions import COVERAGES
from recla_core.report.checking import COVERAGE, Check, LabelAnswers, NumberAnswers
from recla_core.threshold import ThresholdCurve

# The browser draws the text, so that any script shows; the salt makes the page repeatable.
_STYLE = {
    **{"svg.fonttype": "none", "svg.hashsalt": "recla", "text.usetex": False},
    **{"axes.spines.top": False, "axes.spines.right": False},
}
Displays = dict[str, dict[str, Any]]
"""For each section, its displays by their captions."""


def pictures(model: Any, y: ArrayLike, check: Check) -> dict[str, list[tuple[str, str]]]:
    """Return each section's pictures, as caption and address."""
    if isinstance(check.answers, LabelAnswers):
        displays = _of_labels(model, check.answers)
    else:
        displays = _of_numbers(model, y, check.answers)
    if model.reference_ is not None:
        # A row with a high prediction has more to explain than the first that comes.
        ranked = check.positions[check.answers.predictions.argsort(kind="stable")]
        example = model.explain(rows_at(check.X, [ranked[len(ranked) * 9 // 10]]))
        displays["importances"] = {
            "The strongest columns, and their shares.": plots.ImportanceDisplay.of_model(model),
            "An example: why one row is ranked high.": plots.ExplanationDisplay(
                example, target=explained_name(model)
            ),
        }
    return {
        key: [(caption, _picture(display)) for caption, display in each.items()]
        for key, each in displays.items()
    }


def _of_numbers(model: Any, y: ArrayLike, tried: NumberAnswers) -> Displays:
    target = model.target_name_
    predicted = plots.PredictionDisplay(
        tried.y, tried.predictions, tried.interval, COVERAGE, target
    )
    calibration = plots.CalibrationDisplay.of_intervals(tried.y, tried.low, tried.high, COVERAGES)
    displays: Displays = {
        "held_out": {
            "Predicted against actual. A bar that crosses the diagonal covers its row.": predicted,
            "Honest intervals lie on the diagonal, or above it if many rows tie.": calibration,
        }
    }
    if hasattr(model, "trials_"):
        cuts = plots.CutsDisplay(y, model.intervals_.cuts, target)
        displays["intervals"] = {"The target's values, and the chosen cuts.": cuts}
        trials = plots.TrialsDisplay.of_model(model)
        displays["methods"] = {"Each candidate's error. The lowest is optimistic.": trials}
    return displays


def _of_labels(model: Any, tried: LabelAnswers) -> Displays:
    if tried.y.all() or not tried.y.any():
        return {}
    curve = ThresholdCurve.from_scores(tried.y, tried.scores)
    trade = plots.ThresholdCurveDisplay(curve, model.threshold_, ["recall", "precision"])
    return {"threshold": {"A lower threshold finds more, at the price of false alarms.": trade}}


def _picture(display: Any) -> str:
    """Draw without pyplot, which would keep the figure and might open a window."""
    import matplotlib.style
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(6.2, 4.2), layout="constrained")
        display.plot(figure.subplots())
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"
