"""Writing, replacing, rebuilding and going through many hits, on both indexes."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipelines.errors import ServiceError
from search.index import open_index
from search.query import Query
from tests.search.made_up import analysed, discarded, relation

BINDS = [relation("interaction", 0, 1)]


@pytest.fixture
def found(small_lexicon):
    return lambda index, *words, **options: [
        hit.paper.id for hit in index.scan(Query(*words, **options), small_lexicon)
    ]


def test_before_the_first_write_everything_is_empty(index, found, small_lexicon):
    assert (index.identity(), index.count(), index.get("1"), found(index, pair=("FT", "CO"))) == (None, 0, None, [])
    assert index.search(Query("cold", topic="flowering"), small_lexicon).total == 0
    assert index.names("f", 5) == []
    index.write([])
    assert index.identity() and found(index, topic="flowering", entities=["FT"]) == []


def test_a_write_replaces_a_paper_whole_and_is_safe_to_repeat(index, found):
    first = analysed(1, "[FT] binds [CO]", relations=BINDS)
    index.write([first, first])
    identity = index.identity()
    index.write([first])
    assert (index.count(), index.get("1"), found(index, pair=("FT", "CO"), relation="interaction")) == (1, first, ["1"])
    index.write([analysed(1, "[FT] and [CO], revised")])
    assert (found(index, "revised"), found(index, "binds")) == (["1"], [])
    assert found(index, pair=("FT", "CO"), relation="interaction") == []
    index.write([], ["1", "never there"])
    assert (index.count(), index.identity()) == (0, identity)


def test_a_bad_paper_is_refused_and_the_rest_go_in(index):
    dangling = analysed(2, "[FT] alone", relations=BINDS)
    refused = index.write([discarded("9" * 600, "Long"), dangling, discarded(3, "Half \ud800"), discarded(4, "Fine")])
    assert (sorted(refused), index.count()) == (["2", "3", "9" * 600], 1)


def test_a_rebuild_is_swapped_in_only_if_it_ends_well(index, found):
    index.write([analysed(1, "Old")])
    identity = index.identity()
    with pytest.raises(RuntimeError), index.rebuild() as fresh:
        fresh.write([analysed(2, "Lost")])
        raise RuntimeError
    assert (found(index), index.identity()) == (["1"], identity)
    with index.rebuild() as fresh:
        fresh.write([analysed(3, "New")])
        assert (found(index), fresh.count()) == (["1"], 1)
    index.write([analysed(4, "Newer")])
    assert found(index) == ["4", "3"]
    assert index.identity() not in (None, identity)


def test_pages_and_scans_agree_when_few_of_the_best_sentences_match(index, found, small_lexicon):
    def paper(number):
        scores = {0: {"flowering": 0.05 + number / 5_000}, 1: {"flowering": 0.99}}
        return analysed(number, f"[FT] {'early' if number < 2_100 else 'late'}", "Other.", scores=scores)

    index.write(map(paper, range(1, 2_800)))
    options = {"words": "early", "entities": ["FT"], "topic": "flowering"}
    assert found(index, **options) == [str(number) for number in range(2_099, 0, -1)]
    page = index.search(Query(**options, offset=5, limit=2), small_lexicon)
    assert (page.total, [hit.paper.id for hit in page.hits]) == (2_099, ["2094", "2093"])


def test_threads_read_whole_commits_while_another_writes_and_rebuilds(index, found):
    def write():
        for number in range(6):
            papers = [analysed(pmid, f"Round {number}") for pmid in (1, 2)]
            index.write(papers)
            if number % 3 == 0:
                with index.rebuild() as fresh:
                    fresh.write(papers)

    index.write([analysed(1, "Round"), analysed(2, "Round")])
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        while not writing.done():
            assert sorted(found(index, "round")) == ["1", "2"]
        writing.result()


WRITER = """
import itertools, pathlib, sys
from search.index import open_index
from tests.search.made_up import analysed
index = open_index(pathlib.Path(sys.argv[1]))
for batch in itertools.count():
    index.write(analysed(batch * 50 + number, "[FT] and [CO]") for number in range(50))
    print(batch, flush=True)
"""


def test_the_embedded_index_keeps_what_a_killed_writer_had_written(tmp_path, pytestconfig):
    index = open_index(tmp_path)
    command = [sys.executable, "-c", WRITER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as writer:
        for batches in (1, 2, 3):
            writer.stdout.readline()
            assert index.count() >= 50 * batches
        writer.send_signal(signal.SIGKILL)
    count = index.count()
    index.write([discarded("after", "The kill")])
    assert (count % 50, index.count()) == (0, count + 1)


def test_a_deleted_embedded_index_is_made_anew_and_a_damaged_one_names_the_fix(tmp_path, found):
    index = open_index(tmp_path / "index")
    index.write([analysed(1, "Old")])
    identity = index.identity()
    shutil.rmtree(tmp_path / "index")
    assert (index.identity(), index.count()) == (None, 0)
    index.write([analysed(2, "New")])
    assert found(index) == ["2"] and index.identity() != identity
    next(tmp_path.glob("index/*/papers/meta.json")).write_text("damaged")
    with pytest.raises(ServiceError, match="litwatch reindex"):
        index.count()
    with index.rebuild() as fresh:
        fresh.write([analysed(3, "Mended")])
    assert found(index) == ["3"]
