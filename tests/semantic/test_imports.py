import ast
import json
import os
import random
from pathlib import Path

import pytest

import dynlint
from dynlint.semantic.search.imports import parse_line, read_code, scan_imports
from dynlint.semantic.search.mentions import defined_names, starred_names, used_names
from dynlint.source import disk


def code_in(name, data):
    with disk.overlaid({os.path.abspath(name): data}):
        return read_code(name)


def scanned(code):
    statements = (item for line in scan_imports(code).split("\n") for item in parse_line(line))
    return {(item.module, item.level, *name) for item in statements for name in item.names}


def parsed(code):
    found = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            found |= {(a.name, 0, "", a.asname or a.name.split(".")[0]) for a in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {
                (node.module or "", node.level, a.name, a.asname or a.name) for a in node.names
            }
    return found


@pytest.mark.parametrize(
    "source",
    [
        "import a.b, c as d",
        "import a . b as c",
        "from .import a",
        "from .. a import*",
        "from a import(b,  # see (c)\n  d as e,\n)",
        "from a import b, \\\n  c",
        "# C:\\\nimport a",
        "x = 1; import a; from b import c",
        "def f():\n\tif x: from a import b",
        "import zipimport\nfrom import_utils import important",
        "from \u6a21\u578b import caf\u00e9",
        "import a\r\nimport b\rimport c",
        "\ufeffimport a",
        '"""To import this:\n>>> from a import b\n"""\n# import c',
    ],
)
def test_the_scan_agrees_with_the_parser(source):
    assert scanned(code_in("a.py", source.encode())) == parsed(source.encode())


def test_no_comment_or_string_hides_an_import():
    rng = random.Random(0)
    bits = ["import", "from", "a", "(", ")", ",", " ", " ", "\\", "#", ":", ";", "*", "."]
    statements = ["import p.q", "from p import (q,{}\n r)", "from .p \\\n import q", "import r"]
    for _ in range(2000):
        noise = ["".join(rng.choices(bits, k=rng.randrange(8))) for _ in range(3)]
        literal = noise[0].replace("\\", "")
        before = rng.choice([f"#{noise[0]}\n", f"'{literal}'; ", f"r'''\n{noise[0]}\n#'''\n"])
        code = f"{before}{rng.choice(statements).format('#' + noise[1])}  #{noise[2]}\n".encode()
        assert scanned(code) >= parsed(code), code


def test_the_scan_misses_no_import_in_real_code():
    paths = list(Path(dynlint.__file__).parent.rglob("*.py"))
    assert paths
    for path in paths:
        assert scanned(read_code(str(path))) >= parsed(path.read_bytes()), path


def test_notebooks_are_scanned_by_their_code_cells():
    cells = [
        {"cell_type": "markdown", "source": "import prose"},
        {"cell_type": "code", "source": ["%ls\n", "import a"]},
    ]
    code = code_in("a.ipynb", json.dumps({"cells": cells}).encode())
    assert scanned(code) == {("a", 0, "", "a")}


def test_garbage_holds_no_imports():
    for data in (b"\xff\xfe\x00", b"from a import (", b"x import " * 20_000):
        assert scanned(code_in("a.py", data)) == set()


def test_defined_names_are_those_of_the_top_level():
    code = b'''
from x import (
    passed_on as passed_on,
)
a, b = c = call(keyword=1)
d: Kind = {
    "key": other(inner=2),
}
table[key] = thing.field = 3
__version__ = "1"
if ready:
    def e(
        parameter=1,
    ):
        local = """
prose = 1
"""
else: f = None
class G:
    def method(self):
        global h
'''
    assert defined_names(code) == set("abcdefGh")


def test_passing_a_name_on_is_not_using_it():
    code = b'from a import p, q, r\n__all__ = ["p"]  # p\nlog = make()\nq = wrap(q)\nf"{r(log)}"'
    assert used_names(code) & {"p", "q", "r", "log"} == {"q", "r"}


@pytest.mark.parametrize(
    ("listing", "names"),
    [
        ("__all__ = ['a']", "a"),
        ("__all__ = ['a']\n__all__ += more", "ab"),
        ("__all__ = [*x]", "ab"),
    ],
)
def test_a_star_brings_what_is_listed_if_that_is_certain(listing, names):
    assert starred_names(f"a = 1\ndef b(): ...\n{listing}".encode()) == set(names)
