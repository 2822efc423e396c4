import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_at_once(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """Run single-threaded fits side by side, with the same results on any number of cores."""
    with threadpool_limits(1, "blas"), ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        return list(pool.map(work, jobs))
