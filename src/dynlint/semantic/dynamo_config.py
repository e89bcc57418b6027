"""Finds the Dynamo flags that a file sets for the whole program."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator

from dynlint.source.file import Unreadable, is_notebook, read_source

_CONFIG_MODULES = ("torch._dynamo.config", "torch.compiler.config")
_SWITCHES = (
    "allow_rnn",
    "allow_unspec_int_on_nn_module",
    "capture_dynamic_output_shape_ops",
    "capture_scalar_outputs",
    "trace_autograd_ops",
)
_FUNCTION_SETS = {
    "reorderable_logging_functions": "reorderable_logging_functions",
    "ignore_logging_functions": "ignore_logging_functions",
    "ignore_logger_methods": "ignore_logging_functions",
}
_COMPILE_CALLS = frozenset(
    {"torch.compile", "torch.compiler.compile", "torch._dynamo.optimize", "torch._dynamo.explain"}
    | {"torch._dynamo.export", "torch.export.export", "torch.export.draft_export"}
    | {"torch.onnx.export", "torch.onnx.dynamo_export"}
)
_TEST_FOLDERS = frozenset({"test", "tests", "testing"})
_TEST_FILE = re.compile(r"(test_.*|.*_tests?|tests?|conftest)\.(py|ipynb)")
_FLAG_NAME = re.compile("|".join([*_SWITCHES, *_FUNCTION_SETS]).encode())

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def is_test_path(path: str, root: str) -> bool:
    *folders, name = os.path.relpath(path, root).split(os.sep)
    return bool(_TEST_FILE.fullmatch(name)) or not _TEST_FOLDERS.isdisjoint(folders)


def may_set_flags(code: bytes) -> bool:
    """Whether `flags_set_by` is worth a parse."""
    if b"_dynamo" not in code and b"compiler" not in code:
        return False
    return any(
        not code[code.rfind(b"\n", 0, match.start()) + 1 : match.start()].lstrip().startswith(b"#")
        for match in _FLAG_NAME.finditer(code)
    )


def flags_set_by(path: str, data: bytes | None = None) -> tuple[str, ...]:
    """Flag names, and `set=function` for each function added to a logging set.

    A function counts only if it is part of a script or compiles something: a library's opt-in
    helper sets nothing by default.
    """
    try:
        tree = read_source(path, data).tree
    except Unreadable:
        return ()
    aliases = _aliases(tree)
    scopes: list[ast.AST] = [tree]
    functions = [node for node in ast.walk(tree) if isinstance(node, _Function)]
    if _is_script(path, tree):
        scopes += functions
    else:
        called = _called_at_import(tree)
        scopes += [fn for fn in functions if fn.name in called or _compiles(fn, aliases)]
    nodes = (node for scope in scopes for node in _own_nodes(scope))
    return tuple(sorted({flag for node in nodes for flag in _flags(node, aliases)}))


def _flags(node: ast.AST, aliases: dict[str, str]) -> Iterator[str]:
    targets: list[ast.expr]
    added: list[ast.expr]
    match node:
        case ast.Assign(targets=targets, value=value):
            added = _elements(value)
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            targets, added = [target], _elements(value)
        case ast.AugAssign(target=target, op=ast.BitOr(), value=value):
            targets, added = [target], _elements(value)
        case ast.Call(func=ast.Attribute(value=target, attr="add"), args=[value]):
            targets, added = [target], [value]
        case ast.Call(func=ast.Attribute(value=target, attr="update"), args=[value]):
            targets, added = [target], _elements(value)
        case _:
            return
    for target in targets:
        module, _, name = _qualified(target, aliases).rpartition(".")
        if module not in _CONFIG_MODULES:
            continue
        if name in _SWITCHES and isinstance(value, ast.Constant) and value.value:
            yield name
        elif name in _FUNCTION_SETS:
            functions = (_qualified(item, aliases).removeprefix("builtins.") for item in added)
            yield from (f"{_FUNCTION_SETS[name]}={function}" for function in functions if function)


def _elements(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Set(elts=items) | ast.List(elts=items) | ast.Tuple(elts=items):
            return items
        case ast.Call(func=ast.Name(id="set"), args=[inner]):
            return _elements(inner)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _elements(left) + _elements(right)
    return []


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """What runs when `scope` does, without the functions that it defines."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if not isinstance(node, _Function | ast.Lambda):
            yield node
            pending += ast.iter_child_nodes(node)


def _is_script(path: str, tree: ast.Module) -> bool:
    if is_notebook(path) or os.path.basename(path) == "__main__.py":
        return True
    return any(
        isinstance(node, ast.Constant) and node.value == "__main__"
        for statement in tree.body
        if isinstance(statement, ast.If)
        for node in ast.walk(statement.test)
    )


def _called_at_import(tree: ast.Module) -> set[str]:
    calls = (node.func for node in _own_nodes(tree) if isinstance(node, ast.Call))
    return {callee.id for callee in calls if isinstance(callee, ast.Name)}


def _compiles(function: _Function, aliases: dict[str, str]) -> bool:
    for node in ast.walk(function):
        name = _qualified(node, aliases)
        if name in _COMPILE_CALLS:
            return True
        # `model.compile()` takes only keywords, unlike `re.compile(pattern)`.
        if isinstance(node, ast.Call) and not node.args:
            method = node.func
            if isinstance(method, ast.Attribute) and method.attr == "compile":
                return True
    return False


def _aliases(tree: ast.Module) -> dict[str, str]:
    aliases: dict[str, str] = {}
    nodes = list(ast.walk(tree))
    for node in nodes:
        if isinstance(node, ast.Import):
            aliases.update((item.asname, item.name) for item in node.names if item.asname)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            aliases.update((i.asname or i.name, f"{module}.{i.name}") for i in node.names)
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                meaning = _qualified(value, aliases)
                if meaning in (*_CONFIG_MODULES, "torch._dynamo"):
                    aliases[name] = meaning
    return aliases


def _qualified(node: ast.AST, aliases: dict[str, str]) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return ""
    return ".".join([aliases.get(node.id, node.id), *reversed(parts)])
