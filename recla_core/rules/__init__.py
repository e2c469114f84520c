"""Fitted models in the words of the table."""
