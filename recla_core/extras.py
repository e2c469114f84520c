"""Optional dependencies."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This feature needs {module.partition('.')[0]}, from the extra recla[{extra}]. "
            f'In your clone of RECLA, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
