"""Save a fitted model, and load it without running code from the file."""

from recla_core.model_files.archive import load, save

__all__ = ["load", "save"]
