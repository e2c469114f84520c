"""Propose cuts, score them by cross-validation, and keep the record."""
