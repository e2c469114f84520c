"""Keep each fold's score on disk, under a key of all that it depends on."""

from collections.abc import Callable
from functools import cache

import attrs
import joblib

from recla_core.comparison.fingerprints import Fingerprint
from recla_core.comparison.packages import ALWAYS_USED, contents
from recla_core.comparison.scoring import Score
from recla_core.files import FilePath


class ScoreCache:
    """A joblib cache, read and written by the main process, so workers need no shared disk.

    Code counts both as it is loaded and as it is on disk: either can change without the other.
    """

    def __init__(self, folder: FilePath) -> None:
        self._entry = joblib.Memory(str(folder), verbose=0).cache(_entry, ignore=["fields"])
        self._contents: Callable[[str], str] = cache(contents)

    def key(self, table: Fingerprint, method: Fingerprint) -> str | None:
        """Return the key of a method on a table, or None if a change to one could go unseen."""
        if table.digest is None or method.digest is None:
            return None
        packages = sorted(ALWAYS_USED | table.packages | method.packages)
        return joblib.hash([table.digest, method.digest, *map(self._contents, packages)])

    def read(self, key: str, fold: int) -> Score | None:
        """Return the stored score, if there is one."""
        try:
            return Score(**self._entry(key, fold))
        except KeyError:
            return None

    def write(self, key: str, fold: int, score: Score) -> None:
        """Store a score."""
        self._entry(key, fold, attrs.asdict(score))


def _entry(key: str, fold: int, fields: dict | None = None) -> dict:
    if fields is None:
        raise KeyError(key)
    return fields
