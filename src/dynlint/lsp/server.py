"""Ties the protocol's messages to a session, over standard input and output."""

from __future__ import annotations

import os
import sys
from typing import cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from dynlint import __version__
from dynlint.lsp import actions, lenses
from dynlint.lsp.protocol import Protocol
from dynlint.lsp.session import Session

# A message passes between threads several times, and each waits this long for a busy analyst.
_SWITCH_SECONDS = 0.001
_TEXT_EVENTS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
)
_DISK_EVENTS = (
    types.TEXT_DOCUMENT_DID_SAVE,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)


def serve() -> int:
    """Returns 0 if the client asked for a shutdown before it went, as the protocol has it."""
    # The protocol gets the streams to itself: a plugin may print, and a worker inherits them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.setswitchinterval(_SWITCH_SECONDS)
    cells = types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])
    notebooks = types.NotebookDocumentSyncOptions([cells])
    server = LanguageServer(
        "dynlint", __version__, types.TextDocumentSyncKind.Full, notebooks, protocol_cls=Protocol
    )
    session = Session(server)
    _on_notifications(server, session)
    _on_requests(server, session)
    try:
        server.start_io(incoming, outgoing)
    finally:
        session.close()
    return int(not cast(Protocol, server.protocol).is_shut_down)


def _on_notifications(server: LanguageServer, session: Session) -> None:
    server.feature(types.INITIALIZE)(lambda params: session.start(params))
    server.feature(types.INITIALIZED)(lambda _: session.watch_files())
    for method in _TEXT_EVENTS:
        server.feature(method)(lambda _: session.texts_changed())
    for method in _DISK_EVENTS:
        server.feature(method)(lambda _: session.disk_changed())

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configure(params: types.DidChangeConfigurationParams) -> None:
        match params.settings:
            case {"dynlint": options}:
                session.configure(options)
            case _:
                session.disk_changed()


def _on_requests(server: LanguageServer, session: Session) -> None:
    kinds = types.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL], resolve_provider=True)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await session.code_actions(params)

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        return await session.resolve(action)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        return await session.code_lenses(params)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        return await session.hover(params)

    @server.command(lenses.SHOW)
    def show_cause(uri: str, line: int, character: int) -> None:
        session.show_cause(uri, line, character)
