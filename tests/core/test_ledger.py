"""All records here are made up."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.ledger import Ledger
from monitor.ledger.database import FORMAT_VERSION
from pipelines.errors import SettingsError
from pipelines.paper import Deletion, Paper, Passage, Unreadable


def pubmed(pmid, title="A made-up title", **fields):
    return Paper(str(pmid), title, pmid=str(pmid), origin="pubmed", **fields)


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "ledger.sqlite")


def store(ledger, *records, watches=("w",), **options):
    return ledger.store(records, watches, source="test", **options)


def settle(ledger):
    for queue in (ledger.to_analyse, ledger.to_index):
        queue.finish_through(queue.last_serial())


def live(ledger):
    ids = [key for batch in ledger.papers.batches(100) for key in batch]
    return ledger.papers.get_many(key for key, fate in ledger.papers.fates(ids).items() if fate.state != "deleted")


def test_a_revision_replaces_and_an_older_one_does_not(ledger):
    store(ledger, pubmed(1, "Old", revised="2020-01-01", mesh=["Mice"]))
    assert store(ledger, pubmed(1, "New", revised="2021-01-01")).revised == 1
    assert store(ledger, pubmed(1, "Old", revised="2020-01-01")).unchanged == 1
    assert ledger.papers.get("1") == pubmed(1, "New", revised="2021-01-01")


def test_only_a_change_of_text_is_analysed_again(ledger):
    store(ledger, pubmed(1))
    settle(ledger)
    store(ledger, pubmed(1, mesh=["Mice"]))
    assert (len(ledger.to_analyse), len(ledger.to_index)) == (0, 1)
    store(ledger, pubmed(1, "Corrected"))
    assert "1" in ledger.to_analyse


def test_a_full_text_outlives_a_revision_and_puts_the_paper_up_for_mail_again(ledger):
    store(ledger, pubmed(1), mail=True)
    ledger.verdicts.weighed_for_mail("w", ["1"])
    store(ledger, Paper("PMC5", "Title in PMC", body=[Passage("Methods.")], pmid="1", origin="pmc"), watches=None)
    store(ledger, pubmed(1, "Revised"))
    assert ledger.papers.get("1").text == "Revised\nMethods."
    assert ledger.db.value("SELECT mail_due FROM verdicts") == 1


def test_decisions_follow_a_file_copy_and_a_preprint_to_the_journal_version(ledger):
    store(ledger, Paper("7", "From Zotero", doi="10.1/journal"))
    store(ledger, Paper("PPR1", "Preprint", doi="10.1101/pre", preprint=True, origin="europepmc"), watches=["v"])
    ledger.decisions.record("w", "7", "relevant", note="mine")
    ledger.decisions.record("v", "PPR1", "irrelevant")
    store(ledger, pubmed(42, "Published", doi="10.1/journal", same_as=["doi:10.1101/pre"]))

    assert [(key, paper.title, paper.preprint) for key, paper in live(ledger).items()] == [("42", "Published", False)]
    decisions = ledger.decisions.of(["42"])["42"]
    assert (decisions["w"].note, decisions["v"].label) == ("mine", "irrelevant")
    assert {ledger.papers.find(name) for name in ("PPR1", "https://doi.org/10.1101/PRE", "PMID: 42")} == {"42"}
    assert "7" in ledger.to_index and "PPR1" in ledger.to_index  # so that the index drops them


def test_two_pmids_with_one_doi_stay_two_papers(ledger):
    store(ledger, pubmed(1, doi="10.1/meeting"), pubmed(2, doi="10.1/meeting"))
    assert store(ledger, pubmed(2, doi="10.1/meeting"), pubmed(1, doi="10.1/meeting")).unchanged == 2
    assert set(live(ledger)) == {"1", "2"}


def test_the_abstracts_of_a_meeting_share_a_doi_and_stay_apart(ledger):
    doi = "10.1/meeting"
    texts = [
        ("Root hairs in rice", "Auxin moves down."),
        ("Thalamic projections", "Tracer was injected."),
        ("Ants", ""),
    ]
    records = [Paper(doi, title, abstract, doi=doi) for title, abstract in texts]
    assert store(ledger, *records).new == 3
    assert store(ledger, *records).unchanged == 3
    assert store(ledger, Paper("9", "ROOT HAIRS IN RICE.", doi=doi)).new == 0


def test_files_that_both_number_from_one_lose_nothing(ledger):
    records = [Paper("1", "Roots grow down"), Paper("1", "Neurons fire often"), pubmed(1, "Enzymes work fast")]
    for record in records:
        store(ledger, record)
    assert store(ledger, *records).unchanged == 3
    assert sorted(paper.title for paper in live(ledger).values()) == sorted(record.title for record in records)
    assert ledger.papers.get(ledger.papers.find("1")).title == "Enzymes work fast"


def test_a_deletion_keeps_decisions_and_only_a_later_record_undoes_it(ledger):
    store(ledger, pubmed(1, revised="2021-01-01"))
    ledger.decisions.record("w", "1", "relevant")
    store(ledger, pubmed(2, revised="2021-06-01"), Deletion("1"), Deletion("3"))
    store(ledger, pubmed(1, revised="2021-01-01"), pubmed(3, revised="2021-01-01"))
    assert set(live(ledger)) == {"2"}
    assert ledger.decisions.counts("w") == {"relevant": 1}
    store(ledger, pubmed(1, revised="2021-07-01"))
    assert set(live(ledger)) == {"1", "2"}


def test_reading_old_files_again_does_not_bury_a_paper_that_came_back(ledger):
    for _ in range(2):
        store(ledger, pubmed(2, revised="2021-06-01"), Deletion("1"))
        store(ledger, pubmed(1, revised="2021-07-01"))
        assert set(live(ledger)) == {"1", "2"}
    store(ledger, pubmed(2, revised="2021-08-01"), Deletion("1"))
    assert set(live(ledger)) == {"2"}


def test_deleting_a_preprints_pmid_leaves_the_journal_version(ledger):
    store(ledger, pubmed(1, preprint=True, same_as=["pmid:2"]), pubmed(2, "Published"), Deletion("1"))
    assert set(live(ledger)) == {"2"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_notice_flags_its_paper_whichever_comes_first(ledger, order):
    for record in [pubmed(1), pubmed(2, notices={"1": "retracted"})][::order]:
        store(ledger, record)
    store(ledger, pubmed(1, "Revised without the flag"))
    assert ledger.papers.get("1").flags == ["retracted"]


def test_an_unreadable_record_is_kept_with_its_reason_until_it_is_read(ledger):
    store(ledger, Unreadable("1", "too deep"))
    assert ledger.papers.failures(9) == [("1", "too deep (in test)")]
    store(ledger, pubmed(1))
    assert ledger.papers.failures(9) == []


def test_undo_brings_the_earlier_decision_back(ledger):
    store(ledger, pubmed(1))
    ledger.decisions.record("w", "1", "relevant", tags=["reuse"])
    ledger.decisions.record("w", "1", "irrelevant")
    assert ledger.decisions.undo("w") == "1"
    assert [(decision.label, decision.tags) for decision in ledger.decisions.latest("w")] == [("relevant", ["reuse"])]


@pytest.mark.parametrize("take_back", [lambda d: d.undo("w"), lambda d: d.record("w", "1", "unsure")])
def test_a_paper_is_analysed_once_its_rejection_is_taken_back(ledger, take_back):
    store(ledger, pubmed(1))
    ledger.decisions.record("w", "1", "irrelevant")
    ledger.papers.set_fate("1", "discarded", "marked irrelevant in w")
    settle(ledger)
    take_back(ledger.decisions)
    assert "1" in ledger.to_analyse


def test_a_newer_format_is_refused(ledger):
    sqlite3.connect(ledger.db.path).execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(SettingsError, match="Upgrade litwatch"):
        Ledger(ledger.db.path)


@st.composite
def histories(draw):
    """Revisions of a few papers, some of which have a preprint, a copy in a file or a deletion."""
    records = []
    for pmid in range(1, draw(st.integers(2, 5))):
        doi, preprint_doi = f"10.1/{pmid}", f"10.1101/{pmid}"
        for day in draw(st.sets(st.integers(1, 9), min_size=1, max_size=3)):
            records.append(pubmed(pmid, f"Paper {pmid} day {day}", revised=f"2021-01-0{day}", doi=doi))
        extras = [
            Paper(f"row{pmid}", f"Copy {pmid}", doi=doi),
            Paper(f"PPR{pmid}", f"Preprint {pmid}", doi=preprint_doi, preprint=True, same_as=[f"doi:{doi}"]),
            pubmed(pmid + 100, f"Preprint {pmid}", doi=preprint_doi, preprint=True, same_as=[f"pmid:{pmid}"]),
        ]
        records += [extra for extra in extras if draw(st.booleans())]
    return draw(st.permutations(records))


@given(records=histories())
def test_any_order_ends_with_the_latest_version_and_storing_again_changes_nothing(tmp_path_factory, records):
    ledger = Ledger(tmp_path_factory.mktemp("ledger") / "ledger.sqlite")
    ids = store(ledger, *records).ids
    journal = sorted((r for r in records if r.origin == "pubmed" and not r.preprint), key=lambda r: r.revised)
    assert {key: paper.title for key, paper in live(ledger).items()} == {r.pmid: r.title for r in journal}
    assert set(ids) == set(live(ledger))
    settle(ledger)
    assert store(ledger, *records).unchanged == len(records)
    assert not ledger.to_analyse and not ledger.to_index
