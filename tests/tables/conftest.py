import pytest


@pytest.fixture
def saved(tmp_path):
    """Write text to a file, and return its path."""

    def write(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write
