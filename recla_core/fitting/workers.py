"""Run many jobs on the same data through joblib, on this machine or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

import attrs
from joblib import Parallel, cpu_count, delayed
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController


@attrs.frozen
class Workers:
    """`count` workers, which each have a copy of the shared data or can reach one."""

    count: int
    _run: Callable[..., Any]
    _parallel: Parallel | None = None

    def map(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Return ``function(shared, *job)`` for each job, in order."""
        return list(self.imap(function, jobs))

    def imap(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> Iterable[Any]:
        """Yield the results of `map`, each as soon as it is there."""
        if self._parallel is None:
            return (self._run(function, *job) for job in jobs)
        function = partial(_configured, get_config(), function)
        # In a partial, or joblib's Dask backend would scatter a job's large arguments, and
        # could not run the job again if their worker died.
        return self._parallel(delayed(partial(self._run, function, *job))() for job in jobs)


@contextmanager
def start_workers(shared: Any, n_jobs: int | None, prefer_threads: bool) -> Iterator[Workers]:
    """Start the workers that `n_jobs` and ``joblib.parallel_config`` ask for."""
    prefer = "threads" if prefer_threads else "processes"
    backend, configured = get_active_backend(prefer=prefer)
    n_jobs = n_jobs if n_jobs is not None else configured or backend.default_n_jobs
    count, run = backend.effective_n_jobs(n_jobs), partial(_run, shared)
    with ExitStack() as stack:
        if hasattr(backend, "client"):
            from recla_core.fitting import cluster  # It imports Dask, which is optional.

            if n_jobs == 1 or cluster.is_worker():
                count = 1
            else:
                count = max(count, 2)  # More workers may join.
                name = stack.enter_context(cluster.share(shared, backend.client))
                run = partial(cluster.run, name)
        elif count > 1 and getattr(backend, "uses_threads", False):
            # joblib limits the numeric libraries' threads in processes, but not in threads.
            n_threads = max(1, cpu_count() // count)
            stack.enter_context(_thread_pools().limit(limits=n_threads, user_api="blas"))
            run = partial(_run_in_thread, n_threads, shared)
        if count == 1:
            yield Workers(1, run)
            return
        return_as = "generator" if backend.supports_return_generator else "list"
        parallel = Parallel(n_jobs, prefer=prefer, batch_size=1, return_as=return_as)
        yield Workers(count, run, stack.enter_context(parallel))


def _run(shared: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    return function(shared, *arguments)


def _configured(config: dict[str, Any], function: Callable[..., Any], *arguments: Any) -> Any:
    # scikit-learn's settings belong to a thread, so a worker would otherwise have the defaults.
    with config_context(**config):
        return function(*arguments)


def _run_in_thread(n_threads: int, *arguments: Any) -> Any:
    # OpenMP's limit belongs to the calling thread.
    with _thread_pools().select(user_api="openmp").limit(limits=n_threads):
        return _run(*arguments)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
