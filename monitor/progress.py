"""Progress bars, on standard error and only on a terminal."""

from tqdm import tqdm


def progress_bar(description: str, total: int | None = None, unit: str = "papers") -> tqdm:
    return tqdm(desc=description, total=total, unit=f" {unit}", disable=None, delay=0.5, leave=False)
