"""Intervals of the target, and the calibrated distributions made from their probabilities."""
