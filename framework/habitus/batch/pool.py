"""Do pieces of work on threads or on a Dask cluster, by one path, and hand them back in order."""

import contextlib
import linecache
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

from habitus.contract import registry
from habitus.support.errors import InputError, RunError, at_least, needs_extra

Order = TypeVar("Order")
Done = TypeVar("Done")


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _parcel(do: object) -> bytes:
    """Pack a function. Plugins from files and notebooks travel whole, with their source."""
    cloudpickle, modules = needs_extra("cloudpickle", "cluster"), registry.local_modules()
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        content = cloudpickle.dumps(do)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    for module in modules:
        linecache.getlines(module.__file__ or "")
    cached: dict[str, Any] = dict(linecache.cache)
    sources = {
        name: entry[2]
        for name, entry in cached.items()
        if len(entry) > 1 and name.encode() in content
    }
    return pickle.dumps((sources, content))


_building = threading.Lock()


@lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> Any:
    sources, content = pickle.loads(parcel)
    for name, lines in sources.items():
        linecache.cache[name] = (0, None, lines, name)
    return pickle.loads(content)


def _elsewhere(parcel: bytes, order: object) -> Any:
    with _building:
        do = _unpack(parcel)
    return do(order, threading.Event())


class WorkerPool:
    """The threads or the cluster that work goes to.

    Args:
        workers: How many threads, or how many processes for a local cluster.
        cluster: None, "local", a scheduler's address or a Dask client.
    """

    def __init__(self, workers: int | None = None, cluster: Any = None) -> None:
        self.workers = usable_cores() if workers is None else at_least("workers", workers, 1)
        self.cluster = cluster

    @contextlib.contextmanager
    def connected(self) -> Iterator["WorkerPool"]:
        """Yield a pool whose cluster is connected, and close whatever had to be opened for it."""
        if not isinstance(self.cluster, str):
            size = 0 if self.cluster is None else sum(self.cluster.nthreads().values())
            yield WorkerPool(size or self.workers, self.cluster)
            return
        distributed = needs_extra("distributed", "cluster")
        with contextlib.ExitStack() as stack:
            address = self.cluster
            if address == "local":
                quiet = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
                http = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
                local = distributed.LocalCluster(
                    n_workers=self.workers, threads_per_worker=1, scheduler_kwargs=http, **quiet
                )
                address = stack.enter_context(local)
            try:
                client = stack.enter_context(
                    distributed.Client(address, timeout=15, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {self.cluster}: {error}") from None
            yield stack.enter_context(WorkerPool(self.workers, client).connected())

    def in_order(
        self, do: Callable[[Order, threading.Event], Done], orders: Iterable[Order]
    ) -> Generator[tuple[Order, Done], None, None]:
        """Yield each order with its result. Only a few are ever waiting, so memory stays flat.

        `do` also gets an event, which is set if its result is no longer wanted.
        """
        stop = threading.Event()
        waiting: deque[tuple[Order, Any]] = deque()
        with self.connected() as pool, ThreadPoolExecutor(pool.workers) as threads:
            if pool.cluster is not None:
                # As a task, not as scattered data, so that it outlives the worker that holds it.
                parcel = pool.cluster.submit(bytes, _parcel(do))
            try:
                for order in orders:
                    if pool.cluster is None:
                        future = threads.submit(do, order, stop)
                    else:
                        future = pool.cluster.submit(_elsewhere, parcel, order, pure=False)
                    waiting.append((order, future))
                    if len(waiting) > 3 * pool.workers:
                        yield _next(waiting)
                while waiting:
                    yield _next(waiting)
            finally:
                stop.set()
                for _, future in waiting:
                    future.cancel()


def _next(waiting: deque[tuple[Order, Any]]) -> tuple[Order, Any]:
    order, future = waiting[0]
    try:
        result = future.result()
    except Exception as error:
        if type(error).__module__.startswith("distributed"):
            raise RunError(f"the cluster failed: {error}") from error
        raise
    waiting.popleft()
    return order, result
