"""Progress bars, on standard error and only on a terminal."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(
    description: str, total: int | None = None, unit: str = "papers", items: Iterable[Any] | None = None
) -> tqdm:
    return tqdm(items, description, total, unit=f" {unit}", disable=None, delay=0.5, leave=False)
