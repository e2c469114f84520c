"""Write files whole or not at all, and refuse archives that unpack to too much."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

FilePath = str | os.PathLike[str]
MAX_UNPACKED_BYTES = 4 * 10**9


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once the block ends without an error."""
    if Path(path).exists() and not Path(path).is_file():
        with open(path, "wb") as device:  # A pipe or a device must not be replaced.
            yield device
        return
    final = Path(path).resolve()
    check_folder(path)
    draft = final.with_name(f".{final.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb") as file:
            if final.exists():
                shutil.copymode(final, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, final)
    finally:
        draft.unlink(missing_ok=True)


def check_folder(path: FilePath) -> None:
    """Refuse an output whose folder doesn't exist."""
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"Can't write {path}: there is no folder {Path(path).parent}.")


def check_size(n_bytes: int, path: FilePath) -> None:
    """Refuse a file whose content is past the limit."""
    if n_bytes > MAX_UNPACKED_BYTES:
        raise ValueError(
            f"{path} unpacks to {n_bytes / 1e9:,.1f} GB; "
            f"the limit is {MAX_UNPACKED_BYTES / 1e9:g} GB."
        )


def check_archive(archive: ZipFile, path: FilePath) -> None:
    """Refuse a zip archive by the sizes that it declares, without unpacking it."""
    check_size(sum(member.file_size for member in archive.infolist()), path)
