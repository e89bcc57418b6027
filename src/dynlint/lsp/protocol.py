"""Mends the places where pygls departs from the Language Server Protocol.

It answers requests that come before `initialize`, ignores those that come after `shutdown` or that
it cannot parse, and applies a ranged edit as if a form feed or U+2028 ended a line.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol
from pygls.workspace import Workspace

from dynlint.lsp.places import characters_in

_LINE_END = re.compile(r"\r\n?|\n")


class Protocol(LanguageServerProtocol):
    is_initialized = False
    is_shut_down = False

    @cached_property
    def workspace(self) -> Workspace:
        plain = super().workspace
        folders = list(plain.folders.values())
        return _Texts(
            plain.root_uri, types.TextDocumentSyncKind.Full, folders, plain.position_encoding
        )

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._refuse(data["id"], self._objection(data["method"]) or error)
            raise

    def handle_message(self, message: Any) -> None:
        method, number = getattr(message, "method", None), getattr(message, "id", None)
        if method and (objection := self._objection(method)):
            if number is not None:
                self._refuse(number, objection)
            return
        self.is_initialized |= method == types.INITIALIZE
        self.is_shut_down |= method == types.SHUTDOWN
        super().handle_message(message)

    def _objection(self, method: object) -> JsonRpcException | None:
        """Why a message may not be handled at this point of the session, if it may not."""
        if method == types.EXIT:
            return None
        if self.is_shut_down:
            return JsonRpcInvalidRequest("the server has been shut down")
        if method == types.INITIALIZE:
            return JsonRpcInvalidRequest("already initialized") if self.is_initialized else None
        return None if self.is_initialized else JsonRpcServerNotInitialized()

    def _refuse(self, number: Any, error: JsonRpcException) -> None:
        self._send_response(number, None, error.to_response_error())


class _Texts(Workspace):
    """Takes ranged edits whatever kind of sync was asked for, as VS Code sends them for cells."""

    def update_text_document(
        self,
        text_doc: types.VersionedTextDocumentIdentifier,
        change: types.TextDocumentContentChangeEvent,
    ) -> None:
        if isinstance(change, types.TextDocumentContentChangePartial):
            text = self.get_text_document(text_doc.uri).source
            start, end = (self._offset(text, at) for at in (change.range.start, change.range.end))
            whole = text[:start] + change.text + text[max(start, end) :]
            change = types.TextDocumentContentChangeWholeDocument(whole)
        super().update_text_document(text_doc, change)

    def _offset(self, text: str, position: types.Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        start, end = 0, len(text)
        line_ends = _LINE_END.finditer(text)
        for _ in range(position.line):
            if (found := next(line_ends, None)) is None:
                return end
            start = found.end()
        end = found.start() if (found := next(line_ends, None)) else end
        return start + characters_in(text[start:end], position.character, self.position_encoding)
