"""The method itself: plugins, intervals, evaluation, distributions and `ReclaRegressor`."""
