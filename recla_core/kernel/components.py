"""Turn a parameter that holds a name, an object or a list into components ready to run."""

import copy
import inspect
from collections.abc import Callable
from numbers import Integral
from typing import Any

import attrs

from recla_core.kernel.registry import get, imported_components

AUTO = {"splitter": ["ep", "ew", "km"], "search": ["vni", "ini"]}
CONTRACTS = {
    "splitter": ("__call__", "a callable (y, n_intervals) -> cuts"),
    "search": ("__call__", "a callable (task) -> None"),
    "evaluator": ("split", "a number of folds or a scikit-learn cross-validation splitter"),
    "learner": ("fit", "a scikit-learn classifier"),
}


def resolve(kind: str, choice: Any) -> Any:
    """Return the component that a name or an object stands for."""
    if kind == "evaluator" and isinstance(choice, Integral):
        return configure(get(kind, "cv"), n_splits=int(choice))
    component = get(kind, choice) if isinstance(choice, str) else choice
    method, expected = CONTRACTS[kind]
    if isinstance(component, type) or not hasattr(component, method):
        raise TypeError(f"The {kind} must be a name or {expected}, not {choice!r}.")
    return component


def resolve_all(kind: str, choice: Any) -> dict[str, Any]:
    """Resolve "auto", one choice or a list of them, keyed by a label for the record."""
    choices: list[Any] = []
    for each in choice if isinstance(choice, list | tuple) else [choice]:
        choices += AUTO.get(kind, [each]) if isinstance(each, str) and each == "auto" else [each]
    if not choices:
        raise ValueError(f"The list given as {kind} is empty. Name at least one.")
    components: dict[str, Any] = {}
    for each in choices:
        name = label(kind, each)
        key = f"{name} #{len(components) + 1}" if name in components else name
        components[key] = resolve(kind, each)
    return components


def label(kind: str, choice: Any) -> str:
    """Name a component for records and messages: as its plugin does, or else by its own name."""
    if isinstance(choice, str):
        return choice
    own_name = getattr(choice, "__name__", type(choice).__name__)
    names = [
        each.name
        for each in imported_components(kind)
        if each.prototype is choice
        or (type(each.prototype) is type(choice) and not inspect.isroutine(choice))
    ]
    # A class from another library, such as Pipeline, says nothing about which plugin is meant.
    borrowed = type(choice).__module__.startswith(("sklearn.", "functools"))
    return names[0] if len(names) == 1 and not borrowed else own_name


def configure(component: Any, **options: Any) -> Any:
    """Return a copy of a component with some options changed."""
    if hasattr(component, "set_params"):
        return copy.deepcopy(component).set_params(**options)
    known = _options(component)
    if unknown := options.keys() - known:
        raise ValueError(
            f"{component!r} has no option {min(unknown)!r}. "
            f"It has: {', '.join(sorted(known)) or 'none'}."
        )
    if attrs.has(type(component)):
        return attrs.evolve(component, **options)
    changed = copy.copy(component)
    vars(changed).update(options)
    return changed


def configure_named(kind: str, choice: Any, options: dict[str, Any]) -> Any:
    """Apply `options` to a name or an object, or to those in a list that have them."""
    components = list(resolve_all(kind, choice).values())
    if len(components) == 1:
        return configure(components[0], **options)
    unknown = options.keys() - set().union(*map(_options, components))
    return [
        configure(each, **{name: options[name] for name in own | unknown})
        if (own := options.keys() & _options(each)) | unknown
        else each
        for each in components
    ]


def _options(component: Any) -> set[str]:
    if hasattr(component, "get_params"):
        return set(component.get_params())
    return set() if inspect.isroutine(component) else accepted(type(component))


def seeded(component: Any, seed: int) -> Any:
    """Return a copy in which every ``random_state`` left at None is `seed`."""
    if hasattr(component, "get_params"):
        unset = [
            name
            for name, value in component.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return configure(component, **dict.fromkeys(unset, seed))
    if getattr(component, "random_state", seed) is None and "random_state" in accepted(
        type(component)
    ):
        return configure(component, random_state=seed)
    return copy.deepcopy(component)


def accepted(function: Callable[..., Any]) -> set[str]:
    """Return the parameters that a callable names. A catch-all ``**kwargs`` names none."""
    return {
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
