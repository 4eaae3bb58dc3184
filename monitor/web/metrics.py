"""The status in Prometheus's text format."""

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, generate_latest

from monitor.status import Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def metrics(state: Status) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"litwatch_{name}", meaning, labels, registry=registry)

    papers = gauge("papers", "Papers in the ledger, by fate", "state")
    for fate in ("analysed", "discarded", "waiting", "failed", "deleted"):
        papers.labels(fate).set(getattr(state, fate))
    gauge("index_up", "Whether the index answers").set(state.index_error is None)
    if state.indexed is not None:
        gauge("indexed_papers", "Papers in the index").set(state.indexed)
    if state.last_crawl:
        gauge("last_crawl_timestamp_seconds", "When the last crawl began").set(state.last_crawl.timestamp())
    gauge("next_crawl_timestamp_seconds", "When the next crawl is due").set(state.next_crawl.timestamp())
    gauge("failed_extras", "Extras, such as full text, that the last crawl failed at").set(len(state.failed_extras))
    mails = gauge("mails", "Mails in the outbox, by state", "state")
    mails.labels("sent").set(state.mail.sent)
    mails.labels("waiting").set(state.mail.waiting)

    bands = gauge("watch_papers", "A watch's papers, by band", "watch", "band")
    waiting = gauge("watch_waiting_papers", "Papers that wait for a person", "watch")
    decisions = gauge("watch_decisions", "A watch's decisions, by label", "watch", "label")
    crawl_ok = gauge("watch_crawl_ok", "Whether the watch's last crawl succeeded", "watch")
    success = gauge("watch_last_success_timestamp_seconds", "When the watch's last good crawl began", "watch")
    for name, watch in state.watches.items():
        waiting.labels(name).set(watch.waiting)
        for band, count in watch.bands.items():
            bands.labels(name, band).set(count)
        for label, count in watch.decisions.items():
            decisions.labels(name, label).set(count)
        if run := watch.last_crawl:
            crawl_ok.labels(name).set(run.error is None)
            success.labels(name).set(run.last_success.timestamp() if run.last_success else 0)
    return generate_latest(registry)
