"""Digests that change whenever data, an option or a plugin's code does.

A plain pickle won't do: it names a function and leaves its code out. Nor will a plugin's version,
which stays the same while its author edits it.
"""

import dis
import io
import pickle
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import attrs
import joblib
import narwhals as nw
import numpy as np

from recla_core.comparison.packages import is_library
from recla_core.hooks.components import HasComponents, Kinds, named_components
from recla_core.hooks.contracts import implements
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


class Fingerprint(pickle.Pickler):
    """The hash of a pickle that holds code too, and each component that is asked for by name.

    A library's code counts by its name alone.

    Attributes
    ----------
    digest : str or None
        None if the value holds something that can't be pickled.
    packages : set of str
        The top-level packages that the value uses.
    """

    def __init__(self, value: object) -> None:
        super().__init__(stream := io.BytesIO())
        self.fast = True  # No memo, so that equal values give equal bytes, shared or not.
        self.packages: set[str] = set()
        self.digest: str | None = None
        self._kinds: dict[str, Kinds] = {kind: kind for kind in HOOKS}
        self._parts: list[Any] = [value]
        self._places: dict[int, int] = {}
        with suppress(Exception):  # An object's own pickling code can raise anything.
            for part in self._parts:  # It grows as they are met.
                self.dump(self._definition(part) if _is_definition(part) else part)
            self.digest = joblib.hash(stream.getvalue())

    def persistent_id(self, value: Any) -> Any:
        """Return what stands for a value whose own pickle says too little, or varies."""
        if value is None or isinstance(value, str | bytes | int | float | tuple | list):
            return None
        if _is_definition(value):
            return self._place(value)
        if isinstance(value, CodeType):
            return self._code(value)
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return joblib.hash(np.asarray(value))
        if isinstance(value, dict | MappingProxyType):
            self._add_named(value)
            return None if isinstance(value, dict) else list(value.items())
        if isinstance(value, property | cached_property):
            return [getattr(value, name, None) for name in ("fget", "fset", "func")]
        if hasattr(type(value), "__get__") and hasattr(value, "__wrapped__"):
            return type(value), value.__wrapped__, getattr(value, "__self__", None)
        if isinstance(frame := nw.from_native(value, pass_through=True), nw.DataFrame):
            return [(c.name, str(c.dtype), c.to_numpy()) for c in frame.iter_columns()]
        if implements(value, HasComponents):
            self._kinds |= value.component_kinds
        return None

    def _place(self, value: object) -> int:
        """Put a value in line to be pickled once, which ends any cycle."""
        if id(value) not in self._places:
            self._places[id(value)] = len(self._parts)
            self._parts.append(value)
        return self._places[id(value)]

    def _definition(self, value: Any) -> list[Any]:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        closure = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        parts = [module, getattr(value, "__qualname__", ""), closure]
        if is_library(self._meet(module)):
            return parts
        if isinstance(value, FunctionType):
            used = [value.__globals__.get(name) for name in _names(value.__code__)]
            return [
                *parts,
                value.__code__,
                value.__defaults__,
                value.__kwdefaults__,
                vars(value),
                used,
            ]
        if isinstance(value, type):
            own = [item for item in vars(value).items() if item[0] not in _INCIDENTAL]
            return [*parts, value.__bases__, sorted(own)]
        return [*parts, sorted(item for item in vars(value).items() if item[0][:2] != "__")]

    def _code(self, code: CodeType) -> tuple[Any, ...]:
        """Leave out the file and the line numbers, and note what the code loads as it runs."""
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                self._meet(step.argval)
        self._add_named({kind: code.co_consts for kind in HOOKS if kind in code.co_consts})
        return code.co_code, code.co_consts, code.co_names, code.co_varnames

    def _add_named(self, parameters: Mapping[Any, Any]) -> None:
        """Add the components that parameters name, be they an estimator's, a grid or an effort."""
        for key, choice in parameters.items():
            if isinstance(key, str) and (name := key.rpartition("__")[2]) in self._kinds:
                for component in named_components(_Parameter(name, choice, self._kinds)):
                    self._meet(component.plugin.target.partition(":")[0])
                    self._place(component.prototype)

    def _meet(self, module: str) -> str:
        package = module.partition(".")[0]
        self.packages.add(package)
        return package


@attrs.frozen
class _Parameter:
    """One parameter on its own, in the shape of an estimator."""

    name: str
    choice: object
    component_kinds: Mapping[str, Kinds]
    set_params = None

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {self.name: self.choice}


def _is_definition(value: object) -> bool:
    return isinstance(value, FunctionType | type | ModuleType)


def _names(code: CodeType) -> list[str]:
    """Return the names that code, or code inside it, may look up among its globals."""
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names(each))]
