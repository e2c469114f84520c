"""Widen the distributions of rows that are unlike any that the folds held out."""
