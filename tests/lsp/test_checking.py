"""The server's work, without the protocol."""

import gc
import random
import sys

import pytest

from dynlint.fix.edits import apply_edits
from dynlint.lsp.checking import Checker
from dynlint.lsp.documents import Document, Part
from dynlint.lsp.options import Options
from dynlint.lsp.revisions import edits_between
from dynlint.source.interrupt import Interrupted, interrupted_when
from tests.cli.projects import CALLER, HELPER, write


@pytest.fixture
def ops(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("pyproject.toml", "")
    write("model.py", CALLER)
    return str(write("ops.py", HELPER).resolve())


def document(path, text):
    return Document(path, {0: Part("uri", 0, text)}, text.encode())


def checker_of(path, text):
    checker = Checker(Options(cache=False), lambda text, is_loud: None)
    checker.take({path: document(path, text)})
    return checker


def test_memory_is_flat_over_many_edits(ops):
    checker, blocks = checker_of(ops, HELPER), []
    for count in range(60):
        checker.take({ops: document(ops, HELPER.replace("> 0", f"> {count}"))})
        [quick], [whole] = checker.quick_pass(ops), checker.check_all()
        assert len(whole.findings) == 1
        assert quick.findings == [whole.findings[0]._replace(fix=None)] or not count
        if count in (29, 59):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    # One tree of this file that was never let go would be over a hundred blocks an edit.
    assert blocks[1] - blocks[0] < 30 * 40


def test_a_glance_leaves_rewrites_to_the_whole_check(ops):
    legacy = "    x = torch.autograd.Variable(x.relu())\n    if "
    text = "import torch\n" + HELPER.replace("    if ", legacy, 1)
    checker = checker_of(ops, HELPER)
    checker.check_all()
    checker.take({ops: document(ops, text)})
    [quick] = checker.quick_pass(ops)
    assert quick.findings and not any(each.fix for each in quick.findings)
    likely, [whole] = checker.with_rewrites(quick), checker.check_all()
    assert likely.findings == whole.findings and any(each.fix for each in whole.findings)


def test_an_interruption_at_any_point_changes_no_later_result(ops):
    [expected] = checker_of(ops, HELPER).check_all()
    for steps in range(1000):
        checker, left = checker_of(ops, HELPER), iter(range(steps))
        try:
            with interrupted_when(lambda left=left: next(left, None) is None):
                checker.check_all()
        except Interrupted:
            assert checker.check_all() == [expected]
        else:
            break
    assert steps > 3


def test_a_comment_is_not_called_unused_before_the_callers_are_known(ops):
    write("dynlint.toml", 'extend-select = ["DYN002"]')
    checker = checker_of(ops, HELPER.replace("> 0:", "> 0:  # dynlint: ignore[DYN101]"))
    for ask in (
        lambda: checker.quick_pass(ops),
        checker.check_all,
        lambda: checker.quick_pass(ops),
    ):
        assert ask()[0].findings == []
    write("model.py", "")
    assert [each.code for each in checker.check_all()[0].findings] == ["DYN002"]


def test_the_edits_between_two_texts_turn_one_into_the_other():
    rng = random.Random(0)
    for _ in range(500):
        old, new = ("\n".join(rng.choices(["", "a", "b"], k=rng.randrange(5))) for _ in range(2))
        edits = edits_between(document("/a.py", old), new.encode())
        assert apply_edits("/a.py", old.encode(), edits) == new.encode()
