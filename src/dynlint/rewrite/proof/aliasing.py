"""Whether anything else can see a tensor, so that a copy may stand in for it.

Many rewrites give a new tensor where the old code gave a view, or the other way round. That shows
only if something writes in place. So the function's variables are put in groups that may share
memory, whatever the order of its statements, and each group has a list of the writes to it.
"""

from __future__ import annotations

import ast

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.scope import end_of, start_of
from dynlint.rewrite.kit.syntax import assigned_value, iterated_by, owner_of
from dynlint.rewrite.proof.calls import (
    helper_of,
    layer_kind,
    operation,
    user_of,
    works_in_place,
)
from dynlint.rewrite.proof.kinds import is_number, is_tensor
from dynlint.semantic.syntax import assigned_targets, last_word
from dynlint.source.syntax.nodes import children
from dynlint.torchdb import operators as ops


def is_new(body: Body, node: ast.AST) -> bool:
    """Whether an expression gives a tensor that shares no memory with another."""
    if isinstance(node, ast.UnaryOp):
        return not isinstance(node.op, ast.UAdd)
    if isinstance(node, ast.BinOp):
        return not any(isinstance(each, ast.List | ast.Tuple) for each in (node.left, node.right))
    if isinstance(node, ast.Compare) or layer_kind(body, node):
        return True
    name, operands, _ = operation(body, node)
    if name in ops.MAY_ALIAS - {"einsum", "expand", "expand_as"} and operands:
        return is_new(body, operands[0])
    return name in ops.NEW


def is_private(body: Body, name: str, statement: ast.stmt) -> bool:
    """Whether, on reaching `statement`, a local holds a new tensor that has no other name."""
    scope = body.scope
    match version := scope.version(name, statement):
        case ast.Assign(targets=[ast.Name(id=bound)], value=value) if bound == name:
            if not is_new(body, value) or name in scope.shared:
                return False
        case _:
            return False
    return all(
        _only_reads(body, read)
        for read in scope.reads_since(name, version, statement)
        if isinstance(read.ctx, ast.Load)
        and start_of(read) < start_of(statement)
        and not scope.is_inside(read, version)
    )


def is_changed_later(body: Body, node: ast.AST, statement: ast.stmt) -> bool:
    """Whether the function may write, after `statement`, into memory that `node` shares."""
    start = start_of([statement, *body.scope.loops_around(statement)][-1])
    return any(
        end_of(write) >= start and not body.scope.is_inside(write, statement)
        for write in writes_to(body, node)
    )


def check_may_be_copy(context: Context, node: ast.Subscript) -> None:
    """Refuses if a write would have shown through the view that a subscript gave."""
    statement = context.statement_of(node)
    require(isinstance(node.ctx, ast.Load) and not is_changed_later(context, node, statement))
    require(
        not any(context.scope.is_inside(write, statement) for write in writes_to(context, node))
        or is_new(context, user_of(context, node))
    )
    context.changes("the result is now a copy")


def may_overlap(body: Body, node: ast.AST, steps: int = 8) -> bool:
    """Whether an expression may be a view in which several elements are one place in memory."""
    if isinstance(node, ast.Name):
        given = body.scope.definition(node)
        return given is not None and (not steps or may_overlap(body, given, steps - 1))
    if isinstance(node, ast.Call) and last_word(node.func) in ops.OVERLAPPING:
        return True
    is_view = not is_new(body, node)
    return is_view and any(may_overlap(body, part, steps) for part in children(node))


def writes_to(body: Body, node: ast.AST) -> list[ast.AST]:
    """The function's writes in place to what an expression may share memory with."""
    memory = _memory(body)
    groups = {memory.group(holder) for holder in _holders(body, node)}
    return [write for group in groups for write in memory.writes.get(group, [])]


class _Memory:
    """Groups the variables that may ever share memory, whatever the order of statements."""

    def __init__(self, body: Body, follows_calls: bool = True) -> None:
        self._leaders: dict[str, str] = {}
        written: list[tuple[ast.AST, ast.AST]] = []
        for node in body.scope.parents:
            if isinstance(node, ast.Call):
                written += [(each, node) for each in _written_by(body, node, follows_calls)]
                if last_word(node.func) == "append" and isinstance(node.func, ast.Attribute):
                    self._join(_holders(body, node))
            elif isinstance(node, ast.AugAssign):
                # `outputs += (weights,)` adds to a sequence, and writes to no tensor in it.
                if isinstance(node.value, ast.Tuple | ast.List) and not is_tensor(
                    body, node.target
                ):
                    self._join([*_holders(body, node.target), *_holders(body, node.value)])
                elif not is_number(body, node.target):
                    written.append((node.target, node))
            elif isinstance(node, ast.stmt):
                given = assigned_value(node) or iterated_by(node)
                for target in assigned_targets(node) if given else ():
                    if isinstance(target, ast.Subscript):
                        written.append((target, node))
                    whole = (
                        target.value if isinstance(target, ast.Subscript | ast.Attribute) else node
                    )
                    if given and not body.tensor(whole):
                        self._join([*_holders(body, target), *_holders(body, given)])
        self.writes: dict[str, list[ast.AST]] = {}
        for place, write in written:
            for group in {self.group(holder) for holder in _holders(body, place)}:
                self.writes.setdefault(group, []).append(write)

    def group(self, holder: str) -> str:
        while holder in self._leaders:
            holder = self._leaders[holder]
        return holder

    def _join(self, holders: list[str]) -> None:
        groups = list(dict.fromkeys(map(self.group, holders)))
        self._leaders.update(dict.fromkeys(groups[:-1], groups[-1]) if groups else {})


def _memory(body: Body, follows_calls: bool = True) -> _Memory:
    if "memory" not in body.memo:
        body.memo["memory"] = _Memory(body, follows_calls)
    memory: _Memory = body.memo["memory"]
    return memory


def _holders(body: Body, node: ast.AST) -> list[str]:
    """The variables and attributes whose memory an expression may share."""
    match node:
        case ast.Name(id=name):
            is_data = not (body.is_self(node) or body.meaning(node) or is_number(body, node))
            return [name] * is_data
        case ast.Attribute(value=owner, attr=name):
            if name in ops.METADATA_ATTRIBUTES:
                return []
            return [f".{name}"] if body.is_self(owner) else _holders(body, owner)
        case ast.Subscript(value=whole):
            return _holders(body, whole)
    name, operands, _ = operation(body, node)
    if is_new(body, node) or name in ops.GIVE_NO_TENSOR:
        return []
    parts = operands[:1] if name in ops.VIEWS else children(node)
    return [holder for part in parts for holder in _holders(body, part)]


def _written_by(body: Body, call: ast.Call, follows_calls: bool) -> list[ast.expr]:
    name = last_word(call.func)
    found = [each.value for each in call.keywords if each.arg == "out"]
    if name.endswith("_") and not name.startswith("_"):
        owner = owner_of(call.func)
        return [owner] if owner and not body.callee(call) else call.args[:1]
    if (name in ops.IN_PLACE_FLAG or name.startswith("dropout")) and works_in_place(call):
        return call.args[:1]
    layer = body.value(call.func)
    made = facts.origin_of(layer) if facts.layer_name(layer) else None
    if made and isinstance(made[1], ast.Call) and works_in_place(made[1]):
        return call.args[:1]
    if follows_calls and (helper := helper_of(body, call)):
        memory = _memory(helper.body, follows_calls=False)
        found += [v for k, v in helper.arguments.items() if memory.group(k) in memory.writes]
    return found


def _only_reads(body: Body, read: ast.Name) -> bool:
    user = user_of(body, read)
    if isinstance(user, ast.Subscript):
        return isinstance(user.ctx, ast.Store) or user.value is not read
    if isinstance(user, ast.Attribute):
        return user.attr in ops.METADATA_ATTRIBUTES
    name = operation(body, user).name
    return name in ops.METADATA or (name not in ops.MAY_ALIAS and is_new(body, user))
