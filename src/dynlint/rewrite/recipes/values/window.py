"""A slice of fixed length, whose start a tensor holds, is picked by its positions.

The event stands on a bound of the slice, or on the read of a start that serves for nothing else. A
slice that runs past the end is cut short, where positions raise. So the rewrite is applied only if
the code shows that the window is whole: it starts at a random draw, or fills a slot of another
tensor.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call, number
from dynlint.rewrite.kit.facts import Index
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import is_target, literal
from dynlint.rewrite.proof.aliasing import check_may_be_copy
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import is_read, is_tensor
from dynlint.rewrite.proof.masks import parts_of, window_length
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.proof.shapes import shape_sources
from dynlint.rewrite.proof.untaken import BackwardSlice
from dynlint.rewrite.recipes.branches.predicates import read_tensor, whole_read
from dynlint.rewrite.recipes.values.kept_tensor import detached, has_odd_width
from dynlint.source.syntax.nodes import children

_MESSAGE = "pick the window by its positions"


def build(context: Context) -> Fix:
    if not isinstance(context.event, Index):
        return _of_read(context)
    window = context.parent(context.event.part)
    if not (isinstance(window, ast.Slice) and window.lower and window.upper):
        refuse()
    require(context.tensor(window.lower) and is_pure(context, window.lower))
    if shape_sources(context, window.lower) and context.rank(window.lower) is None:
        context.assume(f"{context.quote(window.lower)} has at most one dimension")
    edits = [context.replace(*_picked(context, window, window.lower))]
    end = context.scope.definition(window.upper) if isinstance(window.upper, ast.Name) else None
    if (
        end
        and reads_after(context, end) == [window.upper]
        and context.parent(end) is context.statement_of(end)
    ):
        edits.append(statements.remove(context, context.statement_of(end)))
    return context.fix(_MESSAGE, *sorted(edits))


def _of_read(context: Context) -> Fix:
    read = whole_read(context, context.node)
    subject = read_tensor(context, read) or refuse()
    require(context.dtype(subject) == "int")
    require(not has_odd_width(context, subject) and context.callee(read) != "builtins.bool")
    uses = reads_after(context, read) or refuse()
    require(all(context.scope.definition(use) is read for use in uses))
    windows = [part for use in uses if isinstance(part := context.parent(use), ast.Slice)]
    require(len(uses) == 2 * len(windows))
    start = detached(context, subject, "int", is_copied=False)
    start = start if context.rank(subject) in (0, 1) else start.dot("reshape(())")
    picks = dict(_picked(context, window, subject) for window in windows)
    require(len(context.outermost(picks)) == len(windows))
    edits = [context.replace(read, start), *(context.replace(*pick) for pick in picks.items())]
    return context.fix(_MESSAGE, *sorted(edits))


def _picked(context: Context, window: ast.Slice, source: ast.expr) -> tuple[ast.AST, Code]:
    """The subscript around a window, and its new code. `source` is the tensor with its start."""
    length, start = window_length(context, window) or refuse(), window.lower or refuse()
    outer = context.parent(window)
    subscript = context.parent(outer) if isinstance(outer, ast.Tuple) else outer
    if not isinstance(subscript, ast.Subscript):
        refuse()
    require(is_pure(context, length) and is_pure(context, subscript.value))
    require(is_tensor(context, subscript.value))
    if not is_target(subscript):
        _check_only_read(context, subscript)
    (context.assume if _is_whole(context, subscript, source) else context.doubt)(
        f"{context.quote(source)} is not negative, is on the CPU or on that tensor's device, "
        "and leaves the whole window inside the tensor"
    )
    device = Code(f"device={_device_of(context, subscript.value).text}")
    steps = call(context.spell("torch.arange"), context.code(length), device)
    positions, parts = context.code(start).op("+", steps), parts_of(subscript)
    others = [each for each in parts if each is not window]
    base = context.code(subscript.value)
    if all(_is_plain(context, each) for each in others):
        texts = [
            positions.text if each is window else context.source.segment(each) for each in parts
        ]
        return subscript, Code(f"{base.atom}[{', '.join(texts)}]")
    # Two tensors in one subscript would be paired up, so a second window needs a step of its own.
    require(not is_target(subscript))
    require(all(isinstance(each, ast.Slice) or literal(each) is ... for each in others))
    at = parts.index(window)
    axis = at - len(parts) if ... in map(literal, parts[:at]) else at
    texts = [":" if each is window else context.source.segment(each) for each in parts]
    rest = Code(f"{base.atom}[{', '.join(texts)}]")
    return subscript, call(rest.dot("index_select").text, number(axis), positions)


def _check_only_read(context: Context, subscript: ast.Subscript) -> None:
    """The window was a view, and is now a copy."""
    match context.parent(subscript):
        case ast.Assign(targets=[ast.Subscript(value=whole)]) if context.tensor(whole):
            return  # It was copied at once.
    check_may_be_copy(context, subscript)


def _is_whole(context: Context, subscript: ast.Subscript, source: ast.expr) -> bool:
    match context.parent(subscript):
        case ast.Assign(targets=[ast.Subscript(value=whole, slice=slot)], value=value):
            if value is subscript and context.tensor(whole) and context.number_type(slot) == "int":
                return True
    steps = BackwardSlice(context, [source], everything=True).steps
    return any(operation(context, step).name == "randint" for step, _ in steps)


def _is_plain(context: Context, part: ast.expr) -> bool:
    if isinstance(part, ast.Slice):
        return not any(context.tensor(each) or is_read(context, each) for each in children(part))
    return literal(part) in (None, ...) or (
        context.number_type(part) == "int" and not is_read(context, part)
    )


def _device_of(context: Context, tensor: ast.expr) -> Code:
    while isinstance(tensor, ast.Subscript) and is_tensor(context, tensor.value):
        tensor = tensor.value
    return context.code(tensor).dot("device")
