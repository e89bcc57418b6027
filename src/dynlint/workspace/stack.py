"""Runs deeply recursive work without overflowing the C stack.

The parser and the evaluator recurse once for each level of the user's code, which can be thousands.
The main thread's stack cannot be made larger, so the work runs on a thread with a large stack, and
with a recursion limit that fits it.
"""

from __future__ import annotations

import contextvars
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_MIB = 1 << 20
# Only touched pages use memory. Windows refuses 256 MiB; the rest suit tight address limits.
_STACK_SIZES = (255 * _MIB, 64 * _MIB, 16 * _MIB)
_BYTES_PER_FRAME = 5000
_POLL_SECONDS = 0.1
_UNWIND_SECONDS = 1.0

_lock = threading.Lock()
_deep_threads: set[int] = set()
_usual_limit = sys.getrecursionlimit()


def on_deep_stack(fn: Callable[[], T]) -> T:
    """Calls `fn` on a thread with a big stack, and returns or raises what it did.

    The recursion limit is raised to suit, so runaway recursion is still a `RecursionError`.
    Ctrl-C stops `fn` and is raised here.
    """
    if threading.get_ident() in _deep_threads:
        return fn()
    results: list[T] = []
    failures: list[BaseException] = []
    finished = threading.Event()
    context = contextvars.copy_context()

    def work(stack_size: int) -> None:
        try:
            try:
                _enter(stack_size // _BYTES_PER_FRAME)
                results.append(context.run(_in_one_chunk, fn))
            finally:
                _leave()
        except BaseException as failure:
            failures.append(failure)
        finally:
            finished.set()

    thread = _start(work)
    if thread is None:
        return fn()
    try:
        # An endless wait can't be interrupted on Windows.
        while not finished.wait(_POLL_SECONDS):
            pass
    except BaseException:
        if not finished.is_set():
            _interrupt(thread)
            finished.wait(_UNWIND_SECONDS)
        raise
    thread.join()
    if failures:
        raise failures.pop()
    return results[0]


def _in_one_chunk(fn: Callable[[], T]) -> T:
    return fn()


# CPython keeps frames in 16 kB chunks, and maps and unmaps one whenever recursion crosses an edge.
# A huge frame makes it take a chunk twice as big, whose other half holds all that the frame calls.
_in_one_chunk.__code__ = _in_one_chunk.__code__.replace(co_stacksize=_MIB // 8)


def _start(work: Callable[[int], None]) -> threading.Thread | None:
    with _lock:
        usual_size = threading.stack_size()
        try:
            for size in _STACK_SIZES:
                thread = threading.Thread(target=work, args=(size,), name="dynlint", daemon=True)
                try:
                    threading.stack_size(size)
                    thread.start()
                except (RuntimeError, ValueError):
                    continue
                return thread
        finally:
            threading.stack_size(usual_size)
    return None


def _enter(frames: int) -> None:
    """The limit belongs to the whole process: the first thread raises it, the last restores it."""
    global _usual_limit
    with _lock:
        if not _deep_threads:
            _usual_limit = sys.getrecursionlimit()
            sys.setrecursionlimit(frames)
        _deep_threads.add(threading.get_ident())


def _leave() -> None:
    with _lock:
        _deep_threads.discard(threading.get_ident())
        if not _deep_threads:
            sys.setrecursionlimit(_usual_limit)


def _interrupt(thread: threading.Thread) -> None:
    """Signals reach only the main thread, so pass the interrupt on."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
    )
