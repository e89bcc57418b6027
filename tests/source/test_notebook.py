import ast

import pytest

from dynlint.source.file import MAX_BYTES, Unreadable, read_lines, read_source
from tests.source.notebooks import notebook

PATH = "/project/model.ipynb"


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!ls it's",
        "if a:\n    !ls\nelse:\n    %cd ..",
        "files = !ls\na, b = %sx ls",
        "torch.nn?\n??torch\ntorch.*load*?",
        "!pip install \\\n    torch 'x",
        "pip install torch\ncd ..\nls -l",
        "# setup\n%%bash\nfor f in *; do echo $f; done",
        "%%capture out\na = 1",
        "  a = 1\n  b = 2",
        "await main()",
        "",
    ],
)
def test_ipython_syntax_moves_nothing_after_it(cell):
    source = read_source(PATH, notebook(cell, "%%time\n%ls\né = probe"))
    [probe] = [node for node in ast.walk(source.tree) if getattr(node, "id", "") == "probe"]
    assert source.locate(probe)[1:] == (3, (3, 5), (3, 10))
    assert source.cell_row(probe.lineno) == (3, 3)
    assert source.lineno(3, 3) == probe.lineno


@pytest.mark.parametrize(
    "cell",
    [
        "odd = (3\n% 2\n!= 0)",
        "text = '''\n%d\n!\n'''",
        "odd = 3 \\\n% 2",
        "time = 1\nrun (2)\ncat if a else b\nenv - 1",
        "a = b  # why?",
    ],
)
def test_python_that_resembles_a_magic_is_kept(cell):
    assert read_source(PATH, notebook(cell)).text == cell + "\n"


def test_a_cell_that_does_not_parse_is_left_out_and_placed():
    source = read_source(PATH, notebook("a = '''", "c = 3\nd = = 4", "e = 5", "'''", "  f = ("))
    places = [(fault.location.cell, fault.location.start.row) for fault in source.faults]
    assert places == [(2, 1), (3, 2), (5, 1), (6, 1)]
    [kept] = source.tree.body
    assert source.locate(kept)[1:3] == (4, (1, 1))


@pytest.mark.parametrize(
    ("magic", "is_python"),
    [
        ("%%writefile model.py", True),
        ("%%writefile -a 'my models/net.py'", True),
        ("%%file model.py -a", True),
        ("%%script python3 --bg", True),
        ("%%python", True),
        ("%%writefile run.sh", False),
        ("%%writefile model.py.txt", False),
        ("%%script bash", False),
    ],
)
def test_a_cell_that_is_a_python_program_is_read(magic, is_python):
    source = read_source(PATH, notebook(f"{magic}\na = 1"))
    assert (len(source.tree.body), source.has_own_programs) == (is_python, is_python)


def test_only_a_notebook_s_code_counts_towards_the_limit_of_a_file():
    padding = b'{"plot": "' + b"A" * MAX_BYTES + b'", '
    assert read_source(PATH, padding + notebook("a = 1").lstrip()[1:]).text == "a = 1\n"
    with pytest.raises(Unreadable, match="code is too large"):
        read_source(PATH, notebook("#" * (MAX_BYTES + 1)))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (notebook("a = 1")[:-20], "not valid JSON"),
        (b"[1]", "no list of cells"),
        (b'{"cells": [3]}', "cell 1"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "not text"),
        (b"[" * 100_000 + b"]" * 100_000, "nested too deeply"),
        (b'{\n<<<<<<< HEAD\n"cells": []', "merge conflict"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_notebook_is_refused(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_source(PATH, data)


@pytest.mark.parametrize("data", [b"", notebook("x <- c(1) %in% y$z", language="R")])
def test_a_notebook_without_python_is_empty(data):
    assert read_source(PATH, data).tree.body == []


def test_a_cell_is_shown_as_written():
    assert read_lines(PATH, 2, b"\xef\xbb\xbf" + notebook("%ls\r\na = 1")) == ["%ls", "a = 1"]
