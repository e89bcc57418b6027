"""Files that set-up code reads: text, JSON, YAML and TOML, and Python that it hands to `exec`."""

from __future__ import annotations

import ast
import os
from dataclasses import dataclass, field

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Partial,
    Unknown,
    Value,
    attributes_of,
    constant,
    name_of,
    unknown_in,
)
from dynlint.infer.eval.objects import attributes
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel, modelled_object
from dynlint.infer.models.system import paths, plain_data
from dynlint.launch import data
from dynlint.launch.data import Format
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.source import disk

MODEL = LibraryModel(unread=["toml", "tomli", "yaml"], concrete_only=True)
_FILE = "io.TextIOWrapper"
_LOADERS: dict[str, Format] = {
    **dict.fromkeys(("json.load", "json.loads"), "json"),
    **{f"yaml.{name}": "yaml" for name in ("load", "safe_load", "full_load", "unsafe_load")},
    **{
        f"{package}.{name}": "toml"
        for package in ("tomllib", "tomli", "toml")
        for name in ("load", "loads")
    },
}


@dataclass
class _Texts:
    paths: dict[Value, str] = field(default_factory=dict)
    """The file that each text was read from."""


@MODEL.on("open", "io.open", "codecs.open", "pathlib.Path().open")
def _open(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if frame.is_traced:
        return None
    if not _is_there(frame, arguments.at(0, "file")):
        raising.note_library_call(frame, arguments)
    file = modelled_object(frame, _FILE, node, name=arguments.at(0, "file"))
    file.is_exact_class = False
    return file


def _is_there(frame: Frame, path: Value) -> bool:
    text = paths.text_of(path)
    return text is not None and disk.is_file(paths.absolute(frame, text))


@MODEL.on(f"{_FILE}().__enter__")
def _enter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first


@MODEL.on(f"{_FILE}().read", "pathlib.Path().read_text")
def _read(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source = arguments.first
    is_file = type(source) is Instance
    named = attributes_of(source).get("name", source)
    path = paths.text_of(named)
    if path is None or (is_file and arguments.positional[1:]):
        return unknown_in(named) or plain_data.unsettled(frame, node, "the file's name isn't known")
    try:
        text = Const(plain_data.context_of(frame).text(path))
    except (NotUnderstood, Refused) as error:
        raising.note_library_call(frame, arguments)
        return plain_data.unsettled(frame, node, error)
    frame.state.of(_Texts).paths[text] = paths.absolute(frame, path)
    return text


@MODEL.on(f"{_FILE}().readlines", f"{_FILE}().__iter__")
def _lines(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Lines are data to go through, and seldom settings."""
    return frame.sequence("list", (), STR)


@MODEL.on_any(lambda name: name in _LOADERS)
def _load(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    source, form = arguments.at(0, "stream"), _LOADERS[callee.name]
    if type(source) is Instance or callee.name == "toml.load":
        source = _read(frame, Arguments([source]), node)
    if type(source) is Unknown and source.why == Why.PLAIN:
        reason = source.origin and source.origin[2]
        return plain_data.unread_config(frame, node, reason) if reason else source
    if type(constant(source)) is not str or "object_hook" in arguments.keywords:
        return frame.unknown(Why.PLAIN, node, callee.name)
    name = os.path.basename(frame.state.of(_Texts).paths.get(source, "the text"))
    try:
        return plain_data.to_value(frame, data.parse(constant(source), form, name), node)
    except (NotUnderstood, Refused) as error:
        raising.note_library_call(frame, arguments)
        return plain_data.unread_config(frame, node, error)


@MODEL.on("compile")
def _compile(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    return arguments.first if arguments.first in frame.state.of(_Texts).paths else None


@MODEL.on("exec")
def _exec(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """A file of the project is run in the given globals. Any other code may change anything."""
    state, scope = frame.state, arguments.get(1)
    path = state.of(_Texts).paths.get(arguments.first)
    module = state.module(path) if path and not frame.is_traced else None
    variables = _globals_for(frame, scope)
    if module is None or variables is None or module in state.calls.stack:
        state.compilation.set_up_gaps.append(frame.unknown(Why.PATCHED, node, "exec"))
        return NONE
    inner = frame.enter(module)
    inner.variables = state.imports.resolved[module] = variables
    if type(scope) is Dict:
        state.heap.touch(scope)
    elif not frame.function:
        inner.trail = frame.trail
    with state.calls.inside(module):
        inner.execute(module.source.tree.body)
    return NONE


def _globals_for(frame: Frame, scope: Value | None) -> dict[str, Value] | None:
    if type(scope) is Dict:
        return scope.entries
    is_own = (scope is None and not frame.function) or (
        type(scope) is Partial and name_of(scope.function) == attributes.MODULE_DICT
    )
    return frame.state.imports.resolved[frame.module] if is_own else None
