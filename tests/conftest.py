import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

pytest_plugins = [f"tests.fixtures.{path.stem}" for path in sorted(Path(__file__).parent.glob("fixtures/*.py"))]


@pytest.fixture(scope="session")
def data():
    """The folder of real records and corpora, which is not part of the project."""
    folder = Path(os.environ.get("LITWATCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the corpora: set LITWATCH_DATA to their folder")
    return folder
