"""Find components by name in the packages that declare a ``recla`` entry point."""

import copy
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import attrs
import pluggy

from recla_core.hooks import specs
from recla_core.hooks.specs import HOOKS

OWN_DISTRIBUTION = "recla"


@attrs.frozen
class Plugin:
    """One entry point: its distribution, that distribution's version, and what it points to."""

    distribution: str
    version: str
    target: str

    @property
    def is_own(self) -> bool:
        """Whether it ships with RECLA."""
        return self.distribution == OWN_DISTRIBUTION


@attrs.frozen
class Component:
    """A component, as a plugin offers it."""

    kind: str
    name: str
    plugin: Plugin
    prototype: Any = attrs.field(repr=False, eq=False)

    @property
    def full_name(self) -> str:
        """The name that no other package can take: ``distribution:name``."""
        return f"{self.plugin.distribution}:{self.name}"


@attrs.frozen
class Failure:
    """A plugin that could not be loaded, and why."""

    plugin: Plugin
    reason: str

    def __str__(self) -> str:
        return f"{self.plugin.distribution} ({self.plugin.target}): {self.reason}"


def installed() -> tuple[list[Component], list[Failure]]:
    """Load every plugin.

    Returns
    -------
    components : list of Component
        Each has `kind`, `name` and `plugin`, which has `distribution` and `version`.
    failures : list of Failure
        Each has `plugin` and `reason`.
    """
    return _collect(_plugins(), HOOKS)


def available(kind: str) -> list[str]:
    """List the names that `get` accepts.

    Parameters
    ----------
    kind : {"splitter", "search", "evaluator", "learner", "regressor", "decoder", "effort"}

    Returns
    -------
    list of str
        Sorted. A name that two packages offer appears as ``distribution:name``.
    """
    components, _ = _collect(_plugins(), [kind])
    names = [each.name for each in components]
    return sorted(
        each.name if names.count(each.name) == 1 or each.plugin.is_own else each.full_name
        for each in components
    )


def get(kind: str, name: str) -> Any:
    """Return a fresh, configurable copy of a component.

    Parameters
    ----------
    kind : {"splitter", "search", "evaluator", "learner", "regressor", "decoder", "effort"}
    name : str
        A name from `available`, or ``distribution:name``.

    Returns
    -------
    object
        The component. Changing it affects no other copy.

    Raises
    ------
    LookupError
        If no package offers the name, or several do.

    Examples
    --------
    >>> get("learner", "knn").set_params(n_neighbors=9).n_neighbors
    9
    """
    return copy.deepcopy(find(kind, name).prototype)


def find(kind: str, name: str) -> Component:
    """Look a name up. Built-in names are reserved, so they load no other package."""
    own = [plugin for plugin in _plugins() if plugin.is_own]
    distribution, _, short_name = name.rpartition(":")
    for plugins in (own, _plugins()):
        components, failures = _collect(plugins, [kind])
        matches = [
            each
            for each in components
            if each.name == short_name
            and _normalise(distribution) in ("", each.plugin.distribution)
        ]
        if len(matches) == 1:
            return matches[0]
    if matches:
        choices = " or ".join(sorted(repr(each.full_name) for each in matches))
        raise LookupError(f"Several packages offer a {kind} named {name!r}. Ask for {choices}.")
    broken = "".join(f"\nA plugin failed to load: {failure}" for failure in failures)
    raise LookupError(
        f"No {kind} is named {name!r}. Installed: {', '.join(available(kind))}.{broken}"
    )


def imported_components(kind: str) -> list[Component]:
    """List the components of the plugins that are imported already."""
    plugins = [each for each in _plugins() if each.target.partition(":")[0] in sys.modules]
    return _collect(plugins, [kind])[0]


def _normalise(distribution: str) -> str:
    return distribution.lower().replace("_", "-").replace(".", "-")


@cache
def _plugins() -> dict[Plugin, Any]:
    return {
        Plugin(_normalise(point.dist.name), point.dist.version, point.value): point
        for point in entry_points(group="recla")
        if point.dist is not None
    }


def _collect(
    plugins: Iterable[Plugin], kinds: Iterable[str]
) -> tuple[list[Component], list[Failure]]:
    components: list[Component] = []
    failures: list[Failure] = []
    for kind in kinds:
        if kind not in HOOKS:
            raise LookupError(f"{kind!r} is not a kind of component. Use {', '.join(HOOKS)}.")
        for plugin in plugins:
            offer = _offer(plugin, kind)
            if not isinstance(offer, Failure):
                components += offer
            elif offer not in failures:
                failures.append(offer)
    return components, failures


@cache
def _offer(plugin: Plugin, kind: str) -> list[Component] | Failure:
    # A manager of its own for each plugin, so that one broken package can't hide the others.
    try:
        manager = pluggy.PluginManager("recla")
        manager.add_hookspecs(specs)
        manager.register(_plugins()[plugin].load())
        manager.check_pending()
        if not any(getattr(manager.hook, hook).get_hookimpls() for hook in HOOKS.values()):
            raise TypeError("it has no hook; mark each with @recla_core.hookimpl")
        offered: Any = next(iter(getattr(manager.hook, HOOKS[kind])()), {})
        if not isinstance(offered, Mapping) or not all(isinstance(key, str) for key in offered):
            raise TypeError(f"{HOOKS[kind]} must return a mapping from name to {kind}")
        return [
            Component(kind, name, plugin, value() if isinstance(value, type) else value)
            for name, value in offered.items()
        ]
    except (Exception, SystemExit) as error:
        return Failure(plugin, f"{type(error).__name__}: {error}")
