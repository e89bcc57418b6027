"""One client's state, which only the event loop touches, and the answers to its requests."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from dynlint.core.errors import UsageError
from dynlint.lsp import actions
from dynlint.lsp.analyst import Analyst
from dynlint.lsp.checking import Checked, Checker
from dynlint.lsp.diagnostics import diagnostics_of
from dynlint.lsp.documents import Document, open_documents
from dynlint.lsp.hover import hover_at
from dynlint.lsp.lenses import lenses_of
from dynlint.lsp.options import Options, options_from
from dynlint.lsp.pages import Pages
from dynlint.lsp.places import Places
from dynlint.lsp.progress import ProgressBar
from dynlint.report.text import printable
from dynlint.workspace.batch import Progress

T = TypeVar("T")

# How long a request for code actions waits for the callers to be analysed.
_PATIENCE_SECONDS = 5.0
_MOST_NOTICES = 1000
_WATCHED = "**/*.{py,ipynb,toml,cfg,txt,lock,yml,yaml,json,jsonl,gitignore,so,pyd}"
_FIX_ALL_TITLE = "Apply all of dynlint's safe fixes"


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._analyst = Analyst(self)
        self._pages = Pages()
        self._options = Options()
        self._has_folder = False
        self._documents: dict[str, Document] = {}
        self._checked: dict[str, Checked] = {}
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._notices: set[str] = set()
        self._news = asyncio.Event()

    def start(self, params: types.InitializeParams) -> None:
        self._loop = asyncio.get_running_loop()
        editor = self._server.workspace
        folders = [editor.root_path, *(to_fs_path(each.uri) for each in editor.folders.values())]
        # Relative paths in the options start there, as they do for a command typed in it.
        if folder := next(filter(os.path.isdir, filter(None, folders)), None):
            os.chdir(folder)
            self._has_folder = True
        self.configure(params.initialization_options)
        self._analyst.start()

    def watch_files(self) -> None:
        def stop_polling(_: object) -> None:
            self._analyst.polls = False

        if self._can("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [types.FileSystemWatcher(_WATCHED)]
            wanted = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, wanted)
            self._server.client_register_capability(types.RegistrationParams([watch]), stop_polling)

    def close(self) -> None:
        self._analyst.stop()
        self._pages.close()

    def configure(self, given: object) -> None:
        try:
            options = options_from(given)
        except UsageError as error:
            text = printable(f"dynlint: {error}; they were ignored")
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, text))
            options = self._options._replace(allow_plugins=False)
        # With no folder open, the cache would be left wherever the editor was started.
        self._options = options._replace(cache=options.cache and self._has_folder)
        self._outdate()
        self._analyst.configure(self._options)

    def texts_changed(self) -> None:
        self._documents = open_documents(self._server.workspace, self._documents)
        self._outdate()
        self._analyst.update(self._documents)
        shown = {part.uri for each in self._documents.values() for part in each.parts.values()}
        for uri in self._published.keys() - shown:
            del self._published[uri]
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def disk_changed(self) -> None:
        self._outdate()
        self._analyst.disk_changed()

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document, cell = self._find(params.text_document.uri)
        only, found = params.context.only, []
        if document and only and actions.is_asked_for(actions.FIX_ALL, only):
            found += [each for each in [await self._fix_all(document)] if each.edit]
        if not (document and actions.is_asked_for(actions.QUICK_FIX, only)):
            return found
        checked = await self._result_for(document, lambda each: True)
        if checked and not checked.is_complete and actions.findings_at(checked, cell, params.range):
            again = partial(Checker.with_rewrites, checked=checked)
            likely = await self._ask(again, is_urgent=True)
            is_due = any(each.fix for each in actions.findings_at(likely, cell, params.range))
            checked = await self._result_for(document, lambda each: each.is_complete or not is_due)
        if checked is None:
            return found
        here = actions.findings_at(checked, cell, params.range)
        found += self._actions(checked).for_findings(here) if here else ()
        is_offered = any(each.is_preferred for each in found)
        if is_offered and sum(f.fix.grade == "safe" for f in checked.findings if f.fix) > 1:
            whole = types.CodeAction(_FIX_ALL_TITLE, data=[params.text_document.uri])
            if "edit" not in self._can("text_document.code_action.resolve_support.properties", ()):
                whole = await self._fix_all(document)
            whole.kind = actions.QUICK_FIX
            found.append(whole)
        return found

    async def resolve(self, action: types.CodeAction) -> types.CodeAction:
        match action.data:
            case [str(uri)] if document := self._find(uri)[0]:
                action.edit = (await self._fix_all(document)).edit
        return action

    async def code_lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        document = self._find(uri)[0]
        if not (document and self._options.code_lens):
            return []
        path = document.path
        classes = await self._ask(lambda checker: checker.classes(path), is_urgent=False)
        sites = self._checked[path].sites if path in self._checked else ()
        cell = self._find(uri)[1]
        models = [each for each in (*classes, *sites) if each.location.cell == cell]
        return lenses_of(models, self._places()) if path in self._documents else []

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        document, cell = self._find(params.text_document.uri)
        if not (document and self._options.hover):
            return None
        values = await self._ask(lambda checker: checker.values(document.path), is_urgent=True)
        if self._documents.get(document.path) is not document:
            return None
        places = self._places()
        return hover_at(
            values, cell, places.position_at(document.path, cell, params.position), places
        )

    def show_cause(self, uri: str, line: int, character: int) -> None:
        if self._can("window.show_document.support"):
            at = types.Range(types.Position(line, character), types.Position(line, character))
            self._server.window_show_document(
                types.ShowDocumentParams(uri, take_focus=True, selection=at)
            )

    def show(self, results: list[Checked], was_prompted: bool) -> None:
        self._soon(lambda: self._publish(results, was_prompted))

    def notify(self, text: str, is_loud: bool) -> None:
        self._soon(lambda: self._say_once(text, is_loud))

    @contextlib.contextmanager
    def progress(self) -> Iterator[Progress]:
        bar = ProgressBar(self._server)
        try:
            yield lambda done, total: self._soon(lambda: bar.advance(done, total))
        finally:
            self._soon(bar.end)

    def _soon(self, call: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(call)

    def _outdate(self) -> None:
        """Marks every result as incomplete, since a change in one file may affect any other."""
        self._checked = {
            path: each._replace(is_complete=False)
            for path, each in self._checked.items()
            if path in self._documents
        }
        self._news.set()

    def _publish(self, results: list[Checked], was_prompted: bool) -> None:
        places, is_news = self._places(), was_prompted
        for checked in results:
            document = checked.document
            if self._documents.get(document.path) is not document:
                continue
            self._checked[document.path] = checked
            versions = {part.uri: part.version for part in document.parts.values()}
            for uri, found in diagnostics_of(checked, places, self._pages).items():
                if self._published.get(uri) != (versions[uri], found):
                    self._published[uri] = versions[uri], found
                    params = types.PublishDiagnosticsParams(uri, found, versions[uri])
                    self._server.text_document_publish_diagnostics(params)
                    is_news |= checked.is_complete
        self._news.set()
        if is_news and self._can("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def _say_once(self, text: str, is_loud: bool) -> None:
        if text in self._notices or len(self._notices) >= _MOST_NOTICES:
            return
        self._notices.add(text)
        kind, message = types.MessageType.Warning, printable(f"dynlint: {text}")
        if is_loud:
            self._server.window_show_message(types.ShowMessageParams(kind, message))
        else:
            self._server.window_log_message(types.LogMessageParams(kind, message))

    async def _result_for(
        self, document: Document, is_enough: Callable[[Checked], bool]
    ) -> Checked | None:
        """Waits a few seconds for a good enough result for this text, else gives the latest."""
        deadline = self._loop.time() + _PATIENCE_SECONDS
        while self._documents.get(document.path) is document:
            checked = self._checked.get(document.path)
            checked = checked if checked and checked.document is document else None
            if (checked and is_enough(checked)) or self._loop.time() >= deadline:
                return checked
            self._news.clear()
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._news.wait(), deadline - self._loop.time())
        return None

    async def _fix_all(self, document: Document) -> types.CodeAction:
        edits = await self._ask(lambda checker: checker.safe_fixes(document.path), is_urgent=True)
        if self._documents.get(document.path) is not document:
            raise JsonRpcContentModified
        edit = self._actions(Checked(document)).workspace_edit(edits) if edits else None
        return types.CodeAction(_FIX_ALL_TITLE, actions.FIX_ALL, edit=edit)

    async def _ask(self, job: Callable[[Checker], T], is_urgent: bool) -> T:
        return await asyncio.wrap_future(self._analyst.ask(job, is_urgent))

    def _find(self, uri: str) -> tuple[Document | None, int]:
        for document in self._documents.values():
            if (cell := document.cell_of(uri)) is not None:
                return document, cell
        return None, 0

    def _actions(self, checked: Checked) -> actions.Actions:
        is_versioned = self._can("workspace.workspace_edit.document_changes")
        return actions.Actions(checked, self._places(), is_versioned)

    def _places(self) -> Places:
        return Places(self._documents, self._server.workspace.position_encoding)

    def _can(self, capability: str, default: Any = False) -> Any:
        found: Any = self._server.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found or default
