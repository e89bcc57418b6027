"""Each section of pages/*.md is a small project, in the format of tests/infer/snippets.

`# => ready` on a line is the verdict of the compile call or class there, and each `[phrase]`
after it must be in its conditions or gaps. `# fails` marks every blocker of the blocked ones.
Files under `installed/` are a library on the search path. The scripts of the pages named in
`RUNNABLE` are also run under real torch, where what is blocked or unknown must fail.
"""

import inspect
import re
import runpy
import sys
from pathlib import Path

import pytest

from dynlint.workspace.linting import lint
from tests.infer.markdown import read_snippets

PAGES = Path(__file__).parent / "pages"
RUNNABLE = ("sites", "libraries", "settings", "refused", "additions", "objects")
SNIPPETS = read_snippets(PAGES)
_VERDICT = re.compile(r"  # => (\w+)((?: \[.*?\])*)$")


def lines_of(snippet):
    for name, text in snippet.files.items():
        for row, line in enumerate(text.splitlines(), 1):
            yield name, row, line


def expected_of(snippet):
    return {
        (name, row): (found[1], re.findall(r"\[(.*?)\]", found[2]))
        for name, row, line in lines_of(snippet)
        if (found := _VERDICT.search(line))
    }


def lay_out(snippet, folder):
    snippet.write(folder / "project")
    (folder / "project" / "installed").mkdir(exist_ok=True)
    (folder / "project" / "installed").rename(folder / "installed")


def place(location, folder):
    name = Path(location.path).relative_to(folder).as_posix().removeprefix("project/")
    return name, location.start.row


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda snippet: snippet.title)
def test_verdicts(snippet, tmp_path):
    lay_out(snippet, tmp_path)
    settings = {"target-torch": "2.13", "search-paths": [str(tmp_path / "installed")]}
    outcome = lint([tmp_path / "project"], settings, cache=False, jobs=1, verdicts=True)
    assert not outcome.errors
    expected = expected_of(snippet)
    models = {place(model.location, tmp_path): model for model in outcome.models}
    assert {at for at, model in models.items() if model.kind == "site"} <= set(expected)
    said = {at: models[at].verdict if at in models else None for at in expected}
    assert said == {at: verdict for at, (verdict, _) in expected.items()} != {}, models
    for at, (_, phrases) in expected.items():
        words = [caveat.text for caveat in models[at].conditions]
        words += [f"{gap.reason}; {gap.remedy}" for gap in models[at].gaps]
        assert [phrase for phrase in phrases if phrase not in "\n".join(words)] == [], words
    blockers = {place(each.location, tmp_path) for at in expected for each in models[at].blockers}
    assert blockers == {(n, row) for n, row, line in lines_of(snippet) if line.endswith("# fails")}
    if blockers:
        assert any(finding.effect == "break" for finding in outcome.findings)


@pytest.mark.torch
@pytest.mark.parametrize(
    "snippet",
    [each for each in SNIPPETS if each.title.startswith(RUNNABLE)],
    ids=lambda snippet: snippet.title,
)
def test_real_torch_agrees(snippet, tmp_path, monkeypatch):
    import torch

    lay_out(snippet, tmp_path)
    for folder in ("project", "installed"):
        monkeypatch.syspath_prepend(tmp_path / folder)
    monkeypatch.setattr(sys, "argv", ["model.py"])
    real_compile, failed = torch.compile, set()

    def compile_and_go_on(target, **options):
        caller = next(f for f in inspect.stack(0) if f.filename.startswith(str(tmp_path)))
        compiled = real_compile(target, **options)

        def call(*arguments, **keywords):
            torch.compiler.reset()
            try:
                return compiled(*arguments, **keywords)
            except (torch._dynamo.exc.TorchDynamoException, IndexError):
                failed.add((Path(caller.filename).name, caller.lineno))
                return target(*arguments, **keywords)

        return call

    monkeypatch.setattr(torch, "compile", compile_and_go_on)
    loaded = set(sys.modules)
    try:
        with torch._dynamo.config.patch(allow_rnn=False):  # undoes what a script sets
            runpy.run_path(str(tmp_path / "project" / "model.py"), run_name="__main__")
    finally:
        for name in set(sys.modules) - loaded:
            if str(tmp_path) in str(vars(sys.modules[name]).get("__file__")):
                del sys.modules[name]
    failing = ("blocked", "unknown")
    assert failed == {at for at, (said, _) in expected_of(snippet).items() if said in failing}
