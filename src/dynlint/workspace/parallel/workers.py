"""Spreads work over fresh Python processes. They are not forked, which is unsafe beside threads."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from dynlint.source.interrupt import checkpoint
from dynlint.workspace.garbage import collect_rarely
from dynlint.workspace.stack import on_deep_stack

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# An endless wait would not notice Ctrl-C.
_POLL_SECONDS = 0.1
_ITEMS_AT_HAND = 2


class Crash(NamedTuple):
    """Stands for the answer to the item that a worker failed or died on."""

    cause: str


def map_in_workers(
    make_function: Callable[[], Callable[[Item], Answer]], items: Sequence[Item], jobs: int
) -> Generator[tuple[Item, Answer | Crash], None, None]:
    """Yields answers as they come. Neighbouring items go to the same worker.

    Each worker calls `make_function` once. Close the generator to stop them all.
    """
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    cuts = [len(items) * index // jobs for index in range(jobs + 1)]
    shares = [deque(items[cuts[index] : cuts[index + 1]]) for index in range(jobs)]
    # A pool for each worker, which answers in order, shows which item caused a crash.
    pools: dict[int, ProcessPoolExecutor] = {}
    given: list[deque[tuple[Future[Any], Item]]] = [deque() for _ in range(jobs)]

    def submit(worker: int, item: Item) -> Future[Any]:
        try:
            if worker in pools:
                return pools[worker].submit(_answer, item)
            with _in_safe_folder():
                pools[worker] = ProcessPoolExecutor(1, context, _set_up, (make_function, lifeline))
                with _deaf_to_interrupts():
                    return pools[worker].submit(_answer, item)
        except (OSError, BrokenProcessPool) as error:
            future: Future[Any] = Future()
            future.set_exception(error)
            return future

    def feed(worker: int) -> None:
        share, longest = shares[worker], max(shares, key=len)
        if not (share or given[worker]):  # An idle one takes the far half of the longest share.
            share.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        # With the next item at hand, it need not wait for this process. The last stays free.
        while share and len(given[worker]) < min(len(share), _ITEMS_AT_HAND):
            item = share.popleft()
            given[worker].append((submit(worker, item), item))

    try:
        for worker in range(jobs):
            feed(worker)
        while oldest := {each[0][0]: worker for worker, each in enumerate(given) if each}:
            checkpoint()
            for future in wait(oldest, _POLL_SECONDS, FIRST_COMPLETED).done:
                worker, error = oldest[future], future.exception()
                _, item = given[worker].popleft()
                if isinstance(error, (OSError, BrokenProcessPool)):
                    shares[worker].extendleft(each for _, each in reversed(given[worker]))
                    given[worker].clear()
                    if worker in pools:
                        pools.pop(worker).shutdown()
                feed(worker)
                yield item, _crash(error) if error else future.result()
    finally:
        held.close()
        for pool in pools.values():
            pool.shutdown()
        lifeline.close()


def _crash(error: BaseException) -> Crash:
    died = isinstance(error, BrokenProcessPool)
    return Crash("the worker process died" if died else f"{type(error).__name__}: {error}")


@contextlib.contextmanager
def _in_safe_folder() -> Iterator[None]:
    """A new process imports from the working folder first, where a user's `queue.py` may lie."""
    usual = os.getcwd()
    os.chdir(os.path.dirname(__file__))
    try:
        yield
    finally:
        os.chdir(usual)


@contextlib.contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A worker inherits this, so Ctrl-C while it starts up prints no traceback."""
    with contextlib.ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, usual)
        yield


_made: dict[str, Callable[..., Any]] = {}
_asked: SimpleQueue[tuple[object, Future[object]]] = SimpleQueue()


def _set_up(make_function: Callable[[], Callable[[Any], Any]], lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # A rule that prints must not corrupt the report.
    collect_rarely()
    _made["maker"] = make_function
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """It closes when the run stops, or when the process that started this one is killed."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(0)


def _answer(item: object) -> object:
    if "function" not in _made:
        _made["function"] = _made["maker"]()
        # One thread for them all, as a fresh stack's pages cost as much as a small file.
        threading.Thread(target=on_deep_stack, args=(_serve,), daemon=True).start()
    answer: Future[object] = Future()
    _asked.put((item, answer))
    return answer.result()


def _serve() -> None:
    while True:
        item, answer = _asked.get()
        try:
            answer.set_result(_made["function"](item))
        except BaseException as error:
            answer.set_exception(error)
