"""Made-up papers, and a workspace that is served for real."""

import random
import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from monitor.daemon import listen
from monitor.jobs import Jobs
from monitor.web.app import SUBJECTS, create_app
from tests.standin import Article

QUIET = "[lexicons]\nfetch = false\n[analysis]\nworkers = 1\n"
FACT_PAPER, FULL_TEXT_PAPER = "901", "905"
CURATED = range(901, 908)
_FLOWERING = ["flowering time", "floral transition", "long days", "vernalization", "bolting", "photoperiod", "florigen"]
_OTHER = ["root hairs", "salt stress", "cell walls", "nitrate uptake", "stomata", "fungal infection", "seed oil"]


def made_up(first_pmid, count, *, relevant):
    chance, articles = random.Random(first_pmid), []
    for pmid in range(first_pmid, first_pmid + count):
        a, b, c = chance.sample(_FLOWERING if relevant else _OTHER, 3)
        abstract = f"We studied {a} in Arabidopsis thaliana. Line {pmid} differed in {b}. This links {a} with {c}."
        articles.append(Article(pmid, f"Made-up study {pmid} of {a} and {b}", abstract))
    return articles


def curated():
    """Papers with facts to find."""
    start = "We studied flowering in Arabidopsis thaliana."
    return [
        Article(
            901, "Made-up: flowering in winter", f"{start} The FLC protein represses the expression of FT in leaves."
        ),
        Article(
            902, "Made-up: flowering in spring", f"{start} We show that the FLC protein represses FT gene expression."
        ),
        Article(
            903,
            "Made-up: flowering in roots",
            f"{start} The FLC protein did not repress the expression of FT in roots.",
        ),
        Article(
            904,
            "Made-up: a flowering survey",
            f"{start} Seeds were screened for the FT gene. Soil had no effect on the FLC gene.",
        ),
        Article(
            905,
            "Made-up: where flowering starts",
            f"{start} The FT protein is localized to the plasma membrane.",
            pmcid="PMC905",
            body=[
                "Leaves were imaged at dusk. The FT protein is localized to the cytoplasm. The signal faded by dawn."
            ],
        ),
        Article(906, "Made-up: α-helices and flowering", f"{start} The FT protein interacts with TFL1."),
        Article(907, "Made-up: tracing in the rat", "The amygdala projects to the prefrontal cortex in the rat."),
    ]


@contextmanager
def served(workspace):
    """Yields a client of a real server."""
    jobs, listener = Jobs(), listen("127.0.0.1", 0)
    app = create_app(workspace, jobs, host="127.0.0.1")
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=120) as client:
            client.jobs = jobs
            yield client
    finally:
        server.should_exit = True
        thread.join()
        jobs.close(60)
        app.state.annotator.close()


def finished(client, response):
    """Polls the job that a request started."""
    assert response.status_code == 202, response.text
    job = response.json()
    while not job["finished_at"]:
        time.sleep(0.03)
        job = client.get(f"/api/jobs/{job['id']}").json()
    return job


def pages():
    """The path of every page, with its {parameters}."""
    return sorted({route.path for subject in SUBJECTS for route in subject.pages.routes if "GET" in route.methods})
