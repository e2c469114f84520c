"""What every estimator needs to fit: folds, learners, metrics and workers."""
