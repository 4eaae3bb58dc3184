"""How background work learns that the process is ending."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

stopping = threading.Event()

# Held while mail goes out: the only work that does harm if it is cut off and done again.
uninterrupted = threading.Lock()


class Stopped(BaseException):
    """Ends a background job. What it had not finished is still queued in the ledger."""


@contextmanager
def on_signals() -> Iterator[None]:
    """SIGTERM and Ctrl-C raise Stopped at once, or at the next check if mail is going out."""

    def stop(*_: object) -> None:
        stopping.set()
        if not uninterrupted.locked():
            raise Stopped

    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def check() -> None:
    if stopping.is_set():
        raise Stopped


def leave() -> NoReturn:
    """Ends the process without waiting for threads, which may sit in a slow request. Every write is safe to cut off."""
    os._exit(0)
