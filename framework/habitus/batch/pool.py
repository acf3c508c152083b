"""Do pieces of work on threads or on a Dask cluster, by one path, and hand them back in order."""

import contextlib
import linecache
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, Generic, TypeVar

from habitus.contract import registry
from habitus.support.errors import InputError, RunError, at_least, needs_extra

Order = TypeVar("Order")
Done = TypeVar("Done")


class Shop(Generic[Order, Done]):
    """Does one kind of work. A worker elsewhere builds its own shop from the same `recipe`."""

    recipe: tuple[Any, ...]

    def do(self, order: Order, stop: threading.Event) -> Done:
        """Do one piece. `stop` is set if the result is no longer wanted."""
        raise NotImplementedError


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _parcel(shop: Shop[Any, Any]) -> bytes:
    """Pack a shop's recipe. Plugins from files and notebooks travel whole, with their source."""
    cloudpickle, modules = needs_extra("cloudpickle", "cluster"), registry.local_modules()
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        content = cloudpickle.dumps((type(shop), shop.recipe))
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
def _unpack(parcel: bytes) -> Shop[Any, Any]:
    sources, content = pickle.loads(parcel)
    for name, lines in sources.items():
        linecache.cache[name] = (0, None, lines, name)
    cls, recipe = pickle.loads(content)
    shop: Shop[Any, Any] = cls(*recipe)
    return shop


def _elsewhere(parcel: bytes, order: object) -> Any:
    with _building:
        shop = _unpack(parcel)
    return shop.do(order, threading.Event())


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
    def gathered(self) -> Iterator["WorkerPool"]:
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
            yield stack.enter_context(WorkerPool(self.workers, client).gathered())

    def in_order(
        self, shop: Shop[Order, Done], orders: Iterable[Order]
    ) -> Generator[tuple[Order, Done], None, None]:
        """Yield each order with its result. Only a few are ever waiting, so memory stays flat."""
        stop = threading.Event()
        waiting: deque[tuple[Order, Any]] = deque()
        with self.gathered() as pool, ThreadPoolExecutor(pool.workers) as threads:
            submit: Callable[[Order], Any] = partial(threads.submit, partial(shop.do, stop=stop))
            if pool.cluster is not None:
                # As a task, not as scattered data, so that it outlives the worker that holds it.
                parcel = pool.cluster.submit(bytes, _parcel(shop))
                submit = partial(pool.cluster.submit, _elsewhere, parcel, pure=False)
            try:
                for order in orders:
                    waiting.append((order, submit(order)))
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
