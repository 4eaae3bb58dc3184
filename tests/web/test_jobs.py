import threading

import pytest

from monitor import jobs as limits
from monitor.jobs import Jobs
from pipelines.errors import InputError, LimitError, NotFoundError


def fail(error):
    raise error


def drain(jobs):
    done = threading.Event()
    jobs.submit("last", done.set)
    assert done.wait(30)
    jobs.close()


def test_jobs_run_in_order_and_a_failure_stops_no_other(monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    jobs, order = Jobs(), []
    first = jobs.submit("first", lambda: order.append(1) or "result")
    foreseen = jobs.submit("foreseen", lambda: fail(InputError("PubMed refused made-up-key.")))
    unforeseen = jobs.submit("unforeseen", lambda: fail(KeyError("made-up-key")))
    jobs.submit("second", lambda: order.append(2))
    drain(jobs)
    assert order == [1, 2]
    assert (first.state, first.result) == ("done", "result")
    assert (foreseen.state, foreseen.error) == ("failed", "PubMed refused ***.")
    assert (unforeseen.state, unforeseen.error) == ("failed", "Unexpected KeyError. The details are in litwatch's log.")


def test_waiting_and_remembered_jobs_are_bounded():
    jobs, started, release = Jobs(), threading.Event(), threading.Event()
    blocking = jobs.submit("blocking", lambda: started.set() or release.wait())
    started.wait()
    emptied = threading.Event()
    for number in range(1, limits.MAX_WAITING + 1):
        jobs.submit("waiting", emptied.set if number == limits.MAX_WAITING else int)
    with pytest.raises(LimitError):
        jobs.submit("one too many", int)
    release.set()
    emptied.wait()
    drain(jobs)
    with pytest.raises(NotFoundError):
        jobs.get(blocking.id)
    assert len(jobs.recent()) <= limits.KEPT_FINISHED + 2
