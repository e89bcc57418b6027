"""Suggests a custom operator around a call into SciPy, Cython or other code that can't be traced.

Dynamo puts a custom operator in the graph without looking inside it. The operator takes the call's
tensors and arrays as tensors, and its other varying arguments as numbers. Its fake kernel has to
say what the call returns: opaque.toml knows that of some calls, and for the rest it is a guess that
the user must check.

A call whose result is dropped is taken to write into its arguments. An array that the function made
for it is copied inside the operator, and handed back. Declaring that write would not do, since a
traced `astype` may make no copy, and the write would then reach the tensor that it came from.
"""

from __future__ import annotations

import ast
import os
import re
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context, unused
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.changes import is_spelt
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.facts import Call, Tensor, Unknown, tensor_in
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import end_of, start_of
from dynlint.rewrite.kit.syntax import attribute_of, function_of, is_target, items_of, name_of
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import table

_Role = Literal["tensor", "array", "int", "float", "bool", "number"]
_CONVERTERS = ("torch.as_tensor", "torch.from_numpy")
_NEW_ARRAYS = library.words(
    "astype copy array zeros ones empty full zeros_like ones_like empty_like"
)
_MOST_STEPS = 8


class _Parameter(NamedTuple):
    name: str
    node: ast.expr
    role: _Role
    is_copied: bool = False

    @property
    def is_data(self) -> bool:
        return self.role in ("tensor", "array")


class _Result(NamedTuple):
    size: str
    dtype: str
    parameter: str = ""
    """The argument that it is, once the call has written into that."""


def build(context: Context) -> Fix:
    node, event, top = context.node, context.event, [*context.enclosing, context.function][0]
    if not (isinstance(node, ast.Call) and isinstance(event, Call)) or isinstance(top, ast.Lambda):
        refuse()
    require(_is_global(context, node.func) and all(each.arg for each in node.keywords))
    parameters = _parameters(context, node)
    data = [each for each in parameters if each.is_data]
    require(data)
    # An extension that is given only tensors takes and gives those. The libraries take arrays.
    is_extension = event.name.startswith(("torch.", "_C."))
    takes_arrays = not is_extension or any(each.role == "array" for each in data)
    is_statement = isinstance(context.parent(node), ast.Expr)
    if is_statement:
        parameters = [p._replace(is_copied=_is_own_array(context, p)) for p in parameters]
    kept = [p.name for p in parameters if p.is_copied and _is_read_later(context, p.name)]
    results = [_Result(f"{each}.shape", "", each) for each in kept]
    results = results if is_statement else _results(context, event.name, node)
    context.needs((2, 4))
    context.doubt(
        f"{context.quote(node.func)} has no other effect, and no gradient goes through it"
    )

    name = unused(
        f"_{last_word(node.func).strip('_')}_op", lambda each: is_spelt(context.module, each)
    )
    operator = _operator(context, node, name, parameters, results, takes_arrays)
    groups = (
        [operator, _fake(context, name, parameters, results, takes_arrays)]
        if results
        else [operator]
    )
    as_tensor = context.spell("torch.as_tensor")
    given = [
        call(as_tensor, context.code(each.node))
        if each.role == "array"
        else context.code(each.node)
        for each in parameters
    ]
    used = _in_its_place(context, node, call(name, *given), len(results) * takes_arrays, kept)
    return context.fix(
        "wrap it in a custom operator", statements.above(context, top, *groups), used
    )


def _is_global(context: Context, node: ast.expr) -> bool:
    """Whether an expression means the same at the top level of the file."""
    reads = [each for each in walk(node) if isinstance(each, ast.Name)]
    return all(context.is_global(each.id) for each in reads)


def _parameters(context: Context, node: ast.Call) -> list[_Parameter]:
    """The arguments that differ between calls. The others are written into the operator."""
    found: list[_Parameter] = []
    for keyword, given in [
        *((None, n) for n in node.args),
        *((k.arg, k.value) for k in node.keywords),
    ]:
        require(not isinstance(given, ast.Starred))
        if _is_global(context, given) and not tensor_in(context.value(given)):
            continue
        stem = keyword or (last_word(given) if isinstance(given, ast.Name | ast.Attribute) else "")
        taken = {each.name for each in found} | {name_of(each) for each in walk(node.func)}
        found.append(
            _Parameter(unused(stem or "data", taken.__contains__), given, _role(context, given))
        )
    return found


def _role(context: Context, node: ast.expr) -> _Role:
    value = context.value(node)
    if kind := context.number_type(node):
        return kind
    if context.tensor(node):
        return "tensor"
    require(isinstance(value, Tensor | Unknown))
    if isinstance(value, Unknown):
        is_number = settings_in(context, node) is not None
        context.assume(
            f"{context.quote(node)} is {'a number' if is_number else 'an array or a tensor'}"
        )
        return "number" if is_number else "array"
    return "array"


def _is_own_array(context: Context, parameter: _Parameter) -> bool:
    """Whether an argument is a local that holds a new array."""
    node = parameter.node
    made = context.scope.definition(node) if isinstance(node, ast.Name) else None
    is_new_array = attribute_of(function_of(made)) in _NEW_ARRAYS
    return parameter.role == "array" and name_of(node) == parameter.name and is_new_array


def _is_read_later(context: Context, name: str) -> bool:
    return any(start_of(each) > end_of(context.node) for each in context.scope.reads[name])


def _results(context: Context, name: str, node: ast.Call) -> list[_Result]:
    count = 1
    match context.parent(node):
        case ast.Assign(targets=[ast.Tuple(elts=targets)]):
            count = len(targets)
    asks_for_more = any((each.arg or "").startswith(("return_", "out")) for each in node.keywords)
    for entry in table("opaque")["calls"] if not asks_for_more else ():
        if any(fnmatchcase(name, each) for each in entry["names"].split()):
            return [_Result(*each) for each in entry["results"]]
    context.doubt(
        "you correct the fake kernel, which only guesses the sizes and dtype of the result"
    )
    return [_Result("{0}.shape", "")] * count


def _operator(
    context: Context,
    node: ast.Call,
    name: str,
    parameters: list[_Parameter],
    results: list[_Result],
    takes_arrays: bool,
) -> list[Line]:
    tensor = context.spell("torch.Tensor")
    types = {"tensor": tensor, "array": tensor, "number": context.spell("torch.types.Number")}
    signature = ", ".join(f"{each.name}: {types.get(each.role, each.role)}" for each in parameters)
    returns = f"tuple[{', '.join([tensor] * len(results))}]" if len(results) > 1 else tensor
    is_statement = isinstance(context.parent(node), ast.Expr)
    written = [f'"{p.name}"' for p in parameters if is_statement and p.is_data and not p.is_copied]
    qualified = f"{_namespace(context)}::{name[1:]}"
    options = f'"{qualified}", mutates_args=[{", ".join(written)}]'
    mark = f"@{context.spell('torch.library.custom_op')}({options})"
    suffix = ".numpy(force=True)" * takes_arrays
    swaps: dict[ast.AST, Code] = {
        p.node: Code(p.name + suffix * (p.is_data and not p.is_copied)) for p in parameters
    }
    inner = context.code(node, swaps).text
    body = [Line(f"{p.name} = {p.name}{suffix}.copy()") for p in parameters if p.is_copied]
    as_tensor = context.spell("torch.as_tensor")
    if is_statement:
        returned = [f"{as_tensor}({each.parameter})" for each in results]
    else:
        stems = [f"result_{at + 1}" for at in range(len(results))] if results[1:] else ["result"]
        names = [unused(stem, inner.__contains__) for stem in stems]
        inner = f"{', '.join(names)} = {inner}"
        # A result may not share memory with an input, and must have its fake's strides.
        returned = [
            f"{as_tensor}({n}.copy())" if takes_arrays else f"{n}.contiguous()" for n in names
        ]
    body.append(Line(inner, context.statement))
    body += [Line(f"return {', '.join(returned)}")] * bool(returned)
    return statements.under(
        f"{mark}\ndef {name}({signature}) -> {returns if results else None}:", body
    )


def _fake(
    context: Context,
    name: str,
    parameters: list[_Parameter],
    results: list[_Result],
    takes_arrays: bool,
) -> list[Line]:
    data = [each.name for each in parameters if each.is_data]
    torch, made = context.spell("torch.Tensor").rpartition(".")[0], []
    for size, dtype, parameter in results:
        require("{1}" not in size or len(data) > 1)
        options = f", dtype={torch}.{dtype}" * bool(dtype) + ', device="cpu"' * takes_arrays
        made.append(f"{parameter or data[0]}.new_empty({size.format(*data, torch=torch)}{options})")
    header = f"@{name}.register_fake\ndef _({', '.join(each.name for each in parameters)}):"
    return statements.under(
        header, [Line(f"return ({', '.join(made)})" if len(made) > 1 else f"return {made[0]}")]
    )


def _namespace(context: Context) -> str:
    """Operators are registered for the whole process, so the name tells files apart."""
    folder, file = os.path.split(os.path.splitext(context.module.path)[0])
    return (
        "_".join(re.findall("[A-Za-z][A-Za-z0-9]*", f"{os.path.basename(folder)} {file}"))
        or "project"
    )


def _in_its_place(
    context: Context, node: ast.Call, called: Code, arrays: int, rebound: list[str]
) -> Edit:
    """`arrays` is how many arrays the old call gave. Code that still needs them gets them."""
    user = context.parent(node)
    as_arrays = (
        called.dot("numpy()")
        if arrays == 1
        else Code(f"tuple(each.numpy() for each in {called.text})")
    )
    if rebound:
        line = Line(f"{', '.join(rebound)} = {as_arrays.text}", context.statement)
        return statements.rewrite(context, context.statement, context.statement, [line])
    if (
        arrays == 1
        and isinstance(user, ast.Call)
        and context.callee(user) in _CONVERTERS
        and not user.keywords
        and user.args == [node]
    ):
        return context.replace(user, called)
    if not arrays or _becomes_tensors(context, node, int(arrays > 1)):
        return context.replace(node, called)
    return context.replace(node, as_arrays)


def _becomes_tensors(context: Context, node: ast.AST, depth: int, steps: int = _MOST_STEPS) -> bool:
    """Whether the arrays, `depth` sequences deep in `node`, only go to `torch.as_tensor`."""
    user, onwards = context.parent(node), list[tuple[ast.AST, int]]()
    if (reads := reads_after(context, node)) is not None:
        onwards = [(each, depth) for each in reads]
    elif isinstance(user, ast.ListComp) and user.elt is node:
        onwards = [(user, depth + 1)]
    elif isinstance(user, ast.comprehension) and user.iter is node and depth:
        names = [name_of(each) for each in items_of(user.target)]
        depth -= 1 + isinstance(user.target, ast.Tuple)
        onwards = [
            (n, depth)
            for n in walk(context.parent(user))
            if name_of(n) in names and not is_target(n)
        ]
        steps *= all(names)
    elif isinstance(user, ast.Assign) and isinstance(user.targets[0], ast.Tuple) and depth:
        onwards = [(each, depth - 1) for each in user.targets[0].elts]
    else:
        return depth == 0 and context.callee(user) == "torch.as_tensor"
    return bool(steps) and all(_becomes_tensors(context, *each, steps - 1) for each in onwards)
