"""What is open in the editor, as the files that the workspace knows."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument, Workspace

from dynlint.project.paths import absolute
from dynlint.source.decode import encode, unify_line_ends
from dynlint.source.file import is_notebook


class Part(NamedTuple):
    """A text that the editor shows: a whole file, or one cell."""

    uri: str
    version: int | None
    text: str

    @property
    def lines(self) -> list[str]:
        return unify_line_ends(self.text).split("\n")

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"


class Document(NamedTuple):
    path: str
    parts: Mapping[int, Part]
    """By cell, or under 0 for a Python file."""
    data: bytes

    def cell_of(self, uri: str) -> int | None:
        uri = unquote(uri)
        return next((cell for cell, part in self.parts.items() if unquote(part.uri) == uri), None)


def open_documents(editor: Workspace, known: Mapping[str, Document]) -> dict[str, Document]:
    """By path. One that has not changed is the same object as in `known`."""
    found: dict[str, Document] = {}
    for notebook in editor.notebook_documents.values():
        if path := _path_of(notebook.uri):
            document = _notebook(path if is_notebook(path) else f"{path}.ipynb", notebook, editor)
            is_same = known.get(document.path) == document
            found[document.path] = known[document.path] if is_same else document
    for text in editor.text_documents.values():
        path = _path_of(text.uri)
        if path and _is_python(text) and not editor.get_notebook_document(cell_uri=text.uri):
            # Some editors show a notebook as a script.
            path += ".py" * (is_notebook(path) or text.uri.startswith("untitled:"))
            parts = {0: _part(text)}
            is_same = path in known and known[path].parts == parts
            found[path] = known[path] if is_same else Document(path, parts, encode(text.source))
    return found


def _part(text: TextDocument) -> Part:
    return Part(text.uri, text.version, text.source)


def _is_python(text: TextDocument) -> bool:
    return (text.language_id or "").lower() == "python" or text.path.lower().endswith(".py")


def _notebook(path: str, notebook: types.NotebookDocument, editor: Workspace) -> Document:
    parts: dict[int, Part] = {}
    cells = []
    for number, cell in enumerate(notebook.cells, 1):
        text = editor.text_documents.get(unquote(cell.document))
        if text and cell.kind == types.NotebookCellKind.Code and text.language_id == "python":
            parts[number] = _part(text)
            cells.append({"cell_type": "code", "source": text.source})
        else:
            cells.append({"cell_type": "raw", "source": ""})
    return Document(path, parts, json.dumps({"cells": cells}).encode())


def _path_of(uri: str) -> str | None:
    """None for what is no file's text, such as an old revision beside a diff."""
    if uri.startswith("untitled:"):
        return os.path.join(os.getcwd(), quote(unquote(urlsplit(uri).path), safe=""))
    path = to_fs_path(uri)
    return absolute(path, os.getcwd()) if path and "\0" not in path else None
