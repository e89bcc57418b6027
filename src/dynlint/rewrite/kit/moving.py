"""Moves statements to another depth with libcst, which knows every layout and syntax."""

from __future__ import annotations

from functools import lru_cache

from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.source.learnt import learn, recalled

# libcst recurses in native code, and can take the process down on very deep input.
_MAX_MARKS = 400
_MARKS = "([{.+-*/|&@%"


@lru_cache(maxsize=64)
def moved(statements: str, old: str, new: str) -> str:
    """`statements` lack their first line's `old` indentation, and the result its `new` one."""
    require(old and sum(map(statements.count, _MARKS)) <= _MAX_MARKS)
    key = f"moved {old!r} {new!r} {statements}"
    if (text := recalled(key)) is None:
        learn(key, text := _moved(statements, old, new))
    return text


def _moved(statements: str, old: str, new: str) -> str:
    import libcst  # It takes longer to import than a commit hook has in all.

    try:
        module = libcst.parse_module(f"if True:\n{old}{statements}\n")
    except libcst.ParserSyntaxError:
        refuse()
    block = libcst.ensure_type(module.body[0], libcst.If).body
    if new:
        text = module.code_for_node(block.with_changes(indent=new)).removeprefix(f"\n{new}")
    else:
        text = "".join(map(module.code_for_node, block.body))
    return text.removesuffix("\n")
