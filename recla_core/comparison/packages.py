"""Where an imported package comes from, and what identifies its code."""

import platform
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

import joblib

OWN = {"recla_core", "recla_builtin"}
ALWAYS_USED = {*OWN, "numpy", "scipy", "sklearn"}


@cache
def is_library(package: str) -> bool:
    """Say whether a package changes only by being installed again. A plugin never counts."""
    if package in OWN or package in sys.stdlib_module_names:
        return True
    folders = {part for place in _places(package) for part in place.parts}
    return package not in _plugins() and bool(folders & {"site-packages", "dist-packages"})


def versions(packages: Iterable[str]) -> dict[str, str]:
    """Return the versions of Python and of the distributions behind `packages`."""
    names = {name for each in ALWAYS_USED.union(packages) for name in _distributions(each)}
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in sorted(names)}


def contents(package: str) -> str:
    """Digest a package's modules as they are on disk now."""
    if package in sys.stdlib_module_names:
        return platform.python_version()
    if is_library(package) and package not in OWN and _distributions(package):
        # RECORD has a digest of each file, which saves reading a hundred megabytes.
        found = map(metadata.distribution, _distributions(package))
        return joblib.hash([(each.version, each.read_text("RECORD")) for each in found])
    files = [f for place in _places(package) for f in (place, *sorted(place.rglob("*")))]
    suffixes = (".py", *EXTENSION_SUFFIXES)
    return joblib.hash([f.read_bytes() for f in files if f.name.endswith(suffixes) and f.is_file()])


def _places(package: str) -> list[Path]:
    try:
        spec = None if package == "__main__" else find_spec(package)
    except ValueError:  # A module that was made in memory.
        spec = None
    if spec is None:
        return []
    return [Path(each) for each in spec.submodule_search_locations or [spec.origin or ""] if each]


def _distributions(package: str) -> list[str]:
    return _plugins().get(package) or _installed().get(package, [])


@cache
def _plugins() -> dict[str, list[str]]:
    points = metadata.entry_points(group="recla")
    return {each.module.partition(".")[0]: [each.dist.name] for each in points if each.dist}


@cache
def _installed() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
