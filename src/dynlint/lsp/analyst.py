"""The one thread that analyses, so that the server can go on reading messages.

It works on the newest texts only, and a change interrupts whatever it outdates. After an edit it
makes a quick pass over the changed text, and once the typing pauses it checks every open text with
all its callers. Requests such as a hover are queued as questions between those.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from dynlint.lsp.checking import Checked, Checker
from dynlint.lsp.documents import Document
from dynlint.lsp.options import Options
from dynlint.source.interrupt import Interrupted, interrupted_when
from dynlint.workspace.batch import Progress
from dynlint.workspace.garbage import Sweeper, collect_rarely
from dynlint.workspace.stack import on_deep_stack

T = TypeVar("T")

PAUSE_SECONDS = 0.15
"""How long the typing must pause before anything slow is begun."""
POLL_SECONDS = 2.0
# Looking at the disk takes at most this share of the time.
_POLL_SHARE = 0.02


class Listener(Protocol):
    """Its methods are called on the analyst's thread."""

    def show(self, results: list[Checked], was_prompted: bool) -> None: ...

    def notify(self, text: str, is_loud: bool) -> None: ...

    def progress(self) -> AbstractContextManager[Progress]: ...


class _Question(NamedTuple):
    job: Callable[[Checker], Any]
    answer: Future[Any]
    is_urgent: bool


class Analyst:
    """Works in this order: a quick pass over each changed text, urgent questions, a pause, the
    other questions, and the check of every open text with all its callers."""

    def __init__(self, listener: Listener) -> None:
        self.polls = True
        """Whether to look at the disk now and then, for a client that doesn't watch it."""
        self._listener = listener
        self._signal = threading.Condition()
        self._options = Options()
        self._checker: Checker | None = None
        self._documents: Mapping[str, Document] = {}
        self._taken: Mapping[str, Document] | None = None
        self._unseen: dict[str, Document] = {}
        self._questions: list[_Question] = []
        self._changes = 0
        self._changed_at = 0.0
        self._checked = 0
        """How many of the changes the last whole check had seen."""
        self._next_poll = 0.0
        self._is_stopping = False
        self._thread = threading.Thread(target=on_deep_stack, args=(self._work,), daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._signal:
            self._is_stopping = True
            self._note_change()
        if self._thread.is_alive():
            self._thread.join(POLL_SECONDS)

    def configure(self, options: Options) -> None:
        with self._signal:
            if options != self._options:
                self._options, self._unseen = options, dict(self._documents)
            self._note_change()

    def update(self, documents: Mapping[str, Document]) -> None:
        with self._signal:
            self._unseen = {
                path: document
                for path, document in documents.items()
                if path in self._unseen or self._documents.get(path) is not document
            }
            self._documents = documents
            self._note_change()

    def disk_changed(self) -> None:
        self.update(dict(self._documents))

    def ask(self, job: Callable[[Checker], T], is_urgent: bool) -> Future[T]:
        """A job that a change interrupts is run again on the new texts, unless it is cancelled."""
        answer: Future[T] = Future()
        with self._signal:
            self._questions.append(_Question(job, answer, is_urgent))
            self._signal.notify()
        return answer

    def _note_change(self) -> None:
        self._changes += 1
        self._changed_at = time.monotonic()
        self._signal.notify()

    def _work(self) -> None:
        collect_rarely()
        sweeper = Sweeper(resident=True)
        while step := self._next_step():
            try:
                step()
            except Interrupted:
                pass
            except (Exception, SystemExit) as error:  # A plugin may call `sys.exit`.
                self._listener.notify(f"internal error: {type(error).__name__}: {error}", True)
                with self._signal:
                    self._unseen, self._checked = {}, self._changes
                    self._next_poll = time.monotonic() + POLL_SECONDS
            sweeper.sweep(is_busy=self._checked != self._changes)

    def _next_step(self) -> Callable[[], None] | None:
        with self._signal:
            while not self._is_stopping:
                now = time.monotonic()
                self._questions = [each for each in self._questions if not each.answer.done()]
                pause = self._changed_at + PAUSE_SECONDS - now
                ready = [each for each in self._questions if each.is_urgent or pause <= 0]
                is_polling = self.polls and bool(self._documents)
                if self._unseen:
                    return partial(self._run, self._quick_pass)
                if ready:
                    return partial(self._answer, max(ready, key=lambda each: each.is_urgent))
                if pause > 0:
                    self._signal.wait(pause)
                elif self._checked != self._changes or (is_polling and now >= self._next_poll):
                    return partial(self._run, self._check_all, yields=True)
                else:
                    self._signal.wait(self._next_poll - now if is_polling else None)
        return None

    def _run(self, job: Callable[[Checker, int], T], yields: bool = False) -> T:
        with self._signal:
            changes, options, documents = self._changes, self._options, self._documents
        if self._checker is None or self._checker.options != options:
            self._checker, self._taken = Checker(options, self._listener.notify), None
        with interrupted_when(
            lambda: changes != self._changes or (yields and bool(self._questions))
        ):
            if self._taken is not documents:
                self._checker.take(documents)
                self._taken = documents
            return job(self._checker, changes)

    def _quick_pass(self, checker: Checker, changes: int) -> None:
        with self._signal:
            if changes != self._changes:
                return
            path = next(iter(self._unseen))
        results = checker.quick_pass(path)
        with self._signal:
            if changes != self._changes:
                return
            del self._unseen[path]
            self._changed_at = time.monotonic()
        self._listener.show(results, was_prompted=False)

    def _check_all(self, checker: Checker, changes: int) -> None:
        started = time.thread_time()
        with self._listener.progress() as progress:
            results = checker.check_all(progress)
        was_prompted, self._checked = self._checked != changes, changes
        spent = 0.0 if was_prompted else time.thread_time() - started
        self._next_poll = time.monotonic() + max(POLL_SECONDS, min(spent / _POLL_SHARE, 30))
        if changes == self._changes:
            self._listener.show(results, was_prompted)

    def _answer(self, question: _Question) -> None:
        with suppress(InvalidStateError):  # It was cancelled meanwhile.
            try:
                result, changes = self._run(lambda checker, seen: (question.job(checker), seen))
            except (Exception, SystemExit) as error:
                question.answer.set_exception(RuntimeError(f"{type(error).__name__}: {error}"))
            else:
                if changes == self._changes:
                    question.answer.set_result(result)
