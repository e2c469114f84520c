"""Turn our objects into records of plain data, and back."""

import copy
import inspect
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import Any

import attrs
from sklearn import config_context
from sklearn.base import BaseEstimator

from recla_core.explaining.explainer import Explains, reference_to_share
from recla_core.model_files.layouts import LAYOUTS

ROUTED = "with_metadata_requests"
_REQUESTS = "_metadata_request"
_NAME_OF = {layout.path: name for name, layout in LAYOUTS.items()}


@attrs.frozen
class Record:
    """A type's name in the format, and its `parameters`, `fitted` values and `attached` ones."""

    name: str
    content: dict[str, Any]

    def __reduce__(self) -> tuple[type, tuple[str, dict[str, Any]]]:
        return Record, (self.name, self.content)


def to_records(value: Any, done: dict[int, tuple[Any, Any]]) -> Any:
    """Return a copy with a record in place of each object of ours, at any depth."""
    if id(value) not in done:
        done[id(value)] = value, value  # Holding it keeps its id from being used again.
        done[id(value)] = value, _converted(value, done)
    return done[id(value)][1]


def from_record(name: str, content: dict[str, Any]) -> Any:
    """Build the object that a record stands for. A parameter that it lacks gets its default."""
    if name == ROUTED:
        return _with_requests(**content)
    layout, kind = LAYOUTS[name], definition(name)
    if not isinstance(kind, type):
        return kind
    fields = {layout.attributes[key]: each for key, each in content.get("fitted", {}).items()}
    if not issubclass(kind, BaseEstimator):
        return kind(**content.get("parameters", {}), **fields)
    estimator = kind(**content["parameters"])
    vars(estimator).update(content.get("attached", {}) | fields)
    return estimator


def definition(name: str) -> Any:
    """Return the class or the function that a name in the format stands for."""
    module, _, member = LAYOUTS[name].path.rpartition(".")
    return getattr(import_module(module), member)


def _converted(value: Any, done: dict[int, tuple[Any, Any]]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(to_records(each, done) for each in value)
    if type(value) is dict:
        return {key: to_records(each, done) for key, each in value.items()}
    if inspect.isfunction(value):
        name = _NAME_OF.get(f"{value.__module__}.{value.__name__}")
        return value if name is None else Record(name, {})
    if isinstance(value, type) or not (isinstance(value, BaseEstimator) or attrs.has(type(value))):
        return value
    state = dict(_attributes(value))
    if isinstance(value, Explains) and value.reference_:
        state["reference_"] = reference_to_share(value)
    has_requests = state.pop(_REQUESTS, None) is not None
    stored = _stored(value, {key: to_records(each, done) for key, each in state.items()})
    if has_requests:  # scikit-learn keeps them in a private class that points back to its owner.
        return Record(ROUTED, {"estimator": stored, "requests": _requests(value)})
    return stored


def _attributes(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield an object's attributes, without those that it only caches."""
    if attrs.has(type(value)):
        yield from attrs.asdict(value, recurse=False).items()
    else:
        for key, each in vars(value).items():
            if not isinstance(getattr(type(value), key, None), cached_property):
                yield key, each


def _stored(value: Any, state: dict[str, Any]) -> Any:
    name = _NAME_OF.get(f"{type(value).__module__}.{type(value).__name__}")
    if name is None:  # Someone else's, which may still hold something of ours.
        twin = copy.copy(value)
        getattr(twin, "__dict__", {}).pop(_REQUESTS, None)
        for key, each in state.items():
            object.__setattr__(twin, key, each)
        return twin
    names = LAYOUTS[name].attributes
    fitted = {key: state.pop(attribute) for key, attribute in names.items() if attribute in state}
    options = inspect.signature(type(value)).parameters if LAYOUTS[name].has_options else ()
    parameters = {key: state.pop(key) for key in options if key in state}
    content = {"parameters": parameters, "fitted": fitted, "attached": state}
    return Record(name, {k: each for k, each in content.items() if each or k == "parameters"})


def _requests(estimator: Any) -> dict[str, dict[str, Any]]:
    routing = getattr(estimator, _REQUESTS)
    setters = [name for name in dir(type(estimator)) if name.startswith("set_")]
    methods = [name[4:-8] for name in setters if name.endswith("_request")]
    return {method: dict(getattr(routing, method).requests) for method in methods}


def _with_requests(estimator: Any, requests: dict[str, dict[str, Any]]) -> Any:
    with config_context(enable_metadata_routing=True):
        for method, wishes in requests.items():
            getattr(estimator, f"set_{method}_request")(**wishes)
    return estimator
