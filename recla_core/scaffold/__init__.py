"""Write a small, complete plugin package."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from recla_core import __version__
from recla_core.files import FilePath
from recla_core.hooks.registry import OWN_DISTRIBUTION, installed
from recla_core.hooks.specs import KINDS

__all__ = ["new_plugin"]

_NAME = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*")
MAX_NAME_LENGTH = 40
# "auto" means the defaults, and the others would shadow recla_core and recla_builtin.
_RESERVED = {"auto", "core", "builtin"}


class _Use(NamedTuple):
    """What a kind's template requires, and how its README and tests put it to work."""

    requires: list[str]
    comparing: str
    model: str = 'ReclaRegressor($kind="$name")'


_USES = {
    "splitter": _Use(["numpy"], "--splitter $name --splitter ep"),
    "search": _Use(["attrs"], "--search $name --search vni"),
    "evaluator": _Use(["attrs", "numpy", "scikit-learn"], "--evaluator $name --evaluator cv"),
    "learner": _Use(["numpy", "scikit-learn", "scipy"], "--learner $name --learner tree"),
    "regressor": _Use(
        ["numpy", "scikit-learn"],
        "--baseline $name --baseline ridge",
        'ReclaEnsemble(effort="fast", centres=["$name"])',
    ),
    "decoder": _Use(["numpy"], "--decoder $name --decoder uniform --metric nll --metric crps"),
}


def new_plugin(name: str, kind: str = "splitter", folder: FilePath | None = None) -> list[Path]:
    """Write a package with a working component, its entry point, tests and a README.

    Parameters
    ----------
    name : str
        The component's name, such as ``log_width``.
    kind : {"splitter", "search", "evaluator", "learner", "regressor", "decoder"}
        By default, a splitter.
    folder : path, optional
        Where pyproject.toml goes. By default, ``recla-NAME``.

    Returns
    -------
    list of Path
        The files, with pyproject.toml first.

    Raises
    ------
    FileExistsError
        If one of the files is there already. Nothing is written.
    """
    _check_name(name, kind)
    module, distribution = f"recla_{name}".replace("-", "_"), f"recla-{name}".replace("_", "-")
    root = Path(distribution if folder is None else folder)
    templates = {
        root / "pyproject.toml": "pyproject",
        root / "README.md": "readme",
        root / "src" / module / "__init__.py": kind,
        root / "tests" / f"test_{module}.py": "tests",
    }
    for path in templates:
        _check_free(path)
    use = _USES[kind]
    fields = {
        "name": name,
        "kind": kind,
        "module": module,
        "distribution": distribution,
        "requires": ", ".join(f'"{each}"' for each in [*use.requires, f"recla>={__version__}"]),
        "estimator": use.model.partition("(")[0],
    }
    fields |= {
        key: Template(getattr(use, key)).substitute(fields) for key in ("comparing", "model")
    }
    for path, template in templates.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "x", encoding="utf-8") as file:
            file.write(_fill(template, fields))
    return list(templates)


def _fill(template: str, fields: dict[str, str]) -> str:
    text = (files(__name__) / "templates" / f"{template}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(fields)


def _check_name(name: str, kind: str) -> None:
    if kind not in KINDS:
        raise LookupError(f"{kind!r} is not a kind of component. Use {', '.join(KINDS)}.")
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            f"{name!r} is not a valid name. Use up to {MAX_NAME_LENGTH} lower-case letters and "
            "digits, starting with a letter, with _ or - between words, as in 'log_width'."
        )
    own = [each for each in installed()[0] if each.plugin.distribution == OWN_DISTRIBUTION]
    if name in _RESERVED or name in {each.name for each in own if each.kind == kind}:
        raise ValueError(f"RECLA itself uses the name {name!r}. Choose another.")


def _check_free(path: Path) -> None:
    blocked = [each for each in path.parents if each.exists() and not each.is_dir()]
    if blocked or path.exists() or path.is_symlink():
        raise FileExistsError(
            f"{[*blocked, path][0]} already exists, so nothing was written. Choose another folder."
        )
