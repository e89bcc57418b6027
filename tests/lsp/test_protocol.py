"""The life cycle of a session, and edits by range."""

import random

import pytest
from lsprotocol import types

from dynlint.lsp.protocol import _Texts
from tests.cli.projects import MODEL
from tests.lsp.client import Client
from tests.semantic.trees import write_tree

NOT_INITIALIZED, INVALID_REQUEST, INVALID_PARAMS = -32002, -32600, -32602


def test_a_session_from_before_initialize_to_after_shutdown(tmp_path):
    write_tree(tmp_path, {"model.py": MODEL, "editor.toml": 'target-torch = "2.13"'})
    client, path = Client(tmp_path, start=False), tmp_path / "model.py"

    def refusal(method="textDocument/codeLens", **params):
        params = params or {"textDocument": {"uri": path.as_uri()}}
        return client.answer(method, **params)["error"]["code"]

    client.open(tmp_path / "dropped.py", MODEL)
    assert refusal() == refusal(bad=1) == refusal("shutdown", bad=1) == NOT_INITIALIZED
    folders = [{"uri": (tmp_path / name).as_uri(), "name": name} for name in ("gone", "")]
    options = {"config": "editor.toml"}
    client.start({}, rootUri=None, workspaceFolders=folders, initializationOptions=options)
    client.open(path)
    client.shows(path, "6 DYN101")
    assert list(client.latest) == [path.as_uri()]
    assert refusal(bad=1) == INVALID_PARAMS
    assert refusal("initialize", capabilities={}) == INVALID_REQUEST
    client.ask("shutdown")
    assert refusal() == refusal("shutdown", bad=1) == INVALID_REQUEST
    client.tell("exit")
    assert client.leave(politely=False) == 0


def test_a_cell_outlives_an_edit_by_range(tmp_path):
    client, cell = Client(tmp_path), "vscode-notebook-cell:/book.ipynb#W0%3D%3D"
    book = {"uri": (tmp_path / "book.ipynb").as_uri(), "version": 0}
    client.tell(
        "notebookDocument/didOpen",
        notebookDocument={**book, "notebookType": "x", "cells": [{"kind": 2, "document": cell}]},
        cellTextDocuments=[{"uri": cell, "languageId": "python", "version": 0, "text": MODEL}],
    )
    client.shows(cell, "6 DYN101")
    top = {"line": 0, "character": 0}
    changes = [{"range": {"start": top, "end": top}, "text": "\n"}] * 2
    edit = {"document": {"uri": cell, "version": 1}, "changes": changes}
    change = {"cells": {"textContent": [edit]}}
    client.tell("notebookDocument/didChange", notebookDocument=book, change=change)
    client.shows(cell, "8 DYN101")
    assert client.leave() == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_random_edits_by_range_give_the_editors_text(encoding):
    rng = random.Random(0)
    texts = _Texts(None, types.TextDocumentSyncKind.Full, None, encoding)
    texts.put_text_document(types.TextDocumentItem("file:///a.py", "python", 0, ""))
    held = []

    def position(index):
        line = "".join(held[:index]).rpartition("\n")[2]
        units = len(line.encode(f"{encoding}-le".replace("8-le", "8"))) * 8 // int(encoding[4:])
        is_at_end = held[index : index + 1] in ([], ["\n"], ["\r\n"])
        return types.Position("".join(held[:index]).count("\n"), units + 5 * is_at_end)

    for version in range(300):
        start = rng.randint(0, len(held))
        end = min(start + rng.randint(0, 2), len(held))
        new = rng.choices(["a", "é", "\U0001f600", "\f", "\u2028", "\n", "\r\n"], k=version % 4)
        span = types.Range(position(start), position(end))
        change = types.TextDocumentContentChangePartial(span, "".join(new))
        name = types.VersionedTextDocumentIdentifier(version, "file:///a.py")
        texts.update_text_document(name, change)
        held[start:end] = new
        assert texts.get_text_document("file:///a.py").source == "".join(held)
