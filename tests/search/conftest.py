import pytest

from pipelines.lexicons import lexicon
from pipelines.lexicons.table import SUFFIX, write_table
from tests.search.made_up import ENTRIES


@pytest.fixture(scope="session")
def small_lexicon(tmp_path_factory):
    """Only the made-up papers' entities, so that no update of the shipped lexicon moves a result."""
    folder = tmp_path_factory.mktemp("lexicon")
    write_table(folder / f"small{SUFFIX}", ENTRIES, "made up")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexicon, "SHIPPED", folder)
        return lexicon.Lexicon()
