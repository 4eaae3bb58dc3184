"""How background work learns that the daemon is ending."""

import os
import threading
from typing import NoReturn

stopping = threading.Event()

# Held while mail goes out: the only work that does harm if it is cut off and done again.
uninterrupted = threading.Lock()


class Stopped(BaseException):
    """Ends a background job. What it had not finished is still queued in the ledger."""


def check() -> None:
    if stopping.is_set():
        raise Stopped


def leave() -> NoReturn:
    """Ends the process without waiting for threads, which may sit in a slow request. Every write is safe to cut off."""
    os._exit(0)
