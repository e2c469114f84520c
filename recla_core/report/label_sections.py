"""A `ThresholdClassifier`'s summary in words and tables."""

from collections.abc import Iterator

from recla_core.report.breakdown import falls_short
from recla_core.report.checking import COUNTS, measures
from recla_core.report.words import (
    Section,
    Summary,
    importances,
    percent,
    source,
    what_matters,
    with_remarks,
)
from recla_core.text import counted, number

MOST_CORRELATIONS_LISTED = 5


def opening(summary: Summary) -> list[str]:
    """Say how many positive rows are found, how many calls are right, and what matters."""
    held_out, positive = summary["held_out"], f"'{summary['positive']}'"
    counts = summary["held_out_counts"]
    calls = (
        f"Of the rows that it calls {positive}, {percent(held_out['precision'])} are (precision)"
        if counts["true_positives"] + counts["false_positives"]
        else f"It calls no row {positive}"
    )
    recall, where = held_out["recall"], f"where {summary['target']} is {positive}"
    return [
        f"On held-out rows, the model finds {percent(recall)} of those {where} (recall)."
        if recall is not None
        else f"There is no held-out row {where}.",
        f"{calls}, and in all it is right for {percent(held_out['accuracy'])} of rows, against "
        f"{percent(summary['baseline_accuracy'])} for always giving the commoner answer.",
        *what_matters(summary),
    ]


def sections(summary: Summary) -> Iterator[tuple[str, Section]]:
    """Yield what there is to say, in the order to read it."""
    if summary["finds_few_of"] is not None:
        yield "warning", _finds_few(summary)
    yield "threshold", _threshold(summary)
    yield "held_out", _held_out(summary)
    yield "measures", _measures(summary)
    if "importances" in summary:
        yield "importances", importances(summary, "the score")
    for place, division in enumerate(summary.get("breakdown", ())):
        yield f"breakdown {place}", _division(summary, division)
    if "correlations" in summary:
        strongest = list(summary["correlations"].items())[:MOST_CORRELATIONS_LISTED]
        rows = [[name, f"{r:.3f}"] for name, r in strongest]
        text = f"How closely each column alone goes with {summary['positive']}, from -1 to 1."
        yield "details", Section("Correlations", text, ["Column", "Correlation"], rows)


def _finds_few(summary: Summary) -> Section:
    rare, other = summary["finds_few_of"], summary["if_balanced"]
    text = (
        f"This threshold finds few of the rare class '{rare}': {percent(other['found_now'])} of "
        f"such rows. A threshold of {number(other['threshold'])} would find about "
        f"{percent(other['found'])}, with more false alarms. To choose one, tune for "
        "balanced_accuracy, f1, a least recall or your own costs (--threshold, --least-recall, "
        "--costs), or rank the rows by their probability."
    )
    return Section("It misses most of the rare class", text)


def _threshold(summary: Summary) -> Section:
    positive, tuned_for = summary["positive"], summary["tuned_for"]
    text = (
        f"{summary['target']} is '{positive}' in {summary['n_positive']:,} of "
        f"{counted(summary['n_rows'], 'row')} ({summary['n_positive'] / summary['n_rows']:.1%}). "
        f"Each row gets a score by {summary['learner']}, and is called '{positive}' if that is "
        f"above {number(summary['threshold'])}"
        + (f", as tuned for {tuned_for}." if tuned_for else ".")
    )
    if "boundary" in summary:
        (_, column), (side, value) = summary["boundary"].items()
        text += f"\nIt predicts {positive} where {column} is {side} {value:,.6g}."
    return Section("The threshold", text)


def _held_out(summary: Summary) -> Section:
    positive, negative = str(summary["positive"]), str(summary["negative"])
    text = "Each row was scored by a fit that left it out."
    if "tested" in summary:
        text = source(summary["tested"])
    elif summary["held_out_is_optimistic"]:
        text += " The figures are a little optimistic, as the same rows chose the threshold."
    counts = [f"{summary['held_out_counts'][name]:,}" for name in COUNTS]
    header = ["Actual", f"Called {positive}", f"Called {negative}"]
    return Section(
        "Held-out rows", text, header, [[positive, *counts[:2]], [negative, *counts[2:]]]
    )


def _measures(summary: Summary) -> Section:
    values = summary["held_out"] | {"accuracy_of_a_constant": summary["baseline_accuracy"]}
    rows = [[name.replace("_", " "), f"{v:,.3f}"] for name, v in values.items() if v is not None]
    return Section("", "", ["Measure", "Value"], rows)


def _division(summary: Summary, division: Summary) -> Section:
    column, rows, remarks = division["column"], [], []
    for group in division["groups"]:
        n_rows, found, chance = (group[k] for k in ("n_rows", "true_positives", "mean_probability"))
        n_positive, own = found + group["false_negatives"], measures(group)
        row = [group["name"], f"{n_rows:,}", percent(chance), percent(n_positive / n_rows)]
        if column:
            row += [percent(own["recall"])]
            row += [percent(own["precision"]) if found + group["false_positives"] else "-"]
        flags = {
            "more than predicted": falls_short(n_rows - n_positive, n_rows, 1 - chance),
            "fewer than predicted": falls_short(n_positive, n_rows, chance),
            "low recall": column
            and falls_short(found, n_positive, summary["held_out"]["recall"] or 0),
        }
        rows.append(row)
        remarks.append(", ".join(name for name, is_raised in flags.items() if is_raised))
    header = [
        column or "Probability",
        "Rows",
        "Mean probability",
        f"Actually {summary['positive']}",
    ]
    header += ["Recall", "Precision"] if column else []
    text = "A marked group is further off than chance explains."
    return with_remarks(f"By {column or 'size of the probability'}", text, header, rows, remarks)
