"""Hydra and OmegaConf, which build a model from the `_target_` of a config."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    TRUE,
    UNMODELLED,
    Arguments,
    Dict,
    External,
    Instance,
    Partial,
    Seq,
    Value,
    constant,
)
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.python import environment
from dynlint.launch.configs import hydra, trees
from dynlint.launch.configs.grammar import split_key
from dynlint.launch.configs.interpolation import Resolvers, resolve
from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown

MODEL = LibraryModel(unread=["hydra", "omegaconf"], concrete_only=True)
_CONFIG = "omegaconf.DictConfig"
_MAIN = "hydra.main()"
_OWN_KEYS = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")
_MAX_NESTING = 12


def _as_config(frame: Frame, value: object, node: ast.AST, depth: int = 0) -> Value:
    """A mapping's keys are its attributes too."""
    if depth > _MAX_NESTING or isinstance(value, Unknown):
        return frame.unknown(Why.PLAIN, node)
    if isinstance(value, Dict) and value.is_complete:
        value = value.entries
    if isinstance(value, Seq) and value.is_complete:
        value = list(value.items)
    if isinstance(value, list):
        return frame.sequence("list", [_as_config(frame, each, node, depth + 1) for each in value])
    if not isinstance(value, dict):
        return containers.from_key(value)
    made = Instance(None, _CONFIG, frame.origin(node), False)
    made.attributes.update({k: _as_config(frame, v, node, depth + 1) for k, v in value.items()})
    made.contents = Dict(made.attributes, live=True)
    return made


def _read(frame: Frame, read: Callable[[Context], object], node: ast.AST) -> Value:
    """A program is taken to be run from its project's root, with no arguments."""
    project = frame.state.resolver.project
    try:
        tree = read(Context(project.root, project.root, also_readable=project.search_paths))
    except (NotUnderstood, Refused):
        return frame.unknown(Why.PLAIN, node)
    return _as_config(frame, resolve(tree, (), Resolvers()), node)


def _as_tree(value: Value, depth: int = 0) -> object:
    if type(value) is Dict and value.is_complete and depth <= _MAX_NESTING:
        return {key: _as_tree(each, depth + 1) for key, each in value.entries.items()}
    return text if type(text := constant(value)) is str else value


@MODEL.on("omegaconf.OmegaConf.create", _CONFIG)
def _create(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if type(arguments.first) is not Dict:
        return None
    return _read(frame, lambda context: _as_tree(arguments.first), node)


@MODEL.on("omegaconf.OmegaConf.load")
def _load(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if type(path := constant(arguments.first)) is not str:
        return None
    return _read(frame, lambda context: trees.load(path, context), node)


@MODEL.on("omegaconf.OmegaConf.update")
def _update(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """What can't be assigned plainly makes all that it may change unknown."""
    config, key, value = (
        arguments.first,
        constant(arguments.get(1, "key")),
        arguments.at(2, "value"),
    )
    parts = split_key(key) if type(key) is str else []
    while type(config) is Instance and parts:
        name = parts.pop(0)
        if not parts or type(config.attributes.get(name)) is not Instance:
            is_plain = not parts and type(value) not in (Dict, Instance)
            config.attributes[name] = value if is_plain else frame.unknown(Why.PLAIN, node)
            break
        config = config.attributes[name]
    if type(config) is Instance and type(key) is not str:
        config.attributes.update(dict.fromkeys(config.attributes, frame.unknown(Why.PLAIN, node)))
    return containers.from_key(None)


@MODEL.on("omegaconf.OmegaConf.to_container", "omegaconf.OmegaConf.structured")
def _convert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first


@MODEL.on("hydra.main")
def _main(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    folder = constant(arguments.get(0, "config_path")) or ""
    name = constant(arguments.get(1, "config_name"))
    config: Value = frame.unknown(Why.PLAIN, node, "the config")
    if type(name) is str and type(folder) is str:
        version = arguments.get(2, "version_base")
        sources = hydra.Sources(is_legacy=version is None or constant(version) == "1.1")
        script = frame.module.path

        def composed(context: Context) -> object:
            return hydra.main(script, folder, name, (), sources, context, Resolvers()).tree

        config = _read(frame, composed, node)
    return Partial(External(_MAIN), Arguments([config]))


@MODEL.on(_MAIN)
def _decorate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.at(1), Arguments([arguments.first]))


@MODEL.on("hydra.utils.instantiate", "hydra.utils.call")
def _instantiate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _built(frame, arguments.at(0, "config"), arguments.without_first(), node, 0)


@MODEL.on("hydra.utils.get_class", "hydra.utils.get_method", "hydra.utils.get_object")
def _locate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if type(name := constant(arguments.first)) is not str:
        return frame.unknown(Why.CHOICE, node, "_target_")
    return environment.locate(frame, name, node)


def _built(frame: Frame, config: Value, given: Arguments, node: ast.AST, depth: int) -> Value:
    if depth > _MAX_NESTING:
        return UNMODELLED
    if type(config) is Seq:
        items = [_built(frame, each, Arguments(), node, depth + 1) for each in config.items]
        return config.like(items, config.rest)
    is_mapping = type(config) is Dict or (type(config) is Instance and not config.is_module)
    entries = getattr(config, "entries" if type(config) is Dict else "attributes", {})
    entries = {**entries, **given.keywords} if is_mapping else {}
    if "_target_" not in entries:
        if depth and type(config) is Instance and config.contents is not None and entries:
            built = {k: _built(frame, v, Arguments(), node, depth + 1) for k, v in entries.items()}
            return _as_config(frame, built, node)
        return config if depth else frame.unknown(Why.CHOICE, node, "_target_")

    def inner(value: Value) -> Value:
        is_flat = entries.get("_recursive_") is FALSE
        return value if is_flat else _built(frame, value, Arguments(), node, depth + 1)

    leading = given.positional or [*map(inner, getattr(entries.get("_args_"), "items", ()))]
    keywords = {name: inner(value) for name, value in entries.items() if name not in _OWN_KEYS}
    target, passed = (
        _locate(frame, Arguments([entries["_target_"]]), node),
        Arguments(leading, keywords),
    )
    return (
        Partial(target, passed)
        if entries.get("_partial_") is TRUE
        else frame.call(target, passed, node)
    )
