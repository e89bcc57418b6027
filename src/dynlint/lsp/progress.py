"""Tells the client of a check that takes long, as the first of a large project does."""

from __future__ import annotations

import uuid

from lsprotocol import types
from pygls.lsp.server import LanguageServer

_WORTH_SHOWING = 20


class ProgressBar:
    """For one check. Its methods run on the event loop."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._token = ""
        self._is_shown = False
        self._is_over = False

    def advance(self, done: int, total: int) -> None:
        window = self._server.client_capabilities.window
        if self._is_shown:
            self._send(types.WorkDoneProgressReport(percentage=100 * done // max(total, 1)))
        elif not self._token and total >= _WORTH_SHOWING and window and window.work_done_progress:
            self._token = str(uuid.uuid4())
            request = types.WorkDoneProgressCreateParams(self._token)
            self._server.window_work_done_progress_create(request, self._begin)

    def end(self) -> None:
        self._is_over = True
        if self._is_shown:
            self._send(types.WorkDoneProgressEnd())

    def _begin(self, _: object) -> None:
        self._is_shown = True
        self._send(types.WorkDoneProgressBegin("dynlint: checking callers", percentage=0))
        if self._is_over:
            self.end()

    def _send(self, value: object) -> None:
        self._server.progress(types.ProgressParams(self._token, value))
