import importlib
import os
import sys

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


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Return a function that installs a module as a plugin for one test, or replaces its source."""
    from recla_core.comparison import packages
    from recla_core.hooks import registry

    folder = tmp_path_factory.mktemp("plugins")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for path in folder.glob("*.py"):
            sys.modules.pop(path.stem, None)
        for cached in (registry._plugins, registry._offer, packages._plugins):
            cached.cache_clear()
        importlib.invalidate_caches()

    def write(module, source):
        (folder / f"{module}.py").write_text(source)
        (info := folder / f"{module}-1.0.dist-info").mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[recla]\n{module} = {module}\n")
        os.utime(folder, ns=(0, len(list(folder.iterdir()))))  # Listings are cached by this time.
        forget()

    yield write
    forget()
