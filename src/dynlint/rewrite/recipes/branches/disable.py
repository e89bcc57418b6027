"""Suggests the smallest `torch.compiler.disable` around code that reads data again and again.

Its breaks become one, and the loop around them is no longer left to run eagerly with its function.
It is no cure. Only the first read of the block gets the suggestion.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context, unused
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.changes import is_spelt
from dynlint.rewrite.kit.facts import (
    Branch,
    Call,
    Event,
    Index,
    tensor_in,
)
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import always_binds, end_of, start_of
from dynlint.rewrite.proof import library
from dynlint.semantic.syntax import is_docstring
from dynlint.source.syntax.nodes import walk

_READS = library.words("item tolist nonzero unique masked_select")
_FEWEST_READS = 3
_MOST_LINES = 60


def build(context: Context) -> Fix:
    function = context.function
    require(
        isinstance(function, ast.FunctionDef)
        and not function.decorator_list
        and not context.scope.shared
    )
    assert isinstance(function, ast.FunctionDef)
    require(all(isinstance(each, ast.ClassDef) for each in context.enclosing))
    reads = _reads(context)
    require(reads and reads[0] is context.node)
    places = list(dict.fromkeys(map(context.statement_of, reads)))
    require(len(places) >= _FEWEST_READS or context.scope.loops_around(context.node))
    run = _smallest_run(context, places)
    first, last = run[0], run[-1]
    require((last.end_lineno or 0) - first.lineno < _MOST_LINES)
    nodes = [node for statement in run for node in walk(statement)]
    returns = isinstance(last, ast.Return)
    require(
        not any(
            isinstance(n, ast.Yield | ast.YieldFrom | ast.Await | ast.Delete)
            or (isinstance(n, ast.Return) and not returns)
            for n in nodes
        )
    )
    require(not any(context.meaning(n) in ("builtins.super", "builtins.locals") for n in nodes))
    inputs, outputs = _traffic(context, run, nodes, returns)
    # A block that is all of the function leaves nothing to compile.
    require(
        len(run) < sum(not is_docstring(s) for s in function.body) or first not in function.body
    )

    context.needs((2, 1))
    context.doubt("one break is acceptable here, as `fullgraph=True` and export will still fail")
    name = unused(
        f"_{function.name.strip('_')}_eagerly", lambda name: is_spelt(context.module, name)
    )
    own = context.self_name
    require(bool(own) == bool(context.enclosing))
    inputs = [each for each in inputs if each != own]
    header = f"def {name}({', '.join([own] * bool(own) + inputs)}):"
    lines = [Line(statements.text_of(context, first, last), first)]
    lines += [Line(f"return {', '.join(outputs)}")] * bool(outputs)
    mark, indent = context.spell("torch.compiler.disable"), statements.indent_of(context, function)
    made = statements.under(f"@{mark}\n{indent}{header}", lines)
    called = f"{own}.{name}" if own else name
    called = f"{called}({', '.join(inputs)})"
    text = (
        f"return {called}" if returns else f"{', '.join(outputs)} = {called}" if outputs else called
    )
    span = context.source.location(
        first.lineno,
        first.col_offset,
        last.end_lineno,
        len(context.source.lines[(last.end_lineno or 1) - 1].encode()),
    )
    return context.fix(
        "run this block eagerly, so that its breaks become one",
        statements.before(context, function, made, blank_lines=1),
        Edit(span, text),
    )


def _reads(context: Context) -> list[ast.AST]:
    if "reads" not in context.memo:
        found = {event.node for event in facts.events_beside(context.event) if _reads_data(event)}
        context.memo["reads"] = sorted(found & context.scope.parents.keys(), key=start_of)
    reads: list[ast.AST] = context.memo["reads"]
    return reads


def _reads_data(event: Event) -> bool:
    if isinstance(event, Branch):
        return not event.form.startswith("assert") and tensor_in(event.value) is not None
    if isinstance(event, Index):
        return event.is_mask and event.access != "write"
    return isinstance(event, Call) and event.name.rpartition(".")[2] in _READS


def _smallest_run(context: Context, places: list[ast.stmt]) -> list[ast.stmt]:
    """The neighbouring statements that hold them all, and any loop around them."""
    scope, start = context.scope, places[0]
    for first in (start, *scope.ancestors(start)):
        is_whole = isinstance(first, ast.stmt) and first is not context.function
        if not is_whole or scope.loops_around(first) or scope.is_deferred(first):
            continue
        assert isinstance(first, ast.stmt)
        block = scope.block_of(first)
        last = next(
            (each for each in (places[-1], *scope.ancestors(places[-1])) if each in block), None
        )
        if last and not statements.is_elif(context, first):
            return block[scope.index_of(first) : scope.index_of(last) + 1]
    refuse()


def _traffic(
    context: Context, run: list[ast.stmt], nodes: list[ast.AST], returns: bool
) -> tuple[list[str], list[str]]:
    """The locals that the run needs from before it, and those that it leaves for later."""
    scope, inside = context.scope, set(nodes)
    inputs, outputs = [], []
    for name in dict.fromkeys(
        node.id for node in sorted(nodes, key=start_of) if isinstance(node, ast.Name)
    ):
        bindings = [
            each
            for each in scope.bindings.get(name, [])
            if not any(isinstance(outer, ast.comprehension) for outer in scope.ancestors(each))
        ]
        if not bindings:
            continue
        uses = scope.reads_since(name, context.function, context.function)
        require(
            not any(scope.is_deferred(use) and use not in inside for use in uses)
            or not inside.intersection(bindings)
        )
        is_earlier = any(start_of(each) < start_of(run[0]) for each in bindings)
        seen = [
            use
            for step in run
            if inside.intersection(bindings)
            for use in scope.reads_of(name, step)
        ]
        is_later = not returns and any(start_of(use) >= end_of(run[-1]) for use in seen)
        if is_earlier:
            require(scope.is_bound(name, run[0]))
            inputs.append(name)
        if is_later:
            require(is_earlier or always_binds(run, name))
            outputs.append(name)
    return inputs, outputs
