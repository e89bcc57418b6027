"""Moves whole statements into a new block with libcst, which knows every layout and syntax."""

from __future__ import annotations

import libcst

from dynlint.rewrite.kit.site import refuse, require

# libcst recurses in native code, and can take the process down on very deep input.
_MAX_MARKS = 400
_MARKS = "([{.+-*/|&@%"


def indented(statements: str, outer: str, inner: str) -> str:
    """`statements` lack their first line's `outer` indentation, and the result its `inner` one."""
    require(sum(map(statements.count, _MARKS)) <= _MAX_MARKS)
    try:
        module = libcst.parse_module(f"if True:\n{outer}{statements}\n")
    except libcst.ParserSyntaxError:
        refuse()
    block = libcst.ensure_type(module.body[0], libcst.If).body
    moved = module.code_for_node(block.with_changes(indent=inner))
    return moved.removeprefix(f"\n{inner}").removesuffix("\n")
