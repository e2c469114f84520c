"""Open a table file by its extension."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from recla_core.files import FilePath
from recla_core.tables.arff import arff_sheet
from recla_core.tables.delimited import delimited_sheet
from recla_core.tables.options import Options
from recla_core.tables.parquet import parquet_sheet
from recla_core.tables.sheet import Sheet
from recla_core.tables.workbooks import worksheets

_OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def open_sheets(
    path: FilePath, options: Options, wanted: Sequence[str]
) -> Iterator[Iterator[Sheet]]:
    """Yield the grids of cells in which the table might be. Only a workbook has several."""
    name = Path(Path(path).name.lower())
    if not Path(path).exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if name.suffix in (".zip", ".numbers"):
        raise ValueError(f"Can't read {path}. Unpack its table, or export it as CSV.")
    if name.suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        with closing(worksheets(path, options.sheet)) as sheets:
            yield sheets
    elif name.suffix in (".parquet", ".pq"):
        yield iter([parquet_sheet(path)])
    elif (Path(name.stem) if name.suffix in _OPENERS else name).suffix == ".arff":
        with _open_text(path, options.encoding, "surrogateescape") as file:
            yield iter([arff_sheet(file)])
    else:
        with _open_text(path, options.encoding, "strict") as file:
            yield iter([delimited_sheet(file, options.separator, wanted)])


@contextmanager
def _open_text(path: FilePath, encoding: str, errors: str) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    with opener(path, "rt", encoding=codec, errors=errors) as file:
        try:
            yield file
        except UnicodeError as error:
            raise ValueError(
                f"{path} isn't {encoding} text ({error}). Save it as UTF-8, or name its encoding, "
                "such as --encoding cp1252 or --encoding utf-16."
            ) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path} is damaged, or can't be read: {error}") from None
