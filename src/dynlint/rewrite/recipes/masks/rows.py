"""Suggests that `out[mask] = f(x[mask])` runs `f` on every row, and picks afterwards.

`f` may be any function or module that treats its rows apart. It expects a flat batch of rows, and
may raise or give NaN for those that the mask kept from it. So each row that is left out is replaced
by a copy of the first selected one, which `f` was going to get anyway, and its result is dropped.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import OPERATORS, Code, call
from dynlint.rewrite.kit.facts import Trait
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.syntax import items_of, name_of
from dynlint.rewrite.proof.aliasing import may_overlap, writes_to
from dynlint.rewrite.proof.masks import Masked, aligned, assume_tensor, masked
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.shapes import identity
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk

_Write = ast.Assign | ast.AugAssign


def build(context: Context) -> Fix:
    first = masked(context, context.node) or refuse()
    write = _write_of(context)
    places = items_of(write.target if isinstance(write, ast.AugAssign) else write.targets[0])
    targets = [_of_same_mask(context, each, first) or refuse() for each in places]
    reads = _selections_in(context, write.value, first)
    require(reads and any(isinstance(each, ast.Call) for each in walk(write.value)))
    require(not writes_to(context, first.mask))
    for use in (*targets, *reads.values()):
        assume_tensor(context, use)
    require(not any(may_overlap(context, each.base) for each in targets))
    context.doubt(
        "the code on the right treats each row apart, and is finite for the first row "
        "when the mask selects none"
    )
    context.changes("it now runs on every row, which costs more")

    start = min(map(context.statement_of, reads), key=start_of)
    require(start in context.scope.block_of(write))
    mask = first.mask.id if isinstance(first.mask, ast.Name) else context.new_local("selected")
    rows, flat = context.new_local("rows"), context.rank(first.mask) == 1
    lines = [Line(f"{mask} = {context.code(first.mask).text}", start)] * (
        mask != name_of(first.mask)
    )
    lines += _row_numbers(context, start, mask, rows)
    last = context.new_local("last_axis")
    lines += [] if flat else [Line(f"{last} = {mask}.dim() - 1")]
    merged = "" if flat else f".flatten(0, {last})"
    swaps = {
        node: Code(f"{context.code(use.base).atom}{merged}[{rows}]") for node, use in reads.items()
    }
    results = [
        context.new_local(f"new_{last_word(each.base) or at}") for at, each in enumerate(targets)
    ]
    require(len(set(results)) == len(results))
    writes = [Line(f"{', '.join(results)} = {context.code(write.value, swaps).text}", write)]
    for result, use in zip(results, targets, strict=True):
        old, new = (
            context.code(use.base),
            Code(result if flat else f"{result}.unflatten(0, {mask}.shape)"),
        )
        if isinstance(write, ast.AugAssign):
            new = old.op(OPERATORS[type(write.op)][0], new)
        picked = call(context.spell("torch.where"), aligned(context, use, mask), new, old)
        writes.append(Line(f"{old.atom}[...] = {picked.text}", write))
    edits = [context.replace(n, swaps[n]) for n in reads if context.statement_of(n) is not write]
    edits += [
        statements.before(context, start, lines),
        statements.rewrite(context, write, write, writes),
    ]
    return context.fix("compute every row, and pick with `torch.where`", *sorted(edits))


def _write_of(context: Context) -> _Write:
    """The finding's statement, or the one that uses the local which that assigns."""
    reads = reads_after(context, context.node)
    statement = context.statement_of(reads[0]) if reads else context.statement
    match statement:
        case ast.Assign(targets=[_]) | ast.AugAssign():
            return statement
    refuse()


def _of_same_mask(context: Context, node: ast.AST, first: Masked) -> Masked | None:
    use = masked(context, node)
    is_same = (
        use and use.skipped == 0 and identity(context, use.mask) == identity(context, first.mask)
    )
    return use if is_same else None


def _selections_in(context: Context, value: ast.expr, first: Masked) -> dict[ast.AST, Masked]:
    """The selections in a value and in the locals that only it reads. Refuses other masks."""
    found: dict[ast.AST, Masked] = {}
    for node in walk(value):
        given = context.scope.definition(node) if isinstance(node, ast.Name) else node
        if given and (use := _of_same_mask(context, given, first)):
            others = reads_after(context, given) if given is not node else []
            require(all(context.scope.is_inside(each, value) for each in others or ()))
            found[given] = use
        elif isinstance(node, ast.Name):
            tensor = context.tensor(node)
            require(not (tensor and tensor.traits & Trait.UNBACKED))
        else:
            require(not masked(context, node))
    return found


def _row_numbers(context: Context, start: ast.stmt, mask: str, rows: str) -> list[Line]:
    remark = "# A row that the mask leaves out repeats the first one that it selects."
    every = f"{context.spell('torch.arange')}({mask}.numel(), device={mask}.device)"
    chosen = f"{context.spell('torch.where')}({mask}.flatten(), {rows}, {mask}.byte().argmax())"
    indent = statements.indent_of(context, start)
    return [Line(f"{remark}\n{indent}{rows} = {every}", start), Line(f"{rows} = {chosen}")]
