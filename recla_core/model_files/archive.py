"""A model file is a skops archive of records, with a manifest beside them."""

import io
import json
import shlex
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from recla_core.files import FilePath, atomic_write, check_archive, check_size
from recla_core.model_files.versions import (
    changed_versions,
    installed_version,
    library_versions,
    plugins_used,
)
from recla_core.text import printable

FORMAT = 2
MANIFEST = "recla.json"
_SCHEMA = "schema.json"
_RECORD = {"__module__": "recla", "__class__": "Record"}

Node = dict[str, Any]
"""One object in skops's description of a model."""


def save(model: Any, path: FilePath) -> None:
    """Write a fitted model to a file that later releases can open.

    An earlier file at `path` stays whole until the new one is complete.

    Parameters
    ----------
    model : estimator
        A fitted `ReclaRegressor`, `ReclaEnsemble` or `ThresholdClassifier`, or a Pipeline with one.
    path : path

    Raises
    ------
    TypeError
        If the model holds something that no file could bring back, such as a lambda.
    """
    import skops.io
    from sklearn.utils.validation import check_is_fitted

    from recla_core.model_files.probe import make_probe
    from recla_core.model_files.records import Record, to_records

    check_is_fitted(model)
    modules = set()

    def to_stable(node: Node) -> Node:
        if _type_of(node) == f"{Record.__module__}.Record":
            return node | _RECORD
        _check_storable(node["__module__"], node["__class__"])
        modules.add(node["__module__"])
        return node

    with ZipFile(io.BytesIO(skops.io.dumps(to_records(model, {})))) as dumped:
        check_size(sum(each.file_size for each in dumped.infolist()), "The model")
        schema = json.dumps(_rewritten(dumped, to_stable))
        manifest = {
            "format": FORMAT,
            "estimator": type(model).__name__,
            "versions": library_versions(),
            "plugins": plugins_used(model, modules),
            "probe": make_probe(model),
        }
        with atomic_write(path) as file:
            _copy(dumped, file, {MANIFEST: json.dumps(manifest), _SCHEMA: schema}, ZIP_DEFLATED)


def load(path: FilePath, trusted: Sequence[str] = ()) -> Any:
    """Read a model that `save` wrote. No code in the file is ever run.

    Parameters
    ----------
    path : path
    trusted : list of str
        Full names of further types to accept, such as a plugin's learner. Those of RECLA and most
        of scikit-learn's need no naming; the error for any other gives the name.

    Returns
    -------
    estimator

    Raises
    ------
    ValueError
        If the file is damaged or of a newer format, or the model no longer predicts what it did.
    TypeError
        If it holds a type that isn't trusted.
    ModuleNotFoundError
        If it needs a plugin that isn't installed.
    """
    from recla_core.model_files import format1, records

    unpacked, types = io.BytesIO(), set()

    def from_stable(node: Node) -> Node:
        types.add(_type_of(node))
        if node.items() >= _RECORD.items():
            return node | {"__module__": records.__name__, "__class__": "from_record"}
        return format1.converting(node) if manifest["format"] == 1 else node

    with open(path, "rb") as file:
        with _damage(path):
            archive = ZipFile(file)
        check_archive(archive, path)
        manifest = _read_manifest(archive, path)
        with _damage(path):
            schema = json.dumps(_rewritten(archive, from_stable))
            _copy(archive, unpacked, {_SCHEMA: schema}, ZIP_STORED)
    _check_plugins(manifest, path)
    builders = [f"{records.__name__}.from_record", f"{format1.__name__}.convert"]
    names = [*builders, *([trusted] if isinstance(trusted, str) else trusted)]
    return _build(unpacked.getvalue(), manifest, types, names, path)


def _check_storable(module: str, name: str) -> None:
    if module != "builtins" and module in sys.modules and not hasattr(sys.modules[module], name):
        raise TypeError(
            f"The model holds {name!r}, which can't be found again by its name. "
            "Define it at the top level of a module, with def or class."
        )


def _type_of(node: Node) -> str:
    return f"{node['__module__']}.{node['__class__']}"


def _rewritten(archive: ZipFile, change: Callable[[Node], Node]) -> Node:
    """Return skops's description of the model, with each node changed after those inside it."""

    def visit(node: Node) -> Node:
        return change(node) if isinstance(node.get("__module__"), str) else node

    return json.loads(archive.read(_SCHEMA), object_hook=visit)


def _copy(source: ZipFile, file: IO[bytes], replaced: dict[str, str], compression: int) -> None:
    with ZipFile(file, "w", compression, compresslevel=1) as target:
        for name in dict.fromkeys([*replaced, *source.namelist()]):
            target.writestr(name, replaced.get(name) or source.read(name))


@contextmanager
def _damage(path: FilePath, changed: Sequence[str] = ()) -> Iterator[None]:
    """Report any failure in the block as a fault of the file, or of the versions if they differ."""
    try:
        yield
    except Exception as error:
        cause = printable(f"{type(error).__name__}: {error}")
        if changed:
            raise ValueError(
                f"{path} is damaged, or needs the versions that it was saved with: "
                f"{printable(', '.join(changed))}. ({cause})"
            ) from error
        raise ValueError(f"{path} is damaged, or isn't a RECLA model file. ({cause})") from error


def _read_manifest(archive: ZipFile, path: FilePath) -> dict[str, Any]:
    with _damage(path):
        manifest = json.loads(archive.read(MANIFEST))
        saved_by = printable(manifest["versions"]["recla"])
        if manifest["format"] <= FORMAT:
            changed_versions(manifest)  # Fails here, as damage, if an entry is malformed.
            return manifest
    raise ValueError(
        f"{path} is in a newer format ({manifest['format']}) than this release reads ({FORMAT}). "
        f"It needs RECLA {saved_by} or later: update your clone, and install from it again."
    )


def _check_plugins(manifest: dict[str, Any], path: FilePath) -> None:
    for name, plugin in manifest["plugins"].items():
        if installed_version(name) is None:
            missing = printable(f"the plugin {name} {plugin['version']}, which isn't installed")
            if plugin.get("modules"):
                raise ModuleNotFoundError(f"{path} needs {missing}. Install it and try again.")
            warnings.warn(
                f"{path} was fitted with {missing}. The model can predict, but can't be refitted.",
                stacklevel=3,
            )


def _build(
    data: bytes, manifest: dict[str, Any], types: set[str], trusted: list[str], path: FilePath
) -> Any:
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    from recla_core.model_files.probe import agrees
    from recla_core.model_files.safety import TRUSTED, UNCHECKED, check_contents

    changed, probe = changed_versions(manifest), manifest.get("probe")
    with _damage(path, changed):
        doubtful = set(skops.io.get_untrusted_types(data=data)) - TRUSTED | types & UNCHECKED
    untrusted = sorted(doubtful - set(trusted))
    if untrusted:
        flags = " ".join(f"--trust {shlex.quote(printable(name))}" for name in untrusted)
        raise TypeError(
            f"{path} holds types that aren't trusted, since they run their own code on what the "
            f"file holds. If you trust them and the file, pass {flags}, or in Python, "
            f"trusted={untrusted}."
        )
    with _damage(path, changed), warnings.catch_warnings():
        if probe:  # It tells more than a comparison of version numbers.
            warnings.simplefilter("ignore", InconsistentVersionWarning)
        model = skops.io.loads(data, trusted=[*TRUSTED, *trusted])
        check_contents(model)
        same = not probe or agrees(model, probe)
    if same:
        return model
    way_out = (
        f"It was saved with {printable(', '.join(changed))}" if changed else "It may be damaged"
    )
    raise ValueError(f"The model in {path} no longer predicts what it did when saved. {way_out}.")
