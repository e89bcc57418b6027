"""Hydra, which composes a config from files and overrides, and builds what its `_target_` names."""

from __future__ import annotations

import ast
import os
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Class,
    Const,
    External,
    Function,
    Instance,
    Namespace,
    Partial,
    Seq,
    Unknown,
    Value,
    constant,
    unknown_in,
)
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import omegaconf
from dynlint.infer.models.handlers import LibraryModel, modelled_object
from dynlint.infer.models.system import environment, paths, plain_data
from dynlint.launch.configs import hydra
from dynlint.launch.outcomes import NotUnderstood

MODEL = LibraryModel(unread=["hydra"], concrete_only=True)
_MAIN, _STORE = "hydra.main()", "hydra.core.config_store.ConfigStore"
_OWN_KEYS = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")
_MAX_NESTING = 12


@dataclass
class _Hydra:
    store: dict[str, Any] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    """Where `compose` looks, as the last `initialize` said."""


def _package_folder(frame: Frame, name: str) -> str | None:
    found = names.module_named(frame, frame.module, name, 0)
    if type(found) is not Namespace:
        return None
    return os.path.dirname(found.path) if found.path.endswith(".py") else found.path


def _sources(frame: Frame, is_legacy: bool) -> hydra.Sources:
    kept = frame.state.of(_Hydra)
    return hydra.Sources(kept.folders, kept.store, partial(_package_folder, frame), is_legacy)


@MODEL.on("hydra.main")
def _main(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    version = given.get(2, "version_base") or Const("1.1")
    options = [given.get(0, "config_path") or NONE, given.get(1, "config_name") or NONE, version]
    return Partial(External(_MAIN), Arguments([Const(frame.module.path), *options]))


@MODEL.on(_MAIN)
def _decorate(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Partial(External(f"{_MAIN}()"), given)


@MODEL.on(f"{_MAIN}()")
def _run(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    script, folder, name, version, function, *passed = given.positional

    def composed() -> Value:
        if type(folder) is not Const or type(name) is not Const:
            raise NotUnderstood("the config that `hydra.main` names isn't known")
        tree, resolvers = hydra.main(
            constant(script),
            paths.text_of(folder),
            constant(name),
            plain_data.words_of(frame, None),
            _sources(frame, constant(version) == "1.1"),
            plain_data.context_of(frame),
            omegaconf.resolvers_of(frame),
        )
        return omegaconf.make(frame, tree, node, resolvers)

    return frame.call(
        function, Arguments(passed or [plain_data.parsed(frame, node, composed)]), node
    )


@MODEL.on_any(
    lambda name: (
        name in [f"hydra.initialize{each}" for each in ("", "_config_dir", "_config_module")]
    )
)
def _initialize(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    named = paths.text_of(
        given.get(0)
        or next((held for key, held in given.keywords.items() if key.startswith("config_")), None)
    )
    if named and callee.name.endswith("module"):
        folder = _package_folder(frame, named)
    else:
        folder = named and os.path.join(os.path.dirname(frame.module.path), named)
    frame.state.of(_Hydra).folders = [os.path.normpath(folder)] if folder else []
    return Seq("iterator", [NONE])


@MODEL.on("hydra.compose")
def _compose(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def composed() -> Value:
        name, overrides = (
            given.get(0, "config_name") or NONE,
            plain_data.to_plain(given.get(1, "overrides") or NONE) or [],
        )
        if (
            type(name) is not Const
            or not isinstance(overrides, (list, tuple))
            or any(type(each) is not str for each in overrides)
        ):
            raise NotUnderstood("what `compose` is given isn't known")
        context, known = plain_data.context_of(frame), omegaconf.resolvers_of(frame)
        tree, resolvers = hydra.compose(
            name.value, overrides, _sources(frame, False), context, known
        )
        return omegaconf.make(frame, tree, node, resolvers)

    return plain_data.parsed(frame, node, composed)


@MODEL.on(f"{_STORE}.instance")
def _config_store(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return modelled_object(frame, _STORE, node)


@MODEL.on(f"{_STORE}().store")
def _store(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def stored() -> Value:
        key = "/".join(
            filter(None, [constant(given.get(3, "group")), constant(given.get(1, "name"))])
        )
        config = omegaconf.as_node(frame, given.at(2, "node"), node)
        frame.state.of(_Hydra).store[key] = hydra.stored(config, constant(given.get(4, "package")))
        return NONE

    return plain_data.parsed(frame, node, stored)


@MODEL.on("hydra.utils.get_class", "hydra.utils.get_method", "hydra.utils.get_object")
def _locate(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if type(name := constant(given.first)) is str:
        return environment.locate(frame, name, node)
    is_named = type(given.first) in (Class, Function)
    return (
        given.first
        if is_named
        else unknown_in(given.first) or frame.unknown(Why.CHOICE, node, "_target_")
    )


@MODEL.on("hydra.utils.instantiate", "hydra.utils.call")
def _instantiate(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    config = given.at(0, "config")
    keywords = {name: held for name, held in given.keywords.items() if name != "config"}
    if type(config) is Unknown:  # whatever it builds, it is no plain data
        return Unknown(Why.CHOICE, config.origin, "_target_")
    data = (
        omegaconf.as_node(frame, config, node)
        if type(config) is Instance and config.cls
        else omegaconf.as_plain(frame, config)
    )
    if isinstance(data, dict):
        data = {
            **data,
            **keywords,
            **({"_args_": given.positional[1:]} if given.positional[1:] else {}),
        }
    return _built(frame, data, node, "none", 0)


def _built(frame: Frame, data: object, node: ast.AST, convert: str, depth: int) -> Value:
    if depth > _MAX_NESTING or not _has_target(data):
        is_kept = convert == "none" and isinstance(data, (dict, list))
        return (
            omegaconf.make(frame, data, node) if is_kept else plain_data.to_value(frame, data, node)
        )
    if isinstance(data, list):
        return frame.sequence(
            "list", [_built(frame, each, node, convert, depth + 1) for each in data]
        )
    assert isinstance(data, dict)
    convert = str(_plain(data.get("_convert_", convert)))
    inner_depth = _MAX_NESTING + 1 if _plain(data.get("_recursive_")) is False else depth + 1
    values = {
        key: _built(frame, held, node, convert, inner_depth)
        for key, held in data.items()
        if key not in _OWN_KEYS
    }
    if "_target_" not in data:
        return omegaconf.make(frame, values, node) if convert == "none" else frame.mapping(values)
    target = _locate(frame, Arguments([plain_data.to_value(frame, data["_target_"], node)]), node)
    passed = Arguments(
        [_built(frame, each, node, convert, inner_depth) for each in data.get("_args_", ())], values
    )
    return (
        Partial(target, passed)
        if _plain(data.get("_partial_")) is True
        else frame.call(target, passed, node)
    )


def _plain(held: object) -> object:
    return plain_data.to_plain(held) if isinstance(held, Value) else held


def _has_target(data: object) -> bool:
    if isinstance(data, dict):
        return "_target_" in data or any(map(_has_target, data.values()))
    return isinstance(data, list) and any(map(_has_target, data))
