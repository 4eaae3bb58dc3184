import pytest

from pipelines.readers import read_records


@pytest.fixture
def save(tmp_path):
    def save(content, name="made-up.dat"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """The records of a file with this content. Its name says nothing about its format."""
    return lambda content, name="made-up.dat": list(read_records(save(content, name)))
