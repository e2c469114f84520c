"""What a fit found: as plain data, as text and tables, and as one HTML page."""

from recla_core.report.page import write_report
from recla_core.report.summary import summarize

__all__ = ["summarize", "write_report"]
