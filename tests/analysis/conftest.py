import pytest

from support.matches import read_seasons


@pytest.fixture
def read(tmp_path):
    """The one season of a file with this content."""

    def read(content, **options):
        (tmp_path / "mine.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_seasons(tmp_path / "mine.csv", single=True, **options)[0]

    return read
