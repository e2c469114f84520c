"""Turn a parameter that holds a name, an object or a list into components ready to run."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from numbers import Integral
from typing import Any, ClassVar, Protocol

import attrs

from recla_core.hooks.contracts import Configurable, implements
from recla_core.hooks.registry import Component, available, find, get, imported_components
from recla_core.hooks.specs import KINDS

AUTO = {"splitter": ["ep", "ew", "km"], "search": ["vni", "ini"]}

Kinds = str | tuple[str, ...]
"""A kind, or several for a parameter that takes any of them."""


class HasComponents(Protocol):
    """An estimator that declares which of its parameters are components, and of what kinds."""

    component_kinds: ClassVar[Mapping[str, Kinds]]


def resolve(kind: Kinds, choice: Any) -> Any:
    """Return the component that a name or an object stands for."""
    if kind == "evaluator" and isinstance(choice, Integral):
        return configure(get("evaluator", "cv"), n_splits=int(choice))
    component = get(_kind_of(choice, kind), choice) if isinstance(choice, str) else choice
    specs = [KINDS[each] for each in _listed(kind)]
    if isinstance(component, type) or not any(implements(component, s.contract) for s in specs):
        expected = " or ".join(spec.expected for spec in specs)
        raise TypeError(f"The {_listed(kind)[0]} must be a name or {expected}, not {choice!r}.")
    return component


def resolve_all(kind: Kinds, choice: Any, may_be_empty: bool = False) -> dict[str, Any]:
    """Resolve "auto", one choice or a list of them, keyed by a label for the record."""
    first = _listed(kind)[0]
    choices: list[Any] = []
    for each in _listed(choice):
        choices += AUTO.get(first, [each]) if isinstance(each, str) and each == "auto" else [each]
    if not (choices or may_be_empty):
        raise ValueError(f"The list given as {first} is empty. Name at least one.")
    components: dict[str, Any] = {}
    for each in choices:
        name = label(first, each)
        key = f"{name} #{len(components) + 1}" if name in components else name
        components[key] = resolve(kind, each)
    return components


def named_components(estimator: object) -> Iterator[Component]:
    """Yield each installed component that an estimator, or one inside it, asks for by name."""
    if isinstance(estimator, list | tuple):
        for each in estimator:
            yield from named_components(each)
    elif implements(estimator, Configurable) and not isinstance(estimator, type):
        declared = estimator.component_kinds if implements(estimator, HasComponents) else {}
        for parameter, value in estimator.get_params(deep=False).items():
            yield from named_components(value)
            for name in _listed(value) if parameter in declared else ():
                if isinstance(name, str) and name != "auto":
                    with suppress(LookupError):
                        yield (found := find(_kind_of(name, declared[parameter]), name))
                        yield from named_components(found.prototype)


def label(kind: str, choice: Any) -> str:
    """Name a component for records and messages: as its plugin does, or else by its own name."""
    if isinstance(choice, str):
        return choice
    own_name = getattr(choice, "__name__", type(choice).__name__)
    likeness = {
        each.name: _n_equal_options(each.prototype, choice)
        for each in imported_components(kind)
        if each.prototype is choice
        or (type(each.prototype) is type(choice) and not inspect.isroutine(choice))
    }
    names = [name for name, count in likeness.items() if count == max(likeness.values())]
    # A class from another library, such as Pipeline, says nothing about which plugin is meant.
    borrowed = type(choice).__module__.startswith(("sklearn.", "functools"))
    return names[0] if len(names) == 1 and not borrowed else own_name


def configure(component: Any, **options: Any) -> Any:
    """Return a copy of a component with some options changed."""
    if implements(component, Configurable):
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


def configure_named(kind: Kinds, choice: Any, options: dict[str, Any]) -> Any:
    """Apply `options` to a name or an object, or to those in a list that have them."""
    components = list(resolve_all(kind, choice).values())
    unknown = options.keys() - set().union(*map(_options, components))
    changed = [
        configure(each, **{name: options[name] for name in own})
        if (own := options.keys() & _options(each) | unknown)
        else each
        for each in components
    ]
    return changed if isinstance(choice, list | tuple) or len(changed) > 1 else changed[0]


def seeded(component: Any, seed: int) -> Any:
    """Return a copy in which every ``random_state`` left at None is `seed`."""
    if implements(component, Configurable):
        unset = [
            name
            for name, value in component.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return configure(component, **dict.fromkeys(unset, seed))
    if getattr(component, "random_state", seed) is None and "random_state" in _options(component):
        return configure(component, random_state=seed)
    return copy.deepcopy(component)


def accepted(function: Callable[..., Any]) -> set[str]:
    """Return the parameters that a callable names. A catch-all ``**kwargs`` names none."""
    return {
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


def _options(component: Any) -> set[str]:
    if implements(component, Configurable):
        return set(component.get_params())
    return set() if inspect.isroutine(component) else accepted(type(component))


def _n_equal_options(one: Any, other: Any) -> int:
    return sum(
        repr(getattr(one, name, None)) == repr(getattr(other, name, None)) for name in _options(one)
    )


def _kind_of(name: str, kind: Kinds) -> str:
    """Pick among a parameter's kinds. A built-in name wins, so that no plugin can shadow it."""
    if isinstance(kind, str):
        return kind
    found = []
    for each in kind:
        with suppress(LookupError):
            found.append(find(each, name))
    if not found:
        names = ", ".join(other for each in kind for other in available(each))
        raise LookupError(f"No {' or '.join(kind)} is named {name!r}. Installed: {names}.")
    return max(found, key=lambda component: component.plugin.is_own).kind


def _listed(choice: Any) -> list[Any]:
    return list(choice) if isinstance(choice, list | tuple) else [choice]
