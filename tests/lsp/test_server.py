"""The server, through the protocol. Most tests share one, each in a project of its own."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

import dynlint
import dynlint.rules
from dynlint.cli.main import run
from tests.cli.projects import CALLER, CLEAN, HELPER, MODEL
from tests.lsp.client import Client, applied
from tests.semantic.trees import write_tree

SETTINGS = '[tool.dynlint]\ntarget-torch = "2.13"\n'
LEGACY = """import torch


class Net(torch.nn.Module):
    def forward(self, x):
        name = "\U0001f600"; y = x.relu()
        y = torch.autograd.Variable(y)
        z = y * 2
        z = torch.autograd.Variable(z)
        return z
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    client = Client(tmp_path_factory.mktemp("editor"))
    yield client
    assert client.leave() == 0


@pytest.fixture
def editor(shared):
    yield shared
    for uri in [each for each in shared.latest if not each.startswith("cell:")]:
        shared.tell("textDocument/didClose", textDocument={"uri": uri})
    shared.tell("workspace/didChangeConfiguration", settings={"dynlint": {}})


@pytest.fixture
def root(tmp_path):
    write_tree(tmp_path, {"pyproject.toml": SETTINGS, "model.py": CALLER, "ops.py": HELPER})
    return tmp_path


def test_a_diagnostic_is_the_command_lines_finding_with_its_chain_and_page(editor, root):
    editor.open(root / "ops.py")
    [shown] = editor.shows(root / "ops.py", "2 DYN101")
    [finding] = dynlint.check(root / "ops.py")
    assert shown["message"].startswith(finding.message)
    assert shown["range"]["start"] == {"line": 1, "character": finding.location.start.column - 1}
    related = {each["message"]: each["location"] for each in shown["relatedInformation"]}
    assert {note.text for note in finding.evidence} < related.keys()
    call = related["Net.forward calls gate"]
    assert (call["uri"], call["range"]["start"]["line"]) == ((root / "model.py").as_uri(), 6)
    page = Path(url2pathname(urlsplit(shown["codeDescription"]["href"]).path))
    assert page.read_text().startswith("# tensor-branch (DYN101)")


def test_unsaved_edits_of_a_caller_count_until_it_is_closed(editor, root):
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")
    editor.open(root / "model.py", CALLER.replace("gate(x)", "x"))
    editor.shows(root / "ops.py")
    editor.tell("textDocument/didClose", textDocument={"uri": (root / "model.py").as_uri()})
    editor.shows(root / "ops.py", "2 DYN101")


def test_a_callers_finding_does_not_blink_while_the_helper_is_typed_in(editor, root):
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")
    start = len(editor.heard)
    editor.type(root / "ops.py", f"\n{HELPER}")
    editor.shows(root / "ops.py", "3 DYN101")
    shown = [each["params"] for each in editor.heard[start:] if "diagnostics" in each["params"]]
    assert all(each["diagnostics"] for each in shown)


def test_half_typed_code_keeps_the_last_good_results(editor, root):
    editor.open(root / "ops.py")
    editor.open(root / "model.py", CALLER + "        # unsaved\n")
    editor.shows(root / "ops.py", "2 DYN101")
    editor.type(root / "model.py", CALLER + "    def (\n")
    editor.shows(root / "model.py", "8 DYN001")
    editor.type(root / "ops.py", f"\n\n{HELPER}")
    editor.shows(root / "ops.py", "4 DYN101")
    editor.type(root / "ops.py", f"import (\n\n\n{HELPER}")
    editor.shows(root / "ops.py", "5 DYN101", "1 DYN001")
    assert editor.actions(root / "ops.py", 5) == []


def test_only_the_newest_of_many_edits_is_analysed(editor, root):
    editor.open(root / "model.py")
    editor.shows(root / "model.py")
    start = len(editor.heard)
    filler = "".join(f"class N{n}(Net): pass\n" for n in range(300))
    for count in range(50):
        last = editor.type(root / "model.py", "\n" * count + MODEL + filler)
    editor.shows(root / "model.py", "55 DYN101")
    versions = [each["params"].get("version") for each in editor.heard[start:]]
    assert last in versions and len(versions) < 25


def test_suppressed_baselined_and_excluded_findings_stay_hidden(editor, root, monkeypatch):
    write_tree(root, {"pyproject.toml": SETTINGS + 'exclude = ["old"]', "old/net.py": MODEL})
    monkeypatch.chdir(root)
    assert run(["--write-baseline", "--no-cache", "-q"]) == 0
    extra = MODEL.replace("> 0:", "> 0:  # dynlint: ignore[DYN101]\n            print(x)")
    for name, text in (("ops.py", None), ("old/net.py", None), ("new.py", extra)):
        editor.open(root / name, text)
    editor.shows(root / "new.py", "7 DYN201")
    editor.actions(root / "new.py", 7)  # Waits for the callers.
    assert editor.shows(root / "ops.py") == editor.shows(root / "old/net.py") == []


def test_changes_on_disk_are_picked_up(editor, root):
    editor.told("client/registerCapability", "didChangeWatchedFiles")
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")
    for name, text, shown in [
        ("pyproject.toml", SETTINGS + "ignore = 3", ["1 None"]),
        ("pyproject.toml", SETTINGS + 'ignore = ["DYN1"]', []),
        ("pyproject.toml", SETTINGS, ["2 DYN101"]),
        ("model.py", CLEAN, []),
    ]:
        (root / name).write_text(text)
        change = {"uri": (root / name).as_uri(), "type": 2}
        editor.tell("workspace/didChangeWatchedFiles", changes=[change])
        found = editor.shows(root / "ops.py", *shown)
        assert shown != ["1 None"] or "pyproject.toml: ignore" in found[0]["message"]


def test_the_clients_settings_win_and_a_bad_one_is_named(editor, root):
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")
    options = {"settings": {"ignore": ["tensor-branch"]}}
    editor.tell("workspace/didChangeConfiguration", settings={"dynlint": options})
    editor.shows(root / "ops.py")
    editor.tell("workspace/didChangeConfiguration", settings={"dynlint": {"alowPlugins": True}})
    assert "allowPlugins" in editor.told("window/showMessage", "alowPlugins")["message"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_actions_rewrite_suppress_and_fix_all_as_the_command_line_does(editor, root, end):
    path, text = root / "net.py", LEGACY.replace("\n", end)
    path.write_bytes(text.encode())
    editor.open(path)
    editor.shows(path, "7 DYN403", "9 DYN403")
    rewrite, suppress, everything = editor.actions(path, 7)
    assert rewrite["title"].startswith("Safe fix: ") and rewrite["isPreferred"]
    assert applied(rewrite, text) == text.replace("torch.autograd.Variable(y)", "y.detach()")
    assert applied(suppress, text) == text.replace("(y)", "(y)  # dynlint: ignore[DYN403]")
    [on_save] = editor.actions(path, 1, only=["source.fixAll"])
    assert path.read_bytes() == text.encode()
    run([str(path), "--fix", "--no-cache", "-q"])
    fixed = path.read_bytes().decode()
    resolved = editor.ask("codeAction/resolve", **everything)
    assert applied(on_save, text) == applied(resolved, text) == fixed != text


def test_an_unsafe_rewrite_states_its_condition_and_is_not_applied_on_save(editor, root):
    text = MODEL.replace("x.relu().T", "x.log()")
    (root / "net.py").write_text(text)
    [finding] = dynlint.check(root / "net.py")
    editor.open(root / "net.py")
    rewrite, _ = editor.actions(root / "net.py", 6)
    assert rewrite["title"].startswith("Unsafe fix: ") and not rewrite["isPreferred"]
    assert finding.fix.condition and finding.fix.condition in rewrite["title"]
    assert editor.actions(root / "net.py", 1, only=["source.fixAll"]) == []


def test_a_generated_file_is_offered_no_edit(editor, root):
    editor.open(root / "net.py", f"# @generated\n{LEGACY}")
    editor.shows(root / "net.py", "8 DYN403", "10 DYN403")
    assert editor.actions(root / "net.py", 8) == []


def test_each_class_and_compile_call_has_its_verdict(editor, root):
    plain = "class Plain(torch.nn.Module):\n    def forward(self, x):\n        return x + 1\n"
    call = "torch.compile(Net(), fullgraph=True)(torch.ones(2))\n"
    editor.open(root / "model.py", CALLER + plain + call)
    lenses = editor.lenses(root / "model.py")
    assert [(each["range"]["start"]["line"], each["command"]["title"]) for each in lenses] == [
        (4, "dynlint: blocked by tensor-branch"),
        (7, "dynlint: ready"),
        (10, "dynlint: Net is blocked by tensor-branch"),
    ]
    command = lenses[0]["command"]
    editor.ask(
        "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
    )
    assert editor.told("window/showDocument", "ops.py")["selection"]["start"]["line"] == 1


def test_hover_says_what_is_known_and_why_not(editor, root):
    text = """import torch, absent

class Net(torch.nn.Module):
    def forward(self, x):
        n = x.shape[0]
        y = absent.op(x)
        return x > 0

model = torch.compile(Net(), dynamic=True)
model(torch.ones(4, 3))
"""
    editor.open(root / "net.py", text)
    assert "as the program runs it: a float tensor of" in editor.hover(root / "net.py", 4, 22)
    assert "an int, computed from a size" in editor.hover(root / "net.py", 5, 8)
    assert "absent" in editor.hover(root / "net.py", 6, 8)
    assert "a bool tensor" in editor.hover(root / "net.py", 7, 17)
    assert editor.hover(root / "net.py", 2, 0) is editor.hover(root / "net.py", 99, 9) is None
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")
    assert "tensor" in editor.hover(root / "ops.py", 4, 11)


def test_a_notebook_is_checked_cell_by_cell_as_it_changes(editor, root):
    texts = {"cell:a": "# Title", "cell:b": "%load_ext x\nimport torch", "cell:c": LEGACY[15:]}
    book = {"uri": (root / "book.ipynb").as_uri(), "version": 0}
    kinds = {"cell:a": (1, "markdown"), "cell:b": (2, "python"), "cell:c": (2, "python")}
    cells = [{"kind": kinds[uri][0], "document": uri} for uri in texts]
    editor.tell(
        "notebookDocument/didOpen",
        notebookDocument={**book, "notebookType": "jupyter-notebook", "cells": cells},
        cellTextDocuments=[
            {"uri": uri, "languageId": kinds[uri][1], "version": 0, "text": text}
            for uri, text in texts.items()
        ],
    )
    editor.shows("cell:c", "4 DYN403", "6 DYN403")
    [on_save] = editor.actions("cell:c", 1, only=["source.fixAll"])
    assert applied(on_save, texts["cell:c"]).count(".detach()") == 2
    assert [each["range"]["start"]["line"] for each in editor.lenses("cell:c")] == [0]
    assert editor.lenses("cell:b") == []
    change = {"document": {"uri": "cell:c", "version": 1}, "changes": [{"text": MODEL[15:]}]}
    removal = {"array": {"start": 0, "deleteCount": 1}, "didClose": [{"uri": "cell:a"}]}
    cells = {"structure": removal, "textContent": [change]}
    editor.tell("notebookDocument/didChange", notebookDocument=book, change={"cells": cells})
    editor.shows("cell:c", "3 DYN101")
    closed = [{"uri": "cell:b"}, {"uri": "cell:c"}]
    editor.tell("notebookDocument/didClose", notebookDocument=book, cellTextDocuments=closed)
    editor.shows("cell:c")


def test_odd_texts_and_names_are_checked(editor, root):
    line = 'name = "é\x0c"; print(name)'
    text = "# coding: latin-1\n" + MODEL.replace("if x.sum() > 0:", f"{line}\n        if True:")
    editor.open(root / "café #1.py", text)
    [shown] = editor.shows(root / "café #1.py", "7 DYN201")
    assert shown["range"]["start"]["character"] == 8 + line.index("print")
    editor.open("untitled:Untitled-1", MODEL + "# \ud83d\n")
    editor.shows("untitled:Untitled-1", "6 DYN101")
    editor.open(root / "nul.py", "\0")
    editor.shows(root / "nul.py", "1 DYN001")
    editor.open(root / "deep.py", "x = " + "(" * 9000)
    editor.shows(root / "deep.py", "1 DYN001")


def test_bad_messages_are_survived(editor, root):
    editor.send(b"{not json")
    editor.tell("textDocument/didOpen", textDocument=3)
    editor.type(root / "never-opened.py", "")
    assert editor.actions(root / "never-opened.py", 1) == []
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")


def test_a_projects_plugins_run_only_once_the_client_allows_them(editor, root):
    rule = (Path(dynlint.rules.__path__[0]) / "tensor_branch.py").read_text()
    rule = rule.replace("DYN101", "ACME1").replace('"tensor-branch"', '"acme-branch"', 1)
    ran = f"\nprint('noise')\nopen({str(root / 'ran')!r}, 'w').close()\n"
    settings = SETTINGS + 'plugins = ["./lint"]\nselect = ["DYN", "ACME"]'
    write_tree(root, {"pyproject.toml": settings, "lint/acme_branch.py": rule + ran})
    editor.open(root / "net.py", MODEL)
    editor.shows(root / "net.py", "6 DYN101")
    editor.told("window/showMessage", "was not run")
    editor.lenses(root / "net.py")
    editor.hover(root / "net.py", 6, 11)
    editor.actions(root / "net.py", 1, only=["source.fixAll"])
    assert not (root / "ran").exists()
    editor.tell("workspace/didChangeConfiguration", settings={"dynlint": {"allowPlugins": True}})
    editor.shows(root / "net.py", "6 ACME1", "6 DYN101")
    assert (root / "ran").exists()


def test_a_plain_client_gets_its_encoding_and_has_the_disk_watched_for_it(root):
    editor = Client(root, {"general": {"positionEncodings": ["utf-8"]}}, {"cache": False})
    line = 'name = "\U0001f600"; y = torch'
    editor.open(root / "net.py", LEGACY.replace("y = torch", line))
    found = editor.shows(root / "net.py", "7 DYN403", "9 DYN403")
    assert found[0]["range"]["start"]["character"] == 8 + line.encode().index(b"torch")
    assert all(each["edit"]["changes"] for each in editor.actions(root / "net.py", 9))
    editor.open(root / "ops.py")
    editor.shows(root / "ops.py", "2 DYN101")
    (root / "model.py").unlink()
    editor.shows(root / "ops.py")
    assert editor.leave(politely=False) == 1
    assert sorted(each.name for each in root.iterdir()) == ["ops.py", "pyproject.toml"]
