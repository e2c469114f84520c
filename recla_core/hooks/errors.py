"""Errors that name the component at fault."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ComponentError(ValueError):
    """A component or a metric raised, or broke its contract."""


@contextmanager
def blaming(
    component: str, occasion: object = None, advice: Callable[[], str] = str
) -> Iterator[None]:
    """Report an exception in the block as a failure of `component` on `occasion`."""
    try:
        yield
    except (ComponentError, MemoryError):
        raise
    except Exception as error:
        on = "" if occasion is None else f" on {occasion}"
        message = f"{component} failed{on}. {type(error).__name__}: {error}\n{advice()}"
        raise ComponentError(message.rstrip()) from error
