"""Spreads work over fresh Python processes.

They are not forked, which is unsafe beside threads, and unlike `multiprocessing` they never
import the caller's main script. Each ends the moment that its input closes, so none outlives us.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from queue import Empty, SimpleQueue
from typing import IO, Any, Generic, NamedTuple, TypeVar

from dynlint.workspace.collector import rare_collections
from dynlint.workspace.stack import on_deep_stack

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# `-c` would put the working folder, and so the user's code, first on the path.
_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"
_POLL_SECONDS = 0.1


class Crash(NamedTuple):
    """Stands for the answer to the item that a worker failed or died on."""

    cause: str


def map_in_workers(
    make_function: Callable[[], Callable[[Item], Answer]], items: Sequence[Item], jobs: int
) -> Generator[tuple[Item, Answer | Crash], None, None]:
    """Yields answers as they come. Neighbouring items go to the same worker.

    Each worker calls `make_function` once. Close the generator to stop them all.
    """
    pool = _Pool(make_function, items, jobs)
    try:
        pool.start()
        for _ in items:
            yield pool.next_answer()
    finally:
        pool.stop()


class _Pool(Generic[Item, Answer]):
    def __init__(
        self,
        make_function: Callable[[], Callable[[Item], Answer]],
        items: Sequence[Item],
        jobs: int,
    ) -> None:
        self._setup = pickle.dumps(make_function)
        cuts = [len(items) * index // jobs for index in range(jobs + 1)]
        self._shares = [deque(items[cuts[index] : cuts[index + 1]]) for index in range(jobs)]
        self._answers: SimpleQueue[tuple[Item, Answer | Crash]] = SimpleQueue()
        self._lock = threading.Lock()
        self._stopped = False
        self._processes: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        for share in self._shares:
            thread = threading.Thread(target=self._feed, args=(share,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def next_answer(self) -> tuple[Item, Answer | Crash]:
        while True:  # An endless wait would not notice Ctrl-C.
            with contextlib.suppress(Empty):
                return self._answers.get(timeout=_POLL_SECONDS)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        for process in self._processes:
            process.kill()
        for thread in self._threads:
            thread.join()

    def _feed(self, share: deque[Item]) -> None:
        """Keeps one item in flight, so that a crash is laid at the right door."""
        process = None
        while self._refill(share):
            with self._lock:
                if not share:
                    continue
                item = share.popleft()
            try:
                request = pickle.dumps(item)
                if process is None:
                    process = self._spawn()
                    request = self._setup + request
                assert process.stdin and process.stdout
                process.stdin.write(request)
                process.stdin.flush()
                answer = pickle.load(process.stdout)
            except Exception as error:
                answer = Crash(_end(process) if process else f"cannot start a worker: {error}")
                process = None
            self._answers.put((item, answer))
        if process is not None:
            _end(process)

    def _refill(self, share: deque[Item]) -> bool:
        """An idle worker takes over the far half of the longest share."""
        with self._lock:
            if not share:
                longest = max(self._shares, key=len)
                share.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
            return bool(share) and not self._stopped

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._stopped:
                raise OSError("the run has stopped")
            # In a group of their own, workers don't hear the terminal's Ctrl-C: we end them.
            process = subprocess.Popen(
                [sys.executable, *_python_flags(), "-c", _BOOTSTRAP, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            self._processes.append(process)
        return process


def _python_flags() -> list[str]:
    """Workers must name files, and treat bytecode, as this process does."""
    return [f"-Xutf8={sys.flags.utf8_mode}", *(["-B"] if sys.dont_write_bytecode else [])]


def _end(process: subprocess.Popen[bytes]) -> str:
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            assert pipe
            pipe.close()
    try:
        status = process.wait(timeout=5)
    except subprocess.TimeoutExpired:
        process.kill()
        status = process.wait()
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    return f"the worker process {how}"


def serve() -> None:
    """The body of a worker."""
    requests: SimpleQueue[Any] = SimpleQueue()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A rule that prints must not corrupt the answers.
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()

    def answer_all() -> None:
        make_function, function = requests.get(), None
        while True:
            item = requests.get()
            try:
                function = function or make_function()
                answer = pickle.dumps(function(item))
            except Exception as error:
                answer = pickle.dumps(Crash(f"{type(error).__name__}: {error}"))
            answers.write(answer)
            answers.flush()

    try:
        with rare_collections():
            on_deep_stack(answer_all)
    finally:
        os._exit(1)


def _listen(source: IO[bytes], requests: SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)
