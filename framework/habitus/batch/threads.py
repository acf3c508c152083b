"""Run blocks on several threads, and hand their results back in order."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from habitus.batch.work import Harvest, Stop, Work


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    blocks: Iterable[tuple[Work, range]], workers: int
) -> Generator[tuple[Work, range, Harvest], None, None]:
    """Yield each block with its harvest. Only a few are ever waiting, so memory stays flat."""
    stop = Stop()
    waiting: deque[tuple[Work, range, Future[Harvest]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for work, subjects in blocks:
                waiting.append((work, subjects, pool.submit(work.run, subjects, stop)))
                if len(waiting) > 2 * workers:
                    done = waiting.popleft()
                    yield done[0], done[1], done[2].result()
            for work, subjects, future in waiting:
                yield work, subjects, future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
