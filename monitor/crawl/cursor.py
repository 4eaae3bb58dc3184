"""How far a search has got, and so which days it must cover next."""

from datetime import date, timedelta

from msgspec import Struct

from monitor.crawl.run import Run

FIRST_CRAWL = timedelta(days=7)
# Records reach the search index some time after their date, and in a time zone that NCBI does not state.
OVERLAP = timedelta(days=7)


class Position(Struct):
    query: str
    first: date  # nothing older is wanted
    through: date  # all that was listed up to this day is stored


def next_position(held: Position | None, query: str, today: date, since: date | None) -> Position:
    if held is None:
        start = since or today - FIRST_CRAWL
        return Position(query, start, start)
    if held.query != query:
        start = min(since or today - FIRST_CRAWL, max(held.first, held.through - OVERLAP))
        return Position(query, start, start)
    if since:
        return Position(query, min(held.first, since), min(held.through, since + OVERLAP))
    return held


def days_to_search(position: Position, today: date, overlap: timedelta = OVERLAP) -> tuple[date, date]:
    start = max(position.first, min(position.through, today) - overlap)
    return start, max(today, position.through) + timedelta(1)


def advanced(position: Position, day: date, today: date, service_today: date | None) -> Position:
    """The service's own date is the bound, so that a clock that ran ahead cannot skip the days to come."""
    through = min(max(position.through, min(day, today)), service_today or date.max)
    return Position(position.query, min(position.first, through), through)


class Cursor:
    """Saved before the first request, so that a crawl that fails from the start still remembers where it began."""

    def __init__(self, run: Run, name: str, query: str, since: date | None = None) -> None:
        self._run = run
        self._key = f"cursor/{name}"
        held = run.ledger.state.get(self._key, Position)
        self.is_new = held is None
        self.position = next_position(held, query, run.today, since)
        self.days = days_to_search(self.position, run.today)
        run.ledger.state.set(self._key, self.position)

    def advance(self, day: date, service_today: date | None) -> None:
        self.position = advanced(self.position, day, self._run.today, service_today)
        self._run.ledger.state.set(self._key, self.position)


def is_due(run: Run, chore: str, every: timedelta) -> bool:
    """Whether a chore's time has come. Its first turn is one interval after the first crawl."""
    done = run.ledger.state.get(f"chore/{chore}", date)
    if done is None:
        mark_done(run, chore)
    return done is not None and abs(run.today - done) >= every


def mark_done(run: Run, chore: str) -> None:
    run.ledger.state.set(f"chore/{chore}", run.today)
