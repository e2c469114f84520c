import os

# Tests run side by side, so each keeps the numeric libraries to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def table():
    """200 rows whose target depends on the first two of four columns."""
    import numpy as np

    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 4))
    return X, 10 + 3 * X[:, 0] + X[:, 1] + generator.normal(scale=0.5, size=200)
