"""Digests that change whenever data, an option or a plugin's code does.

A pickle won't do: it names a function and leaves its code out. Nor will a plugin's version,
which stays the same while its author edits it.
"""

import dis
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import narwhals as nw
import numpy as np

from recla_core.comparison.packages import is_library
from recla_core.hooks.registry import find
from recla_core.hooks.specs import HOOKS

# These differ by process or by place in a file, or appear when a class is first used.
_INCIDENTAL = {
    "__firstlineno__",
    "__hash__",
    "__slotnames__",
    "__dict__",
    "__weakref__",
    "_abc_impl",
}


class Fingerprint:
    """A walk through a value and all that it refers to. A library's code counts by its name.

    Attributes
    ----------
    digest : str or None
        None if the value holds something that can't be walked through.
    packages : set of str
        The top-level packages that the walk met.
    imported : set of str
        Digests of the code that a worker imports for itself, and may have another version of.
    """

    def __init__(self, value: Any) -> None:
        self.packages: set[str] = set()
        self.imported: set[str] = set()
        self._seen: dict[int, tuple[Any, str]] = {}
        self.digest: str | None = None
        with suppress(Exception):  # An object's own pickling code can raise anything.
            self.digest = self._digest(value)
        self._seen.clear()

    def _digest(self, value: Any) -> str:
        if value is None or isinstance(value, str | bytes | int | float):
            return repr(value)
        if id(value) not in self._seen:
            # This ends a cycle. Holding the value keeps its id from being used again.
            self._seen[id(value)] = value, f"cycle {type(value).__name__}"
            parts = [type(value).__name__, *map(self._digest, self._parts(value))]
            self._seen[id(value)] = value, hashlib.sha256(ascii(parts).encode()).hexdigest()
            if isinstance(value, FunctionType | type) and _is_imported(value.__module__ or ""):
                self.imported.add(self._seen[id(value)][1])
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        if type(value) in (list, tuple):
            return value
        if isinstance(value, set | frozenset):
            return sorted(map(self._digest, value))
        if type(value) is dict:
            return [*value.items(), *self._named_in(value)]
        if isinstance(value, np.ndarray):
            return [value.tolist() if value.dtype == object else joblib.hash(np.asarray(value))]
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, ModuleType | FunctionType | type):
            return self._definition(value)
        if isinstance(frame := nw.from_native(value, pass_through=True), nw.DataFrame):
            return [(c.name, str(c.dtype), c.to_numpy()) for c in frame.iter_columns()]
        return type(value), _state(value)

    def _definition(self, value: Any) -> Iterator[Any]:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        yield module, getattr(value, "__name__", "")
        if isinstance(value, FunctionType):
            yield [cell.cell_contents for cell in value.__closure__ or ()]
        if is_library(self._meet(module)):
            return
        if isinstance(value, FunctionType):
            yield value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)
            yield from self._used_by(value.__code__, value.__globals__)
        elif isinstance(value, type):
            yield value.__bases__
            yield sorted(item for item in vars(value).items() if item[0] not in _INCIDENTAL)
        else:
            yield sorted(item for item in vars(value).items() if item[0][:2] != "__")

    def _used_by(self, code: CodeType, names: dict[str, Any]) -> Iterator[Any]:
        """Yield the globals that code reads, and the components that it asks for by name."""
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                yield names.get(step.argval)
            elif step.opname == "IMPORT_NAME":
                self._meet(step.argval)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._used_by(constant, names)
            elif isinstance(constant, str) and constant in HOOKS:
                yield from self._named(constant, code.co_consts)

    def _named_in(self, parameters: dict[Any, Any]) -> Iterator[Any]:
        for key, value in parameters.items():
            if isinstance(key, str) and (kind := key.rpartition("__")[2]) in HOOKS:
                yield from self._named(kind, [value])

    def _named(self, kind: str, choices: Iterable[Any]) -> Iterator[Any]:
        for choice in choices:
            if isinstance(choice, list | tuple):
                yield from self._named(kind, choice)
            elif isinstance(choice, str) and choice != "auto":
                with suppress(LookupError):
                    component = find(kind, choice)
                    self._meet(component.plugin.target.partition(":")[0])
                    yield component.prototype

    def _meet(self, module: str) -> str:
        package = module.partition(".")[0]
        self.packages.add(package)
        return package


def _is_imported(module: str) -> bool:
    return module != "__main__" and not is_library(module.partition(".")[0])


def _state(value: Any) -> Any:
    """Return the function that a method or a decorator wraps, or else what pickling keeps."""
    for name in ("__func__", "__wrapped__", "fget", "func"):
        if hasattr(type(value), "__get__") and hasattr(value, name):
            return [getattr(value, each, None) for each in (name, "__self__", "args", "keywords")]
    if isinstance(value, Mapping):
        return dict(value)
    try:
        reduced = value.__reduce_ex__(4)
    except TypeError:  # Such as a lock, which has nothing to compare.
        return getattr(value, "__dict__", None)
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]
