"""The one seam for slow outside work: a ``concurrent.futures.Executor``, local or Dask's."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, ParamSpec, TypeVar

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.settings import setting

P = ParamSpec("P")
Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10


class InlineExecutor(Executor):
    """Runs each task at once in the caller's thread, where Ctrl-C reaches it."""

    def submit(self, task: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(task(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class Pool(NamedTuple):
    """An executor, and how many tasks to give it at once."""

    executor: Executor
    slots: int


@contextmanager
def open_executor(*, workers: int | None = None, scheduler: str | None = None) -> Iterator[Pool]:
    """Work inline, in ``workers`` local threads, or on the Dask cluster at the address ``scheduler``.

    A cluster has as many slots as threads unless ``workers`` is given. It repeats the tasks of a
    worker that dies, so a task may start twice, but gives one result. Leaving drops waiting tasks.
    """
    if workers is not None and workers < 1:
        raise InputError(f"{setting('workers')} is {workers}. Give 1 or more.")
    if scheduler is not None:
        with _cluster(scheduler) as pool:
            yield Pool(pool.executor, workers or pool.slots)
    elif workers is None or workers == 1:
        yield Pool(InlineExecutor(), 1)
    else:
        threads = ThreadPoolExecutor(workers)
        try:
            yield Pool(threads, workers)
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    require_extra("dask", "Working on a cluster", "distributed")
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    try:
        # A client given a malformed address hangs as it is cleared away.
        get_address_host_port(address)
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. "
            'Start one with "dask scheduler" and give the address that it prints, such as tcp://HOST:8786.'
        ) from error
    with ExitStack() as stack:
        logger = logging.getLogger("distributed.client")
        logger.addFilter(_has_no_traceback)
        stack.callback(logger.removeFilter, _has_no_traceback)
        stack.enter_context(client)
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(
                f'The Dask scheduler at {address} has no workers. Start some with "dask worker {address}".'
            )
        # Dask would otherwise answer a repeated task from memory, and a trial must really be repeated.
        yield Pool(client.get_executor(pure=False), threads)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """A client that loses its scheduler logs a page of its own internals; its tasks report the loss."""
    return not record.exc_info


def ordered_map(
    executor: Executor, task: Callable[[Item], Result], items: Iterable[Item], *, in_flight: int
) -> Iterator[Result]:
    """``task`` of each item, in order, holding at most ``in_flight`` items or results at a time.

    ``Executor.map`` would read all the items first. A task's error is raised at its turn.
    """
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(task, item))
            if len(pending) >= in_flight:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
