"""Write a small, complete plugin package."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from recla_core import __version__
from recla_core.files import FilePath
from recla_core.hooks.registry import OWN_DISTRIBUTION, installed
from recla_core.hooks.specs import KINDS

__all__ = ["new_plugin"]

_NAME = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*")
MAX_NAME_LENGTH = 40
# "auto" means the defaults, and the others would shadow recla_core and recla_builtin.
_RESERVED = {"auto", "core", "builtin"}
_RIVALS = {"splitter": "ep", "search": "vni", "evaluator": "cv", "learner": "tree"}
_REQUIRES = {
    "splitter": ["numpy"],
    "search": ["attrs"],
    "evaluator": ["attrs", "numpy", "scikit-learn"],
    "learner": ["numpy", "scikit-learn", "scipy"],
}


def new_plugin(name: str, kind: str = "splitter", folder: FilePath | None = None) -> list[Path]:
    """Write a package with a working component, its entry point, tests and a README.

    Parameters
    ----------
    name : str
        The component's name, such as ``log_width``.
    kind : {"splitter", "search", "evaluator", "learner"}, default="splitter"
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
    fields = {
        "name": name,
        "kind": kind,
        "module": module,
        "distribution": distribution,
        "requires": ", ".join(f'"{each}"' for each in [*_REQUIRES[kind], f"recla>={__version__}"]),
        "rival": _RIVALS[kind],
    }
    comparing = "comparing_evaluators" if kind == "evaluator" else "comparing"
    fields["comparing"] = _fill(comparing, fields).rstrip()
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
