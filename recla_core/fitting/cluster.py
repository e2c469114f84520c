"""Keep a fit's data on every worker of a Dask cluster, so that jobs need only name it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from distributed import WorkerPlugin, get_worker
from joblib import parallel_config

_SHARED: dict[str, Any] = {}


class _Parcel(WorkerPlugin):
    """A plugin, since Dask gives those to workers that join later. Scattered data can be lost."""

    def __init__(self, name: str, shared: Any) -> None:
        self.name, self.shared = name, shared

    def setup(self, worker: Any) -> None:
        _SHARED.setdefault(self.name, self.shared)

    def teardown(self, worker: Any) -> None:
        _SHARED.pop(self.name, None)


@contextmanager
def share(shared: Any, client: Any) -> Iterator[str]:
    """Send data to each worker once, and yield its name for `run`."""
    name = f"recla-{uuid4().hex}"
    _SHARED[name] = shared  # Here too: joblib runs the jobs itself if one worker is left.
    try:
        client.register_plugin(_Parcel(name, shared))
        yield name
    finally:
        with suppress(OSError, KeyError, ValueError):  # A worker that is gone needs no tidying.
            client.unregister_worker_plugin(name)
        _SHARED.pop(name, None)


def run(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function on the shared data, and keep its own parallel loops on this worker."""
    with parallel_config("sequential"):
        return function(_SHARED[name], *arguments)


def is_worker() -> bool:
    """Say whether this code is already a task on the cluster."""
    try:
        get_worker()
    except ValueError:
        return False
    return True
