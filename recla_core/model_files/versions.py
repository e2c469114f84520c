"""Which packages a model came from, and how they compare with those installed."""

from collections.abc import Iterable
from importlib import metadata
from typing import Any

from recla_core import __version__
from recla_core.hooks.components import named_components
from recla_core.hooks.registry import OWN_DISTRIBUTION

_KNOWN_MODULES = {"recla", "builtins", "collections", "numpy", "scipy", "sklearn"}


def library_versions() -> dict[str, str]:
    """Return the versions of what every model depends on."""
    others = ("scikit-learn", "numpy", "scipy", "skops")
    return {OWN_DISTRIBUTION: __version__} | {name: metadata.version(name) for name in others}


def plugins_used(model: Any, modules: Iterable[str]) -> dict[str, dict[str, Any]]:
    """List the other packages behind a model, each with the modules of it that the file needs."""
    plugins = {each.plugin for each in named_components(model)}
    used: dict[str, list[str]] = {each.distribution: [] for each in plugins if not each.is_own}
    if foreign := {module.partition(".")[0] for module in modules} - _KNOWN_MODULES:
        owners = metadata.packages_distributions()
        # An editable install doesn't list its modules, but its entry point names one.
        for point in metadata.entry_points(group="recla"):
            if point.dist is not None:
                owners = {**owners, point.module.partition(".")[0]: [point.dist.name]}
        for module in sorted(foreign & owners.keys()):
            used.setdefault(owners[module][0].lower().replace("_", "-"), []).append(module)
    return {
        name: {"version": metadata.version(name), "modules": needed}
        for name, needed in used.items()
    }


def installed_version(distribution: str) -> str | None:
    """Return a package's version, without importing it."""
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def changed_versions(manifest: dict[str, Any]) -> list[str]:
    """Name, with their versions, the packages that were different when the file was saved."""
    plugins = {name: each["version"] for name, each in manifest["plugins"].items()}
    now = {name: installed_version(name) for name in plugins} | library_versions()
    saved = manifest["versions"] | plugins
    # In words, since our name on a package index, as pip would read it, is not ours.
    return [
        f"RECLA {version} from its clone" if name == OWN_DISTRIBUTION else f"{name} {version}"
        for name, version in saved.items()
        if now.get(name) != version
    ]
