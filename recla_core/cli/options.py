"""Components with options on the command line, as in ``--learner knn,n_neighbors=9``."""

import ast
import re
from typing import Any

from recla_core.hooks.components import Kinds, configure, resolve

METAVAR = "NAME[,OPTION=VALUE]"

_BEFORE_OPTION = re.compile(r",\s*(?=\w+\s*=)")  # Not the commas in a value such as (64,32).
_WORDS = {"true": True, "false": False, "none": None}


def component(kind: Kinds, text: str) -> Any:
    """Return a plain name as it is, and a name with options as the configured object.

    Examples
    --------
    >>> component("learner", "knn,n_neighbors=9,scaling=minmax")
    NearestNeighbours(n_neighbors=9, scaling='minmax')
    """
    name, options = parse(text)
    return configure(resolve(kind, name), **options) if options else name


def parse(text: str) -> tuple[str, dict[str, Any]]:
    """Split ``NAME,OPTION=VALUE,...``. A value is read as Python reads it, or else is text.

    Examples
    --------
    >>> parse("mlp,hidden_layer_sizes=(64,32),labels=hard")
    ('mlp', {'hidden_layer_sizes': (64, 32), 'labels': 'hard'})
    """
    name, *settings = _BEFORE_OPTION.split(text.strip())
    pairs = [[part.strip() for part in each.split("=", 1)] for each in settings]
    options = {option: _value(value) for option, value in pairs}
    if re.search("[,=]", name) or "" in options.values():
        raise ValueError(f"{text!r} is not a name with options. Write it as knn,n_neighbors=9.")
    if len(options) < len(pairs):
        raise ValueError(f"{text!r} sets an option twice. Repeat the whole flag for each value.")
    return name, options


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return _WORDS.get(text.lower(), text)
