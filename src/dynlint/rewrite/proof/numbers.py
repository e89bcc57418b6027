"""Follows a Python number to where it is used, to see whether a 0-d tensor would do there.

The number is followed through arithmetic and locals, into helpers, and out to the callers in its
file. Every path must end where it meets a tensor, as an operand, a bound or a fill value. Calls on
the way that need a number, such as `max` and `math.sqrt`, are given their tensor forms.
"""

from __future__ import annotations

import ast

from dynlint.rewrite.edits.context import Context, Plan
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.callers import uses_of_result
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.facts import NumberType, Unknown, has_role
from dynlint.rewrite.kit.refusal import Refused, refuse, require
from dynlint.rewrite.kit.syntax import items_of, name_of
from dynlint.rewrite.proof.calls import operation, possible_helpers, user_of
from dynlint.rewrite.proof.kinds import is_number, is_read, is_tensor, settings_in
from dynlint.rewrite.proof.library import MATH_METHODS
from dynlint.rewrite.proof.shapes import shape_sources, value_before
from dynlint.torchdb import operators as ops

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)

_CASTS = {"builtins.float": "float()", "builtins.int": "long()"}
_MOST_STEPS = 200

Calls = tuple[tuple[Body, ast.Call], ...]


def reads_after(body: Body, node: ast.AST) -> list[ast.Name] | None:
    """If `node` is a local that is assigned, or is assigned to one: what may read it. Else None."""
    parent = body.parent(node)
    if isinstance(parent, ast.Assign) and parent.value is node and len(parent.targets) == 1:
        node = parent.targets[0]
    if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
        return None
    if node.id in body.scope.shared:
        return None
    return body.scope.reads_of(node.id, body.statement_of(node))


def feeds_tensors(
    context: Context, node: ast.AST, kind: NumberType = "", is_chosen: bool = False
) -> bool:
    """Whether a 0-d tensor would do with no further edit."""
    try:
        return not plan_for_tensor(context, node, kind, is_chosen)
    except Refused:
        return False


def plan_for_tensor(
    context: Context, node: ast.AST, kind: NumberType = "", is_chosen: bool = False
) -> Plan:
    """What else must change for `node` to be a 0-d tensor. Refuses if it must stay a number.

    `kind` is the number's type, if that is known. A bool does only as a factor. A number that
    `is_chosen` by `torch.where` is float32, whatever the dtype of the model.
    """
    flow = _Flow(context, kind)
    flow.follow(context, node, ())
    require(all(places == {1, 2} for places in flow.bounds.values()))
    require(flow.partners or not flow.unseen)
    for each in flow.unseen:
        context.doubt(f"{context.quote(each.func)} takes a tensor in place of the number")
    if any(not shape_sources(*each) for each in flow.partners) and is_chosen:
        context.doubt("a result with no dimensions may be promoted to float32")
    elif flow.partners:
        context.changes("a result with no dimensions may be promoted to that tensor's dtype")
    return flow.plan


class _Flow:
    def __init__(self, context: Context, kind: NumberType) -> None:
        self.context = context
        self.is_flag, self.is_float = kind == "bool", kind == "float"
        self.plan: Plan = {}
        self.bounds: dict[ast.AST, set[int]] = {}
        """`clamp` takes two numbers or two tensors, so both of its bounds must become tensors."""
        self.unseen: list[ast.Call] = []
        """Calls that take the number into another file."""
        self.partners: list[tuple[Body, ast.AST]] = []
        """The tensors that the number meets."""
        self._seen: set[tuple[ast.AST, ...]] = set()

    def follow(self, body: Body, node: ast.AST, calls: Calls) -> None:
        """`calls` are those of the helpers that the number has been followed into."""
        place = (node, *[each for _, each in calls])
        if place in self._seen:
            return
        self._seen.add(place)
        require(len(self._seen) < _MOST_STEPS and len(calls) < 4)
        if (reads := reads_after(body, _paired_target(body, node))) is not None:
            self._follow_reads(body, reads, calls)
            return
        allowed = (ast.Mult,) if self.is_flag else _ARITHMETIC
        match user := user_of(body, node):
            case ast.BinOp(left=left, op=op, right=right):
                other = right if left is node else left
                require(isinstance(op, allowed) or self._is_plain_power(body, user, node))
                if not self._meets_tensor(body, other):
                    require(not self.is_flag)
                    self._assume_numbers(body, other)
                    self.follow(body, user, calls)
            case ast.AugAssign(target=target, op=op) if isinstance(op, allowed):
                held = (
                    value_before(body, target.id, user) if isinstance(target, ast.Name) else target
                )
                require(held and self._meets_tensor(body, held))
            case ast.Return():
                self._follow_result(body, calls)
            case ast.IfExp(test=test) if test is not node:
                self.follow(body, user, calls)
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(None)]):
                pass
            case _ if self.is_flag:
                refuse()
            case ast.UnaryOp(op=ast.USub()):
                self.follow(body, user, calls)
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                require(not isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot))
                require(self._meets_tensor(body, right if left is node else left))
            case ast.Assign(targets=[ast.Subscript(value=whole, slice=index)], value=value):
                parts = items_of(index)
                require(value is node and is_tensor(body, whole))
                require(all(isinstance(p, ast.Slice) or is_number(body, p) for p in parts))

            case ast.Call():
                self._follow_call(body, node, user, calls)
            case _:
                refuse()

    def _follow_reads(self, body: Body, reads: list[ast.Name], calls: Calls) -> None:
        for read in reads:
            require(isinstance(read.ctx, ast.Load))
            self.follow(body, read, calls)

    def _follow_result(self, body: Body, calls: Calls) -> None:
        if calls:
            self.follow(*calls[-1], calls[:-1])
            return
        uses = uses_of_result(body)
        require(uses)
        self.context.assume(f"no other file needs a Python number from `{body.name}`")
        for caller, use in uses:
            self.follow(caller, use, ())

    def _follow_call(self, body: Body, node: ast.AST, user: ast.Call, calls: Calls) -> None:
        if helpers := possible_helpers(body, user):
            for inner, arguments in helpers:
                name = next((k for k, v in arguments.items() if v is node), "")
                require(inner.scope.parameter(name))
                self._follow_reads(
                    inner, inner.scope.reads_of_parameter(name), (*calls, (body, user))
                )
            return
        if _is_imported_from_nearby(body, user.func):
            self.unseen.append(user)
            return
        name, given, keywords = operation(body, user)
        if name:
            parts: list[ast.AST] = [*given, *(each.value for each in keywords)]
            name, place = name.removesuffix("_"), parts.index(node)
            if name in ("clamp", "clip") and len(parts) == 3:
                require(self._meets_tensor(body, given[0]) and body is self.context)
                require(not any(_may_be_number(body, each) for each in parts[1:]))
                self.bounds.setdefault(user, set()).add(place)
                return
            is_bound = name in ("clamp", "clip") and len(parts) == 2
            is_operand = name in ops.TAKE_EITHER and len(given) == len(parts) == 2
            require(
                place == 2 if name == "masked_fill" else place == 1 and (is_bound or is_operand)
            )
            require(self._meets_tensor(body, given[0]))
            return
        require(not user.keywords)
        if body.callee(user) != "builtins.abs":
            require(body is self.context)
            self._respell(node, user)
        self.follow(body, user, calls)

    def _respell(self, node: ast.AST, user: ast.Call) -> None:
        context, name = self.context, self.context.callee(user)
        if name in ("builtins.min", "builtins.max") and len(user.args) == 2:
            other = user.args[user.args[0] is node]
            self._assume_numbers(context, other)
            context.assume(f"{context.quote(node)} is not NaN")
            bound, clamp = "min" if name.endswith("max") else "max", context.spell("torch.clamp")
            self.plan[user] = lambda code: call(
                clamp, code(node), Code(f"{bound}={code(other).text}")
            )
            # Another path may bring a number here.
            require(not isinstance(node, ast.Name) or context.scope.definition(node))
            return
        require(
            user.args == [node]
            and (not isinstance(node, ast.Name) or context.scope.definition(node))
        )
        if name == "builtins.float" and self.is_float:
            self.plan[user] = lambda code: code(node)
        elif name in _CASTS:
            if name == "builtins.int":
                context.assume(f"{context.quote(node)} is finite, as `int` no longer checks")
            self.plan[user] = lambda code: code(node).dot(_CASTS[name])
        else:
            require(name.removeprefix("math.") in MATH_METHODS)
            context.changes("a value outside a function's domain gives NaN or inf, not an error")
            self.plan[user] = lambda code: code(node).dot(f"{name.removeprefix('math.')}()")

    def _is_plain_power(self, body: Body, power: ast.BinOp, node: ast.AST) -> bool:
        """An integer tensor can't be raised to a negative power, as an int can."""
        if self.is_flag or not isinstance(power.op, ast.Pow):
            return False
        if power.left is node:
            return isinstance(power.right, ast.Constant) or self.is_float
        return body.number_type(power.left) == "float" or self._meets_tensor(body, power.left)

    def _assume_numbers(self, body: Body, node: ast.expr) -> None:
        found = [] if is_read(body, node) else settings_in(body, node)
        for each in [node] if found is None and _is_opaque(body, node) else found or ():
            self.context.assume(f"{self.context.quote(each)} is a number")
        require(found is not None or _is_opaque(body, node))

    def _meets_tensor(self, body: Body, node: ast.AST) -> bool:
        if isinstance(node, ast.Name) and has_role(body.value(node), "input"):
            if not is_tensor(body, node):
                self.context.assume(f"{self.context.quote(node)} is a tensor")
            self.partners.append((body, node))
            return True
        if not is_tensor(body, node):
            return False
        # A number suits a tensor on any device, but a GPU tensor does not.
        made = body.scope.definition(node) or node if isinstance(node, ast.Name) else node
        called = operation(body, made)
        is_factory = body.callee(made) and called.name in ops.FACTORIES | {"rand", "randn"}
        require(not is_factory or any(each.arg == "device" for each in called.keywords))
        self.partners.append((body, node))
        return True


def _paired_target(body: Body, node: ast.AST) -> ast.AST:
    """The `b` that `a, b = c, node` binds; else the node."""
    values = body.parent(node)
    match body.scope.parents.get(values):
        case ast.Assign(targets=[ast.Tuple(targets)], value=ast.Tuple(items) as whole):
            is_plain = all(isinstance(each, ast.Name) for each in targets) and not any(
                isinstance(each, ast.Starred) for each in items
            )
            if whole is values and is_plain:
                return next(t for t, each in zip(targets, items, strict=False) if each is node)
    return node


def _may_be_number(body: Body, bound: ast.AST) -> bool:
    """Whether a path that does not come from the read could give a clamp this bound."""
    match bound:
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _may_be_number(body, operand)
        case ast.BinOp(left=left, right=right):
            return any(_may_be_number(body, each) for each in (left, right) if is_read(body, each))
        case ast.Name() if given := body.scope.definition(bound):
            return _may_be_number(body, given)
    return not isinstance(bound, ast.Call)


def _is_opaque(body: Body, node: ast.AST) -> bool:
    """Whether an expression is made only of numbers and of variables of unknown type."""
    if isinstance(node, ast.BinOp):
        return all(
            is_number(body, each) or _is_opaque(body, each) for each in (node.left, node.right)
        )
    return isinstance(node, ast.Name) and isinstance(body.value(node), Unknown)


def _is_imported_from_nearby(body: Body, function: ast.expr) -> bool:
    name = name_of(function)
    bindings = body.module.bindings.of(name) if name and body.is_global(name) else []
    return any(isinstance(each, ast.ImportFrom) and each.level for each, _ in bindings)
