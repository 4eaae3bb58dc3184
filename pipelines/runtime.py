"""How a process should use the machine."""

import gc
import os


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_core() -> None:
    """Call before numpy loads. Work is spread by process, and libraries' thread pools would only fight over cores."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")


def collect_garbage_seldom() -> None:
    """Batches of papers and large imports make many objects, and hardly any cycles."""
    gc.set_threshold(100_000, 20, 20)
