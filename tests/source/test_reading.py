import ast
import os
import random
import warnings

import pytest

from dynlint.source.file import MAX_BYTES, Unreadable, read_lines, read_source
from dynlint.source.syntax.nesting import MAX_DEPTH
from dynlint.workspace.stack import on_deep_stack

PATH = "/project/model.py"


def refusal(data: bytes | str) -> Unreadable:
    with pytest.raises(Unreadable) as caught:
        on_deep_stack(lambda: read_source(PATH, data.encode() if isinstance(data, str) else data))
    assert caught.value.location.path == PATH
    return caught.value


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding", "word"),
    [
        ("#\n#", "utf-8", "é模😀"),
        ("#\n#", "utf-8-sig", "é模😀"),
        ("#!/usr/bin/python\n# vim: set fileencoding=gbk :", "gbk", "模型了"),
        ("# -*- coding: latin-1-unix -*-\n", "latin-1", "éàü"),
        ("\n# coding=CP1252", "cp1252", "€“”"),
        ("#\n#", "utf-8", "\u2028\x85\f"),
    ],
)
def test_columns_count_characters_however_the_file_is_saved(header, encoding, word, line_end):
    text = f'{header}\ns = "{word}"; total = f(\n    "{word}")\n'
    source = read_source(PATH, text.replace("\n", line_end).encode(encoding))
    call = source.tree.body[1].value
    assert source.text == text
    assert source.locate(call)[1:] == (0, (3, 20), (4, 11))
    assert source.segment(call) == f'f(\n    "{word}")'


def test_a_coding_comment_below_code_declares_nothing():
    assert "é" in read_source(PATH, "a = 1\n# coding: latin-1\nb = 'é'\n".encode()).text


@pytest.mark.parametrize(
    ("data", "cause", "row"),
    [
        ("a = 1\n".encode("utf-16"), "UTF-16", 1),
        ("a = 1\n".encode("utf-16-be"), "UTF-16", 1),
        ("a = 1\n".encode("utf-32"), "UTF-32", 1),
        (b"a = 1\r\nb = '\xe9'\n", "0xe9 cannot be decoded as utf-8", 2),
        (b"# coding: ansi\n", "unknown text encoding, ansi", 1),
        (b"# coding: hex\n", "unknown text encoding, hex", 1),
        (b"\xef\xbb\xbf# coding: latin-1\n", "byte order mark", 1),
        (b"a = 1\n# \0\n", "NUL", 2),
        ("a = 1\nprint 'loading'\n", "Python 2", 2),
        ("a = 1\n<<<<<<< HEAD\nb = 1\n=======\nb = 2\n>>>>>>> topic\n", "merge conflict", 2),
        ("a = 1\nnet = Net(", "never closed", 2),
        ("type A = int\ndef f[T](): ...\nb = = 1\n", "syntax error", 3),
        ("a = f'{'b'\n", "syntax error", 1),
    ],
)
def test_a_refusal_names_its_cause_and_row(data, cause, row):
    error = refusal(data)
    assert cause in error.message
    assert error.location.start.row == row


@pytest.mark.parametrize(
    "text",
    [
        "[" * 300 + "]" * 300,
        "x" + "+x" * (MAX_DEPTH + 10),
        "x" + "+x" * 1_000_000,
        "x" + ".f()" * 100_000,
        "f'{x" + "+x" * 100_000 + "}'",
        "-" * 100_000 + "x",
        "if a: pass\n" + "elif a: pass\n" * 12_000,
        "".join(" " * depth + "if a:\n" for depth in range(150)) + " " * 150 + "pass",
    ],
    ids=["brackets", "sum", "huge-sum", "calls", "f-string", "signs", "elif", "blocks"],
)
def test_deep_nesting_is_refused(text):
    assert "nested too deeply" in refusal(text).message


@pytest.mark.parametrize(
    "text",
    ["x" + "+x" * 2500, "t = [" + "-0.5, " * 15_000 + "]", "a.b(c[0])\n" * 8000],
    ids=["sum", "table", "statements"],
)
def test_long_but_shallow_code_is_read(text):
    assert on_deep_stack(lambda: read_source(PATH, text.encode())).tree.body


def test_what_is_not_a_small_regular_file_is_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "link.py").symlink_to("gone.py")
    (tmp_path / "big.py").touch()
    os.truncate(tmp_path / "big.py", MAX_BYTES + 1)
    causes = {"pipe": "regular file", "link": "link", "big": "too large", "gone": "No such file"}
    for name, cause in causes.items():
        with pytest.raises(Unreadable, match=cause):
            read_source(str(tmp_path / f"{name}.py"))
        assert read_lines(str(tmp_path / f"{name}.py")) == []


def test_the_parser_s_warnings_stay_quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert read_source(PATH, b'a = "\\d"; b = 1if a else 2\n').tree.body


def test_lines_are_shown_even_for_a_file_that_is_refused():
    assert read_lines(PATH, data=b"a = (\r\nb = '\xe9'") == ["a = (", "b = '\ufffd'"]


def test_damaged_source_is_read_or_refused_and_nothing_else():
    text = (
        "type A[T] = list[T]\n"
        "def f[T](*a: *T):\n"
        "    try: x[*a, f'{a['k']!r:>{w}} {b=}' 'c']\n"
        "    except* A, B: return t'''{a}\\n'''\n"
    )
    rng = random.Random(0)
    outcomes = set()
    for _ in range(1500):
        at = rng.randrange(len(text))
        damaged = (
            text[:at] + rng.choice(["", *"{}[]()'\"\\#\n:!=*,é"]) + text[at + rng.randrange(3) :]
        )
        try:
            outcomes.add(type(read_source(PATH, damaged.encode()).tree))
        except Unreadable:
            outcomes.add(Unreadable)
    assert outcomes == {ast.Module, Unreadable}
