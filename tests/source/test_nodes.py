import ast
import sysconfig
from pathlib import Path

import pytest

from dynlint.source.syntax.nodes import walk

NO_CODE = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)
RARE = """
async def f(a, /, *b, c, d=1, **e):
    global g
    match {**a, 1: f"{b!r:{c}}"}:
        case {1: None, **rest} | A(x=[*_]) as y if y:
            return [x async for x in a if x]
"""


@pytest.mark.parametrize("name", ["", "argparse", "dataclasses", "typing"])
def test_it_walks_what_ast_does_in_the_same_order(name):
    path = Path(sysconfig.get_path("stdlib"), f"{name}.py")
    tree = ast.parse(path.read_bytes() if name else RARE)
    assert walk(tree) == [node for node in ast.walk(tree) if not isinstance(node, NO_CODE)]
