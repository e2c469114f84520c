"""Run many jobs on the same data through joblib, on this machine or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import cycle
from typing import Any

import attrs
from joblib import Parallel, cpu_count, delayed
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController


@attrs.frozen
class Workers:
    """`count` workers, which each have a copy of the shared data or can reach one."""

    count: int
    _copies: list[Any]
    _parallel: Parallel | None = None
    _threads_each: int | None = None

    def map(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Return ``function(shared, *job)`` for each job, in order."""
        return list(self.imap(function, jobs))

    def imap(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> Iterable[Any]:
        """Yield the results of `map`, each as soon as it is there."""
        if self._parallel is None:
            return (function(self._copies[0], *job) for job in jobs)
        return self._parallel(
            delayed(_run)(self._threads_each, function, shared, *job)
            for shared, job in zip(cycle(self._copies), jobs)
        )


@contextmanager
def start_workers(shared: Any, n_jobs: int | None, prefer_threads: bool) -> Iterator[Workers]:
    """Start the workers that `n_jobs` and ``joblib.parallel_config`` ask for."""
    prefer = "threads" if prefer_threads else "processes"
    backend, configured = get_active_backend(prefer=prefer)
    n_jobs = n_jobs if n_jobs is not None else configured or backend.default_n_jobs
    count = backend.effective_n_jobs(n_jobs)
    if count == 1 and not hasattr(backend, "client"):
        yield Workers(1, [shared])
        return
    with ExitStack() as stack:
        copies, threads_each = [shared], None
        if hasattr(backend, "client"):
            copies = _send_to_cluster(shared, backend.client)
        elif getattr(backend, "uses_threads", False):
            # joblib limits the numeric libraries' threads in processes, but not in threads.
            threads_each = max(1, cpu_count() // count)
            stack.enter_context(_thread_pools().limit(limits=threads_each, user_api="blas"))
        return_as = "generator" if backend.supports_return_generator else "list"
        parallel = Parallel(n_jobs, prefer=prefer, batch_size=1, return_as=return_as)
        yield Workers(count, copies, stack.enter_context(parallel), threads_each)


def _send_to_cluster(shared: Any, client: Any) -> list[Any]:
    # Tasks, not `scatter`: the scheduler can redo a task whose worker dies. One for each worker,
    # because Dask drops spare replicas between batches and would send them again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return [
            client.submit(_same, shared, pure=False, workers=[worker], allow_other_workers=True)
            for worker in client.nthreads()
        ]


def _same(shared: Any) -> Any:
    return shared


def _run(n_threads: int | None, function: Callable[..., Any], *arguments: Any) -> Any:
    if n_threads is None:
        return function(*arguments)
    # OpenMP's limit belongs to the calling thread.
    with _thread_pools().select(user_api="openmp").limit(limits=n_threads):
        return function(*arguments)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
