"""A number that is read only to be recorded stays a tensor.

A logger that takes tensors gets one. Where the number is returned or kept on the model, code that
dynlint can't see would get a tensor from a compiled call, so that rewrite is only a suggestion.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.callers import reads_of_name, uses_of_result
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.code import ternary
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import assigned_value
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.aliasing import is_new, writes_to
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import is_tensor, settings_in
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.semantic.syntax import last_word

ANY = object()
"""The step of a path whose key or position isn't known."""

Path = tuple[object, ...]
"""The keys and positions under which an expression holds the number."""

_ADDERS = library.words("append update")
_MOST_PLACES = 200


def build(context: Context) -> Fix:
    read, tensor = _read(context)
    record = _Record(context)
    record.follow(context, read, ())
    require(record.is_kept and is_pure(context, tensor))
    # Ints that go under no name are more likely choices, such as tokens, than measurements.
    require(record.is_named or context.dtype(tensor) not in ("int", "bool"))
    code = context.code(tensor)
    code = code if operation(context, tensor).name == "detach" else code.dot("detach()")
    # Like the number, the record must not follow later writes to the tensor.
    made = context.scope.definition(tensor) if isinstance(tensor, ast.Name) else tensor
    if not (made and is_new(context, made)) or writes_to(context, tensor):
        code = code.dot("clone()")
    if not record.escapes:
        context.changes("the logger now gets a tensor")
        return context.fix("log the tensor", context.replace(read, code))
    context.doubt(
        f"the code that calls the compiled model takes {context.quote(tensor)} as a tensor, "
        "and reads it with `.item()` or `.tolist()`"
    )
    guarded = ternary(code, is_compiling(context), context.code(read))
    message = "keep it a tensor when compiling, for the caller to read"
    return context.fix(message, context.replace(read, guarded))


def _read(context: Context) -> tuple[ast.expr, ast.expr]:
    """The whole read, with any `float` around it; and the tensor, before it leaves its device."""
    node = context.node
    called = operation(context, node)
    if (
        context.callee(node) == "builtins.float"
        and isinstance(node, ast.Call)
        and len(node.args) == 1
    ):
        tensor = node.args[0]
    else:
        require(called.name in ("item", "tolist") and isinstance(node, ast.Call))
        tensor = called.subject or refuse()
    while (step := operation(context, tensor)).name in ("cpu", "numpy") and step.subject:
        tensor = step.subject
    require(context.tensor(tensor))
    outer = context.parent(node)
    whole = outer if context.callee(outer) == "builtins.float" else node
    assert isinstance(whole, ast.expr)
    return whole, tensor


class _Record:
    """Refuses if anything in the file does more with the number than pass it on or report it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.is_kept = False
        self.is_named = False
        self.escapes = False

        self._seen: set[tuple[ast.AST, Path]] = set()

    def follow(self, body: Body, node: ast.AST, path: Path) -> None:
        if (node, path) in self._seen:
            return
        self._seen.add((node, path))
        self.is_named |= any(isinstance(key, str) for key in path)
        require(len(self._seen) < _MOST_PLACES and len(path) < 5)
        if (reads := reads_after(body, node)) is not None:
            for read in reads:
                require(isinstance(read.ctx, ast.Load))
                self.follow(body, read, path)
            return
        match user := body.parent(node):
            case ast.Dict(keys=keys, values=values) if node in values:
                key = keys[values.index(node)]
                self.follow(body, user, (_key(key), *path) if key else path)
            case ast.Tuple(elts=items) | ast.List(elts=items):
                is_spread = any(isinstance(each, ast.Starred) for each in items)
                place = next(at for at, each in enumerate(items) if each is node)
                self.follow(body, user, (ANY if is_spread else place, *path))
            case ast.DictComp(value=item) | ast.ListComp(elt=item) if item is node:
                self.follow(body, user, (ANY, *path))
            case ast.IfExp(test=test) if test is not node:
                self.follow(body, user, path)
            case ast.BinOp(
                left=left, op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right=right
            ):
                other = right if left is node else left
                require(not path and settings_in(body, other) is not None and not self._is_list)
                self.follow(body, user, path)
            case ast.Assign(targets=[target]):
                self._stored(body, target, path)
            case ast.Subscript(value=whole, slice=key) if whole is node and path:
                is_ours = ANY in (path[0], _key(key)) or path[0] == _key(key)
                if is_ours and isinstance(user.ctx, ast.Load):
                    require(not isinstance(key, ast.Slice))
                    self.follow(body, user, path[1:])
            case ast.Return():
                self._returned(body, path)
            case ast.Attribute(attr="get" | "pop") if path:
                taken = body.parent(user)
                key = taken.args[0] if isinstance(taken, ast.Call) and taken.args else refuse()
                if ANY in (path[0], _key(key)) or path[0] == _key(key):
                    self.follow(body, taken, path[1:])
            case ast.Attribute(attr=method) if path:
                require(method in _ADDERS | {"clear", "keys"})
            case ast.Expr() | ast.FormattedValue() | ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                pass
            case _:
                self._passed(body, node, user_of(body, node), path)

    @property
    def _is_list(self) -> bool:
        return operation(self.context, self.context.node).name == "tolist"

    def _passed(self, body: Body, node: ast.AST, user: ast.AST, path: Path) -> None:
        match user:
            case ast.Call(func=ast.Attribute(value=held, attr="append"), args=[_]):
                self._held(body, held, (ANY, *path))
            case ast.Call(func=ast.Attribute(value=held, attr="update"), args=[_], keywords=[]):
                require(path)
                self._held(body, held, path)
            case ast.Call() if _takes_tensors(body, user):
                self.is_kept = self.is_named = True
            case ast.Call(keywords=keywords) if body.callee(user) == "builtins.dict":
                self.follow(
                    body,
                    user,
                    (next((k.arg for k in keywords if k.value is node), None) or refuse(), *path),
                )
            case _:
                require(
                    body.callee(user) == "builtins.print"
                    or (path and body.callee(user) == "builtins.len")
                )

    def _stored(self, body: Body, target: ast.expr, path: Path) -> None:
        match target:
            case ast.Tuple(elts=parts) if path and isinstance(path[0], int):
                require(path[0] < len(parts) and not any(isinstance(p, ast.Starred) for p in parts))
                part = parts[path[0]]
                if isinstance(part, ast.Name):
                    self.follow(body, part, path[1:])
                else:
                    self._stored(body, part, path[1:])
            case ast.Subscript(value=held, slice=key):
                require(not is_tensor(body, held))
                self._held(body, held, (_key(key), *path))
            case _:
                require(isinstance(target, ast.Attribute))
                self._held(body, target, path)

    def _held(self, body: Body, holder: ast.expr, path: Path) -> None:
        """A variable or an attribute of the model now has it."""
        if isinstance(holder, ast.Name):
            scope = body.scope
            require(holder.id in scope.bindings and holder.id not in scope.shared)
            require(not scope.parameter(holder.id))
            for binding in scope.bindings[holder.id]:
                given = assigned_value(body.parent(binding))
                require(not isinstance(given, ast.Name | ast.Attribute | ast.Subscript))
            uses: list[tuple[Body, ast.expr]] = [(body, each) for each in scope.reads[holder.id]]
        else:
            require(isinstance(holder, ast.Attribute) and body.is_self(holder.value))
            require(not body.tensor(holder))
            self.is_kept = self.escapes = True
            uses = reads_of_name(body, last_word(holder))
        for reader, use in uses:
            self.follow(reader, use, path)

    def _returned(self, body: Body, path: Path) -> None:
        # A bare number, or one of a helper's tuple, is a result and no record.
        name = body.name
        require(path and (name == "forward" or len(path) > 1 or not isinstance(path[0], int)))
        self.is_kept = self.escapes = True
        if name != "forward":
            for caller, use in uses_of_result(body):
                self.follow(caller, use, path)


def _takes_tensors(body: Body, call: ast.Call) -> bool:
    """Whether a call goes to Lightning's, TensorBoard's or wandb's logger, which take tensors."""
    if not isinstance(call.func, ast.Attribute):
        return False
    owner, method = call.func.value, call.func.attr
    is_logger = method in ("add_scalar", "add_scalars") or body.callee(call) == "wandb.log"
    is_logger |= method in ("log", "log_dict") and body.is_self(owner)
    is_own = facts.member(body.value(owner), method) or changes_of(body.module, method).assignments
    return is_logger and not is_own


def _key(node: ast.expr) -> object:
    return node.value if isinstance(node, ast.Constant) else ANY
