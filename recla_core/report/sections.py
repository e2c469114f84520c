"""A summary in words and tables, the same for the terminal and for the page."""

from types import ModuleType

from recla_core.report import label_sections, number_sections
from recla_core.report.words import Section, Summary


def opening(summary: Summary) -> list[str]:
    """Return the few plain sentences that someone who reads nothing else should read."""
    return _wording(summary).opening(summary)


def sections(summary: Summary) -> dict[str, Section]:
    """Return what there is to say of a model, in the order to read it."""
    return dict(_wording(summary).sections(summary))


def _wording(summary: Summary) -> ModuleType:
    return label_sections if "threshold" in summary else number_sections
