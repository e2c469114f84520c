"""Keep what can be rebuilt out of pickles and model files."""

from functools import cached_property
from typing import Any


class DropsCaches:
    """A mixin that leaves each `functools.cached_property` out of the pickled state.

    Put it first among the bases of a class that caches an index or a compiled object.
    """

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__() or {}
        return {name: value for name, value in state.items() if not self._is_cached(name)}

    def drop_caches(self) -> None:
        """Forget the cached values, as `fit` must before it changes what they came from."""
        for name in list(filter(self._is_cached, vars(self))):
            del vars(self)[name]

    def _is_cached(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)
